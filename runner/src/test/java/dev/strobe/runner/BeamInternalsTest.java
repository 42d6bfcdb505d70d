package dev.strobe.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.beam.BeamInternals.JavaClass;
import dev.strobe.runner.compat.BeamVersions;
import dev.strobe.translation.Planner;
import dev.strobe.translation.primitives.Primitive;
import dev.strobe.translation.primitives.Primitives;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.repackaged.strobe.runners.core.InMemoryStateInternals;
import org.apache.beam.repackaged.strobe.runners.core.MergingActiveWindowSet;
import org.apache.beam.repackaged.strobe.runners.core.SimpleDoFnRunner;
import org.apache.beam.repackaged.strobe.runners.core.StateInternals;
import org.apache.beam.repackaged.strobe.runners.core.StateNamespaces;
import org.apache.beam.repackaged.strobe.runners.core.StateTags;
import org.apache.beam.repackaged.strobe.runners.core.SystemReduceFn;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.MapCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.coders.SetCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.BoundedReadFromUnboundedSource;
import org.apache.beam.sdk.io.FileIO;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.GroupIntoBatches;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.Wait;
import org.apache.beam.sdk.transforms.Watch;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.WindowedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds what {@link BeamInternals} assumes of Beam's core against the one on the class path. */
class BeamInternalsTest {
  private static final List<Primitive> STEPS = stepsOfBeamsTransforms();

  @ParameterizedTest
  @EnumSource(JavaClass.class)
  void theClassExists(JavaClass entry) throws ClassNotFoundException {
    assertThat(entry.is(load(entry))).isTrue();
  }

  @ParameterizedTest
  @EnumSource(
      value = JavaClass.class,
      mode = EnumSource.Mode.MATCH_ALL,
      names = "(?!SINGLETON_COMBINE_FN).*_FN")
  void beamsTransformsApplyTheDoFnAndNameItInTheirDisplayData(JavaClass entry) {
    assertThat(STEPS).extracting(Primitive::doFnClassName).contains(entry.className());
  }

  @Test
  void aParDosNameEndsWithItsDoFn() {
    assertThat(STEPS)
        .filteredOn(step -> step.doFnClassName().equals(JavaClass.WAIT_FN.className()))
        .singleElement()
        .extracting(step -> BeamInternals.DO_FN_IN_NAME.matcher(step.name()).replaceAll("!"))
        .asString()
        .endsWith("!");
  }

  @Test
  void aCombinesNameEndsWithTheAddressOfItsLambda() {
    SerializableFunction<Iterable<String>, String> join = words -> String.join("", words);
    assertThat(
            BeamInternals.LAMBDA_IN_NAME.matcher(Combine.globally(join).getName()).replaceAll("!"))
        .endsWith("Lambda!");
  }

  @Test
  void aTimedReadShowsItsLimit() {
    Primitive reader =
        STEPS.stream()
            .filter(step -> step.doFnClassName().equals(JavaClass.TIMED_READ_FN.className()))
            .findAny()
            .orElseThrow();
    assertThat(reader.enclosing().stream().flatMap(Primitive::displayDataOf))
        .filteredOn(item -> item.getKey().equals(BeamInternals.MAX_READ_TIME_KEY))
        .extracting(RunnerApi.LabelledPayload::getNamespace)
        .contains(BoundedReadFromUnboundedSource.class.getName());
  }

  @Test
  void createKeepsItsElementsEncoded() throws ReflectiveOperationException {
    assertThat(load(JavaClass.CREATE_SOURCE).getDeclaredField(BeamInternals.CREATED_ELEMENTS))
        .extracting(Field::getType)
        .isEqualTo(List.class);
    assertThat(
            anonymousClassesOf(JavaClass.CREATE).stream()
                .flatMap(type -> Stream.of(type.getDeclaredFields())))
        .filteredOn(field -> field.getName().equals(BeamInternals.CREATED_ELEMENT))
        .extracting(field -> field.getType().getTypeName())
        .containsExactly("byte[]");
  }

  @Test
  void aSequenceHasAStartAndAStride() throws ReflectiveOperationException {
    for (String field : List.of(BeamInternals.SEQUENCE_START, BeamInternals.SEQUENCE_STRIDE)) {
      assertThat(load(JavaClass.SEQUENCE_SOURCE).getDeclaredField(field).getType())
          .isEqualTo(long.class);
    }
  }

