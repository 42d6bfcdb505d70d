package dev.strobe.validation.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.RunnerArguments;
import dev.strobe.validation.support.StrobeOnly;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.ExperimentalOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sample;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Code that changes a value which is not its own fails by name, and other code does not. */
@StrobeOnly("these checks")
class ChangedValueTest {
  private static final Coder<List<Integer>> LISTS = ListCoder.of(VarIntCoder.of());

  private final Pipeline pipeline =
      Pipeline.create(
          PipelineOptionsFactory.fromArgs(RunnerArguments.of("StrobeRunner", List.of())).create());
  private final Recording<Integer> sizes = new Recording<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStepThatChangesWhatASiblingGetsIsNamed(boolean behindWindows) {
    PCollection<List<Integer>> lists = lists(1);
    (behindWindows ? lists.apply("Append, windowed", Window.into(new GlobalWindows())) : lists)
        .apply("Append", ParDo.of(new AppendFn(0)));
    lists.apply("Measure", MapElements.into(TypeDescriptors.integers()).via(List::size));

    assertThatThrownBy(() -> pipeline.run().waitUntilFinish())
        .hasMessageContainingAll("\"Append", "changed an element", "\"Measure", "copy");
  }

  @Test
  void aChangeThatBeginsLateIsFoundToo() {
    PCollection<List<Integer>> lists = lists(1_000_000_000);
    lists.apply("Append", ParDo.of(new AppendFn(200_000)));
    lists.apply("Measure", MapElements.into(TypeDescriptors.integers()).via(List::size));

    assertThatThrownBy(() -> pipeline.run().waitUntilFinish())
        .hasMessageContaining("changed an element");
  }

  @Test
  void aStepMayChangeWhatOnlyItGets() {
    sizes.collect(lists(1).apply(ParDo.of(new AppendFn(0))));
    pipeline.run().waitUntilFinish();

    assertThat(sizes.items()).containsExactly(2);
  }

  @ParameterizedTest
  @EnumSource
  void anOddCoderIsNoChange(OddCoder.Oddity oddity) {
    PCollection<Cached> values =
        pipeline
            .apply(Create.of(5))
            .apply(MapElements.into(TypeDescriptor.of(Cached.class)).via(Cached::new))
            .setCoder(new OddCoder(oddity));
    for (String name : List.of("First", "Second")) {
      sizes.collect(
          values.apply(name, MapElements.into(TypeDescriptors.integers()).via(Cached::square)));
    }
    pipeline.run().waitUntilFinish();

    assertThat(sizes.items()).containsExactly(25, 25);
  }

  @Test
  void stateThatIsChangedButNotWrittenIsNamed() {
    countThree(Habit.FORGETS_TO_WRITE);

    assertThatThrownBy(() -> pipeline.run().waitUntilFinish())
        .hasMessageContainingAll("\"Count", "state \"seen", "never wrote it back");
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "FORGETS.*")
  void stateThatIsWrittenOrNeverReadAgainIsFine(Habit habit) {
    countThree(habit);
    pipeline.run().waitUntilFinish();

    assertThat(sizes.items()).containsExactly(1, 2, 3);
  }

  @Test
  void theChecksCanBeSwitchedOff() {
    ExperimentalOptions.addExperiment(
        pipeline.getOptions().as(ExperimentalOptions.class), "disable_mutation_checks");
    countThree(Habit.FORGETS_TO_WRITE);

    assertThat(pipeline.run().waitUntilFinish()).isEqualTo(PipelineResult.State.DONE);
  }

  @Test
  void anOutputThatIsReusedWhileACombineKeepsItIsNamed() {
    reusedLists().apply("Pick", Sample.any(10));

    assertThatThrownBy(() -> pipeline.run().waitUntilFinish())
        .hasMessageContainingAll("\"Pick", "changed after", "new object");
  }

  @Test
  void anOutputMayBeReusedIfNothingKeepsIt() {
    sizes.collect(
        reusedLists()
            .apply(Count.globally())
            .apply(MapElements.into(TypeDescriptors.integers()).via(Long::intValue)));
    pipeline.run().waitUntilFinish();

    assertThat(sizes.items()).containsExactly(3);
  }

  private PCollection<List<Integer>> reusedLists() {
    return pipeline.apply(Create.of(3)).apply(ParDo.of(new ReuseFn())).setCoder(LISTS);
  }

