package dev.strobe.validation.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.Times;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.state.CombiningState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapValues;
import org.apache.beam.sdk.transforms.Max;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableBiFunction;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.ToString;
import org.apache.beam.sdk.transforms.Top;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.transforms.windowing.AfterFirst;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.CalendarWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/** Changes that leave every coder as it is, yet give stored state another meaning. */
@StrobeOnly("checkpoints")
class ChangedMeaningTest {
  private final Versions versions = new Versions();
  private final Recording<String> outputs = new Recording<>();

  @InBothModes
  void anotherCombineFnIsRefusedUntilThatChangeIsAccepted(Job job) {
    Function<Combine.CombineFn<Integer, ?, Integer>, Versions.Code> code =
        fn ->
            in ->
                outputs.collect(
                    in.apply(Times.tenSecondWindows())
                        .apply("Total", Combine.perKey(fn))
                        .apply(ToString.kvs()));
    versions.runOnce(job, code.apply(Sum.ofIntegers()));
    versions.runOnce(job, code.apply(Sum.ofIntegers()));

    String refusal =
        versions.assertRefused(
            job,
            code.apply(Max.ofIntegers()),
            "\"Total\": the CombineFn was",
            "SumIntegerFn",
            "MaxIntegerFn");
    versions.runOnce(job.with(Versions.acceptanceIn(refusal)), code.apply(Max.ofIntegers()));
    versions.assertRefused(job, code.apply(Sum.ofIntegers()), "the CombineFn was");
    versions.runToEnd(job, code.apply(Max.ofIntegers()));
    assertThat(outputs.items()).containsExactly("k,3");
  }

  @InBothModes
  void anotherSizeOrOrderOfTopIsRefused(Job job) {
    versions.runOnce(
        job, in -> in.apply(Times.tenSecondWindows()).apply("Top", Top.largestPerKey(2)));

    versions.assertRefused(
        job,
        in -> in.apply(Times.tenSecondWindows()).apply("Top", Top.largestPerKey(4)),
        "\"Top\": the CombineFn",
        "\"count\"");
    versions.assertRefused(
        job,
        in -> in.apply(Times.tenSecondWindows()).apply("Top", Top.smallestPerKey(2)),
        "\"Top\": the CombineFn",
        "largestFn",
        "smallestFn");
  }

  @InBothModes
  void anotherLambdaIsRefusedButNotTheSameOneInAnotherPlace(Job job) {
    Function<SerializableBiFunction<Integer, Integer, Integer>, Versions.Code> code =
        fn -> in -> in.apply(Times.tenSecondWindows()).apply("Total", Combine.perKey(fn));
    versions.runOnce(job, code.apply((a, b) -> a + b));

    versions.assertRefused(job, code.apply((a, b) -> a * b), "\"Total\": the CombineFn");
    versions.runOnce(job, code.apply((a, b) -> a + b));
  }

  @InBothModes
  void anotherFunctionOfCombiningStateIsRefused(Job job) {
    versions.runOnce(job, in -> in.apply("Total", ParDo.of(new TotalFn(Sum.ofIntegers()))));

    versions.assertRefused(
        job,
        in -> in.apply("Total", ParDo.of(new TotalFn(Max.ofIntegers()))),
        "the CombineFn of state \"total\" was");
  }

  @InBothModes
  void aSettingOfAWindowFnThatItDoesNotDisplayIsCompared(Job job) {
    IntFunction<Versions.Code> code =
        day ->
            in -> {
              PCollection<KV<String, Integer>> months =
                  in.apply(Window.into(CalendarWindows.months(1).beginningOnDay(day)));
              months.apply("Group", GroupByKey.create());
              months.apply("Last", ParDo.of(new LastValueFn<>(VarIntCoder.of())));
            };
    versions.runOnce(job, code.apply(1));

    versions.assertRefused(
        job, code.apply(15), "\"Group\": the WindowFn", "\"Last\": the WindowFn", "\"dayOfMonth\"");
  }

  @InBothModes
  void aFieldThatGoesAsAnotherComesIsRefusedUntilItIsRenamedOrDropped(Job job) {
    versions.runOnce(job, rowsWith("a"));

    versions.assertRefused(
        job,
        rowsWith("b"),
        "state \"last\": field \"a\" is gone, and \"b\" is new",
        "--fieldNameMapping");
    versions.runOnce(job.with("--fieldNameMapping={\"a\":\"b\"}"), rowsWith("b"));
    versions.runOnce(job, rowsWith("b"));
    versions.runOnce(job.with("--fieldNameMapping={\"b\":\"\"}"), rowsWith("c"));
    assertThat(outputs.items().stream().map(line -> line.replaceAll("\\s", "")))
        .containsExactly("khadnull", "khad{b:1}", "khad{b:2}", "khad{}");
  }