  @Test
  void watchsRestrictionIsMadeOfItsFields() throws ReflectiveOperationException {
    Class<?> type = load(JavaClass.WATCH_RESTRICTION);
    assertThat(type.getDeclaredField(BeamInternals.POLL_WATERMARK).getType())
        .isEqualTo(Instant.class);
    assertThat(type.getDeclaredConstructors()[0].getParameterTypes())
        .isEqualTo(
            Stream.of(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .map(Field::getType)
                .toArray());
  }

  @Test
  void countHasItsOwnAccumulatorCoder() throws Exception {
    Object coder =
        Count.<String>combineFn()
            .getAccumulatorCoder(CoderRegistry.createDefault(), StringUtf8Coder.of());
    assertThat(coder.getClass().getName()).isEqualTo(JavaClass.COUNT_ACCUMULATOR_CODER.className());
  }

  @Test
  void aJoinsResultCanBeMadeFromItsSides() {
    assertThat(BeamInternals.joinResultConstructor()).isPresent();
  }

  @Test
  void theDoFnRunnerHasAMethodForOneWindow() throws NoSuchMethodException {
    assertThat(
            SimpleDoFnRunner.class
                .getDeclaredMethod(BeamInternals.PROCESS_IN_ONE_WINDOW, WindowedValue.class)
                .getReturnType())
        .isEqualTo(void.class);
  }

  @Test
  void aStaticRowHasNoHeader() throws IOException {
    assumeFalse(BeamVersions.ofCore().startsWith("2.73."), "The option came with Beam 2.74");
    Schema schema =
        Schema.builder()
            .addByteField("only")
            .setOptions(
                Schema.Options.builder()
                    .setOption(
                        BeamInternals.STATIC_ENCODING_OPTION, Schema.FieldType.BOOLEAN, true))
            .build();
    Row row = Row.withSchema(schema).addValue((byte) 7).build();
    assertThat(CoderUtils.encodeToByteArray(RowCoder.of(schema), row)).containsExactly(7);
  }

  @Test
  void beamsGroupingKeepsItsStateUnderTheseIds() throws ReflectiveOperationException {
    Field buffer = SystemReduceFn.class.getDeclaredField("BUFFER_NAME");
    buffer.setAccessible(true);
    assertThat(buffer.get(null)).isEqualTo(BeamInternals.BUFFER_STATE);

    StateInternals state = InMemoryStateInternals.forKey("key");
    IntervalWindow window = new IntervalWindow(Instant.EPOCH, Duration.millis(1));
    var active = new MergingActiveWindowSet<>(Sessions.withGapDuration(Duration.millis(1)), state);
    active.addActiveForTesting(window);
    active.persist();
    var coder = MapCoder.of(IntervalWindow.getCoder(), SetCoder.of(IntervalWindow.getCoder()));
    var tree =
        StateTags.makeSystemTagInternal(StateTags.value(BeamInternals.MERGE_TREE_STATE, coder));
    assertThat(state.state(StateNamespaces.global(), tree).read()).containsOnlyKeys(window);
  }

  private static Class<?> load(JavaClass entry) throws ClassNotFoundException {
    return Class.forName(entry.className());
  }

  private static List<Class<?>> anonymousClassesOf(JavaClass outer) {
    List<Class<?>> found = new ArrayList<>();
    try {
      while (true) {
        found.add(Class.forName(outer.className() + "$" + (found.size() + 1)));
      }
    } catch (ClassNotFoundException afterTheLast) {
      return found;
    }
  }

  private static List<Primitive> stepsOfBeamsTransforms() {
    PipelineOptions options = PipelineOptionsFactory.create();
    options.setRunner(StrobeRunner.class);
    Pipeline pipeline = Pipeline.create(options);
    PCollection<String> words = pipeline.apply(Create.of("a", "b"));
    PCollection<KV<String, String>> pairs = words.apply(WithKeys.of("key"));
    pairs.apply(GroupIntoBatches.ofSize(2));
    KeyedPCollectionTuple.of("left", pairs).and("right", pairs).apply(CoGroupByKey.create());
    words.apply(Wait.on(pairs));
    words.apply("Sharded", TextIO.write().to("sharded").withNumShards(1));
    words.apply("Unsharded", TextIO.write().to("unsharded"));
    pipeline.apply(GenerateSequence.from(0).withMaxReadTime(Duration.standardSeconds(1)));
    pipeline.apply(
        FileIO.match()
            .filepattern("*")
            .continuously(Duration.standardSeconds(1), Watch.Growth.never()));
    return Primitives.of(
        Planner.toProto(pipeline),
        step ->
            step.urn().equals(PTransformTranslation.PAR_DO_TRANSFORM_URN)
                && step.transform().getSubtransformsCount() == 0);
  }
}
