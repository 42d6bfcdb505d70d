package dev.strobe.translation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.operators.grouping.BatchGrouping;
import dev.strobe.operators.grouping.PaneOperator;
import dev.strobe.operators.grouping.PreCombiner;
import dev.strobe.operators.grouping.ReferenceGrouping;
import java.util.Collection;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.AfterProcessingTime;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.MergeOverlappingIntervalWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.Trigger;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.transforms.windowing.WindowMappingFn;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;

/** Which operator a grouping gets, and whether it combines before the shuffle. */
class GroupingChoiceTest {
  private static final Duration SECOND = Duration.standardSeconds(1);
  private static final Trigger.OnceTrigger SOON = AfterProcessingTime.pastFirstElementInPane();

  private record Choice(Class<?> factory, boolean lifted) {}

  /** Merges, but is not {@link Sessions}. */
  private static final class Overlapping extends WindowFn<Object, IntervalWindow> {
    @Override
    public Collection<IntervalWindow> assignWindows(AssignContext context) {
      return List.of(new IntervalWindow(context.timestamp(), SECOND));
    }

    @Override
    public void mergeWindows(MergeContext context) throws Exception {
      MergeOverlappingIntervalWindows.mergeWindows(context);
    }

    @Override
    @SuppressWarnings("deprecation") // Deprecated, yet abstract.
    public boolean isCompatible(WindowFn<?, ?> other) {
      return other instanceof Overlapping;
    }

    @Override
    public Coder<IntervalWindow> windowCoder() {
      return IntervalWindow.getCoder();
    }

    @Override
    public WindowMappingFn<IntervalWindow> getDefaultWindowMappingFn() {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void onlyABatchWithOnePaneForEachWindowGetsBatchGrouping() {
    assertThat(ofSum(Window.into(FixedWindows.of(SECOND)), false))
        .isEqualTo(new Choice(BatchGrouping.Factory.class, true));
    assertThat(ofSum(Window.into(FixedWindows.of(SECOND)), true)).isEqualTo(panes(true));
    assertThat(ofSum(triggered(Repeatedly.forever(SOON)), false)).isEqualTo(panes(true));
  }

  @Test
  void ofMergingWindowsOnlySessionsAreCombinedBeforeTheShuffle() {
    assertThat(ofSum(Window.into(Sessions.withGapDuration(SECOND)), false)).isEqualTo(panes(true));
    assertThat(ofSum(Window.into(new Overlapping()), false)).isEqualTo(panes(false));
  }

  @Test
  void aSmallCountTriggerSeesEachElement() {
    assertThat(ofSum(triggered(Repeatedly.forever(AfterPane.elementCountAtLeast(999))), true))
        .isEqualTo(panes(false));
    assertThat(ofSum(triggered(Repeatedly.forever(AfterPane.elementCountAtLeast(1_000))), true))
        .isEqualTo(panes(true));
  }

  @Test
  void compositeTriggersGetTheReferenceWhichIsLiftedUnlessItCounts() {
    AfterWatermark.FromEndOfWindow atEnd = AfterWatermark.pastEndOfWindow();
    assertThat(ofSum(triggered(atEnd.withEarlyFirings(SOON).withLateFirings(SOON)), true))
        .isEqualTo(reference(true));
    assertThat(
            ofSum(
                triggered(
                    atEnd
                        .withEarlyFirings(AfterPane.elementCountAtLeast(5_000))
                        .withLateFirings(SOON)),
                true))
        .isEqualTo(reference(false));
    assertThat(ofSum(triggered(atEnd.withLateFirings(AfterPane.elementCountAtLeast(1))), true))
        .isEqualTo(reference(false));
  }

  @Test
  void aLastPaneThatMustAlwaysFireGetsTheReference() {
    assertThat(
            ofSum(
                triggered(DefaultTrigger.of())
                    .withAllowedLateness(SECOND, Window.ClosingBehavior.FIRE_ALWAYS),
                true))
        .isEqualTo(reference(true));
  }

  @Test
  void aGroupByKeyHasNothingToLift() {
    assertThat(of(Window.into(FixedWindows.of(SECOND)), GroupByKey.create(), true))
        .isEqualTo(panes(false));
  }

  @Test
  void aJoinKeepsItsSidesApartUnlessItsTriggerTakesTheReference() {
    assertThat(stepsOfJoin(DefaultTrigger.of())).noneMatch(name -> name.contains("CoGbkResult"));
    assertThat(stepsOfJoin(AfterWatermark.pastEndOfWindow().withLateFirings(SOON)))
        .anyMatch(name -> name.contains("CoGbkResult"));
  }

  private static List<String> stepsOfJoin(Trigger trigger) {
    Pipeline pipeline = Pipeline.create();
    var side = pipeline.apply(Create.of(KV.of("key", 1L))).apply(triggered(trigger));
    KeyedPCollectionTuple.of("left", side).and("right", side).apply(CoGroupByKey.create());
    return Plans.of(pipeline, true).steps().stream().map(Step::name).toList();
  }

  private static Choice panes(boolean lifted) {
    return new Choice(PaneOperator.Factory.class, lifted);
  }

  private static Choice reference(boolean lifted) {
    return new Choice(ReferenceGrouping.Factory.class, lifted);
  }

  private static Window<KV<String, Long>> triggered(Trigger trigger) {
    return Window.<KV<String, Long>>into(FixedWindows.of(SECOND))
        .triggering(trigger)
        .withAllowedLateness(SECOND)
        .discardingFiredPanes();
  }

  private static Choice ofSum(Window<KV<String, Long>> window, boolean streaming) {
    return of(window, Sum.longsPerKey(), streaming);
  }

  private static <OutputT> Choice of(
      Window<KV<String, Long>> window,
      PTransform<PCollection<KV<String, Long>>, PCollection<OutputT>> grouping,
      boolean streaming) {
    Pipeline pipeline = Pipeline.create();
    pipeline.apply(Create.of(KV.of("key", 1L))).apply(window).apply("group", grouping);
    Plan plan = Plans.of(pipeline, streaming);
    return new Choice(
        Plans.step(plan, "group").factory().getClass(),
        Plans.count(plan, PreCombiner.Factory.class) > 0);
  }
}