  static final class ReuseFn extends DoFn<Integer, List<Integer>> {
    @ProcessElement
    public void process(@Element Integer count, OutputReceiver<List<Integer>> out) {
      List<Integer> list = new ArrayList<>();
      while (list.size() < count) {
        list.add(0);
        out.output(list);
      }
    }
  }

  private PCollection<List<Integer>> lists(long count) {
    return pipeline
        .apply(GenerateSequence.from(0).to(count))
        .apply(
            MapElements.into(TypeDescriptors.lists(TypeDescriptors.integers()))
                .via(number -> new ArrayList<>(List.of(0))))
        .setCoder(LISTS);
  }

  private void countThree(Habit habit) {
    sizes.collect(
        pipeline
            .apply(Create.of(KV.of("key", 1), KV.of("key", 2), KV.of("key", 3)))
            .apply("Count", ParDo.of(new CountFn(habit))));
  }

  static final class AppendFn extends DoFn<List<Integer>, Integer> {
    private int toSpare;

    AppendFn(int toSpare) {
      this.toSpare = toSpare;
    }

    @ProcessElement
    public void process(@Element List<Integer> list, OutputReceiver<Integer> out) {
      if (toSpare > 0) {
        toSpare--;
      } else {
        list.add(0);
      }
      out.output(list.size());
    }
  }

  enum Habit {
    FORGETS_TO_WRITE,
    WRITES,
    PUTS,
    WRITES_BEFORE_CHANGING,
    READS_AGAIN_BEFORE_WRITING,
    SPOILS_ITS_LAST_READ
  }

  static final class CountFn extends DoFn<KV<String, Integer>, Integer> {
    @StateId("seen")
    private final StateSpec<ValueState<List<Integer>>> valueSpec = StateSpecs.value(LISTS);

    @StateId("seen by name")
    private final StateSpec<MapState<String, List<Integer>>> mapSpec =
        StateSpecs.map(StringUtf8Coder.of(), LISTS);

    private final Habit habit;

    CountFn(Habit habit) {
      this.habit = habit;
    }

    @ProcessElement
    public void process(
        @StateId("seen") ValueState<List<Integer>> value,
        @StateId("seen by name") MapState<String, List<Integer>> map,
        OutputReceiver<Integer> out) {
      if (value.read() == null) {
        value.write(new ArrayList<>());
        map.put("all", new ArrayList<>());
      }
      List<Integer> seen = habit == Habit.PUTS ? map.get("all").read() : value.read();
      if (habit == Habit.WRITES_BEFORE_CHANGING) {
        value.write(seen);
      }
      seen.add(0);
      out.output(seen.size());
      if (habit == Habit.SPOILS_ITS_LAST_READ && seen.size() == 3) {
        seen.clear();
      } else if (habit == Habit.WRITES || habit == Habit.SPOILS_ITS_LAST_READ) {
        value.write(seen);
      } else if (habit == Habit.READS_AGAIN_BEFORE_WRITING) {
        value.write(value.read());
      } else if (habit == Habit.PUTS) {
        map.put("all", seen);
      }
    }
  }

  /** A value that fills a field on first use, and has no {@code equals}. */
  static final class Cached {
    final int number;
    int square;

    Cached(int number) {
      this.number = number;
    }

    int square() {
      square = number * number;
      return square;
    }
  }

  static final class OddCoder extends CustomCoder<Cached> {
    enum Oddity {
      WRITES_THE_CACHE,
      WRITES_A_SALT,
      CANNOT_WRITE,
      NEVER_ENDS
    }

    private final Oddity oddity;
    private int salt;

    OddCoder(Oddity oddity) {
      this.oddity = oddity;
    }

    @Override
    public void encode(Cached value, OutputStream out) throws IOException {
      if (oddity == Oddity.CANNOT_WRITE) {
        throw new CoderException("Only fused steps can pass this on");
      }
      out.write(value.number);
      out.write(oddity == Oddity.WRITES_A_SALT ? salt++ : value.square);
      while (oddity == Oddity.NEVER_ENDS) {
        out.write(new byte[1024]);
      }
    }

    @Override
    public Cached decode(InputStream in) throws IOException {
      Cached value = new Cached(in.read());
      in.skipNBytes(1);
      return value;
    }
  }
}
