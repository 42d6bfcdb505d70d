package dev.strobe.translation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.grouping.PreCombiner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.junit.jupiter.api.Test;

class FusionTest {
  private final Pipeline pipeline = Pipeline.create();

  private static final class ToPair extends DoFn<Object, KV<String, Long>> {
    @ProcessElement
    public void process(OutputReceiver<KV<String, Long>> output) {
      output.output(KV.of("key", 1L));
    }
  }

  private static final class Stateful extends DoFn<KV<String, Long>, Long> {
    @StateId("last")
    final StateSpec<ValueState<Long>> last = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    public void process(@StateId("last") ValueState<Long> state) {
      state.write(1L);
    }
  }

  @Test
  void chainsAndBranchesShareTheirSourcesStage() {
    PCollection<KV<String, Long>> first = source("first");
    map(map(first, "second"), "third");
    map(first, "branch");

    Plan plan = Plans.of(pipeline, false);

    assertThat(plan.stages()).hasSize(1);
    assertThat(Plans.step(plan, "branch").inputs()).isEqualTo(Plans.step(plan, "second").inputs());
  }

  @Test
  void aFlattenWithinOneStageCostsNoExchange() {
    PCollection<KV<String, Long>> input = source("input");
    map(flatten(map(input, "left"), map(input, "right")), "both");

    Plan plan = Plans.of(pipeline, false);

    assertThat(plan.stages()).hasSize(1);
    assertThat(Plans.step(plan, "both").inputs()).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void aCollectionFlattenedWithItselfArrivesTwice() {
    PCollection<KV<String, Long>> input = source("input");
    map(flatten(input, input), "twice");

    assertThat(Plans.step(Plans.of(pipeline, false), "twice").inputs()).hasSize(2);
  }

  @Test
  void aFlattenOfTwoStagesStartsAThirdAndKeepsTheOrder() {
    map(flatten(source("left"), source("right")), "both");

    Plan plan = Plans.of(pipeline, false);

    assertThat(plan.stages()).hasSize(3);
    assertThat(Plans.edgesInto(plan, "both")).containsExactly(Edge.Kind.FORWARD, Edge.Kind.FORWARD);
  }

  @Test
  void aFlattenBeforeACombineIsCombinedInEachOfItsStages() {
    flatten(source("left"), source("right")).apply("sum", Sum.longsPerKey());

    Plan plan = Plans.of(pipeline, false);

    assertThat(plan.stages()).hasSize(3);
    assertThat(Plans.edgesInto(plan, "sum")).containsExactly(Edge.Kind.SHUFFLE, Edge.Kind.SHUFFLE);
    assertThat(Plans.count(plan, PreCombiner.Factory.class)).isEqualTo(2);
  }

  @Test
  void aStatefulStepGetsItsInputByKey() {
    source("input")
        .apply(
            "stateful",
            ParDo.of(new Stateful()).withOutputTags(new TupleTag<>(), TupleTagList.empty()));

    Plan plan = Plans.of(pipeline, true);

    assertThat(Plans.edgesInto(plan, "stateful")).containsExactly(Edge.Kind.SHUFFLE);
  }

  @Test
  void aReaderOfAnIndependentViewStaysInItsStage() {
    map(source("main"), "reader", source("side").apply(View.asIterable()));

    Plan plan = Plans.of(pipeline, false);

    assertThat(Plans.stageOf(plan, "reader")).isEqualTo(Plans.stageOf(plan, "main"));
    assertThat(Plans.edgesInto(plan, "reader")).containsExactly(Edge.Kind.BROADCAST);
  }

  @Test
  void aReaderOfAViewOfItsOwnInputMovesToALaterStage() {
    PCollection<KV<String, Long>> input = source("input");
    map(input, "reader", input.apply(View.asIterable()));

    assertThat(Plans.edgesInto(Plans.of(pipeline, false), "reader"))
        .containsExactlyInAnyOrder(Edge.Kind.FORWARD, Edge.Kind.BROADCAST);
  }

  @Test
  void twoStagesThatReadViewsOfEachOtherMakeNoCycle() {
    PCollection<KV<String, Long>> left = source("left");
    PCollection<KV<String, Long>> right = source("right");
    map(left, "reads right", right.apply("right view", View.asIterable()));
    map(right, "reads left", left.apply("left view", View.asIterable()));

    Plan plan = Plans.of(pipeline, false);

    assertThat(Plans.stageOf(plan, "reads right")).isGreaterThan(Plans.stageOf(plan, "right"));
    assertThat(Plans.stageOf(plan, "reads left")).isGreaterThan(Plans.stageOf(plan, "left"));
  }

  private PCollection<KV<String, Long>> source(String name) {
    return map(pipeline.apply("before " + name, Impulse.create()), name);
  }

  /** With output tags, the primitive bears exactly the given name. */
  private static PCollection<KV<String, Long>> map(
      PCollection<?> input, String name, PCollectionView<?>... views) {
    TupleTag<KV<String, Long>> main = new TupleTag<>();
    return input
        .apply(
            name,
            ParDo.of(new ToPair()).withSideInputs(views).withOutputTags(main, TupleTagList.empty()))
        .get(main);
  }

  private static <T> PCollection<T> flatten(PCollection<T> first, PCollection<T> second) {
    return PCollectionList.of(first).and(second).apply(Flatten.pCollections());
  }
}