  @InBothModes
  void swappedSidesOfAJoinAreRefusedThoughTheirTagsHaveNoNames(Job job) {
    Window<KV<String, Integer>> general =
        Times.<KV<String, Integer>>tenSecondWindows()
            .triggering(
                Repeatedly.forever(
                    AfterFirst.of(
                        AfterWatermark.pastEndOfWindow(), AfterPane.elementCountAtLeast(1000))))
            .discardingFiredPanes()
            .withAllowedLateness(Duration.ZERO);
    Function<Boolean, Versions.Code> code =
        swapped ->
            in -> {
              PCollection<KV<String, Integer>> orders = in.apply("Orders", Filter.by(pair -> true));
              PCollection<KV<String, Integer>> payments =
                  in.apply("Payments", Filter.by(pair -> true));
              join(
                  "Join",
                  Times.tenSecondWindows(),
                  swapped ? payments : orders,
                  swapped ? orders : payments);
              join("Triggered", general, swapped ? payments : orders, swapped ? orders : payments);
            };
    versions.runOnce(job, code.apply(false));

    versions.assertRefused(
        job,
        code.apply(true),
        "\"Join/GBK\": the order of its sides",
        "\"Triggered/GBK\": the order of its sides",
        "Orders");
    versions.runOnce(job, code.apply(false));
  }

  @InBothModes
  void anUnnamedTransformDoesNotGetTheStateOfOneThatItNowPrecedes(Job job) {
    Function<List<String>, Versions.Code> code =
        branches ->
            in ->
                branches.forEach(
                    name -> in.apply(name, Times.tenSecondWindows()).apply(GroupByKey.create()));
    versions.runOnce(job, code.apply(List.of("Orders")));

    versions.assertRefused(
        job,
        code.apply(List.of("Payments", "Orders")),
        "\"GroupByKey\": the order of the transforms that share its name",
        "Orders");
    versions.runOnce(
        job.with("--transformNameMapping={\"GroupByKey\":\"GroupByKey2\"}"),
        code.apply(List.of("Payments", "Orders")));
  }

  @InBothModes
  void aNewStepBehindOneThatHasEndedIsRefused(Job job) {
    Function<Boolean, Versions.Code> code =
        counts ->
            in -> {
              PCollection<String> words = in.getPipeline().apply("Words", Create.of("a", "b"));
              outputs.collect(words.apply("Count", Count.globally()).apply(ToString.elements()));
              if (counts) {
                words.apply("Count each", Count.perElement());
              }
            };
    runUntilOutput(job, code.apply(false));

    String refusal =
        versions.assertRefused(
            job, code.apply(true), "\"Count each/", "would get nothing from \"Words");
    versions.runOnce(job.with(Versions.acceptanceIn(refusal)), code.apply(true));
  }

  @InBothModes
  void aRestartedSourceBeforeAStepThatHasEndedIsRefused(Job job) {
    Versions.Code code =
        in ->
            outputs.collect(
                in.getPipeline()
                    .apply("Words", Create.of("a", "b"))
                    .apply("Count", Count.globally())
                    .apply(ToString.elements()));
    runUntilOutput(job, code);

    versions.assertRefused(
        job.with("--transformNameMapping={\"Words\":\"\"}"),
        code,
        "\"Count/",
        "would drop all that the new \"Words");
  }

  /** The bounded branch has then ended, and a later commit says so. */
  private void runUntilOutput(Job job, Versions.Code code) {
    do {
      versions.runOnce(job, code);
    } while (outputs.items().isEmpty());
    versions.runOnce(job, code);
  }

  private Versions.Code rowsWith(String field) {
    Schema schema = Schema.builder().addNullableInt32Field(field).build();
    return in ->
        outputs.collect(
            in.apply(
                    MapValues.into(TypeDescriptors.rows())
                        .via((Integer n) -> Row.withSchema(schema).addValue(n).build()))
                .setCoder(KvCoder.of(StringUtf8Coder.of(), RowCoder.of(schema)))
                .apply("Rows", ParDo.of(new LastValueFn<>(RowCoder.of(schema)))));
  }

  private static void join(
      String name,
      Window<KV<String, Integer>> window,
      PCollection<KV<String, Integer>> first,
      PCollection<KV<String, Integer>> second) {
    KeyedPCollectionTuple.of(new TupleTag<>(), first.apply(window))
        .and(new TupleTag<>(), second.apply(window))
        .apply(name, CoGroupByKey.create());
  }

  static final class TotalFn extends DoFn<KV<String, Integer>, Void> {
    @StateId("total")
    private final StateSpec<CombiningState<Integer, int[], Integer>> totalSpec;

    TotalFn(Combine.BinaryCombineIntegerFn fn) {
      totalSpec = StateSpecs.combiningFromInputInternal(VarIntCoder.of(), fn);
    }

    @ProcessElement
    public void process(
        @Element KV<String, Integer> pair,
        @StateId("total") CombiningState<Integer, int[], Integer> total) {
      total.add(pair.getValue());
    }
  }
}
