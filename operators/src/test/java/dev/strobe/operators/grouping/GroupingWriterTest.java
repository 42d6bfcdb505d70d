package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.operators.grouping.GroupingRun.Grouping;
import dev.strobe.operators.grouping.GroupingRun.Lifting;
import dev.strobe.operators.harness.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.apache.beam.sdk.values.WindowingStrategy.AccumulationMode;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stops Beam's grouping at a random step, and finishes in another operator with its state. */
class GroupingWriterTest {
  private static final WindowingStrategy<?, ?> EVERY_THIRD =
      WindowingStrategy.of(FixedWindows.of(Duration.millis(100)))
          .withTrigger(Repeatedly.forever(AfterPane.elementCountAtLeast(3)))
          .withMode(AccumulationMode.ACCUMULATING_FIRED_PANES);

  @ParameterizedTest
  @EnumSource
  void panesGoOnAsTheReferenceWould(Windows windows) {
    Seeds.forEach(
        60,
        random -> {
          Aggregation aggregation = Aggregation.any(random);
          boolean lifted =
              aggregation.combines() && windows != Windows.CUSTOM_MERGING && random.nextBoolean();
          assertGoesOn(
              Scenario.streaming(Strategies.simple(windows, random), aggregation, random),
              Grouping.PANES,
              lifted ? Lifting.WITHIN_BATCHES : Lifting.NONE,
              random);
        });
  }

  @Test
  void slicesGoOnAsTheReferenceWould() {
    Seeds.forEach(
        60,
        random -> {
          WindowingStrategy<?, ?> windowing =
              Strategies.withoutEarlyPanes(Windows.SLIDING, random)
                  .withAllowedLateness(Duration.ZERO)
                  .withTimestampCombiner(
                      random.nextBoolean()
                          ? TimestampCombiner.EARLIEST
                          : TimestampCombiner.END_OF_WINDOW);
          assertGoesOn(
              Scenario.streaming(windowing, Aggregation.anyCombine(random), random),
              Grouping.SLICES,
              random.nextBoolean() ? Lifting.WITHIN_BATCHES : Lifting.NONE,
              random);
        });
  }

  @ParameterizedTest
  @EnumSource
  void compositeTriggersKeepTheirProgress(Windows windows) {
    Seeds.forEach(
        30,
        random ->
            assertGoesOn(
                Scenario.streaming(
                    Strategies.composite(windows, random), Aggregation.any(random), random),
                Grouping.REFERENCE,
                Lifting.NONE,
                random));
  }

  @Test
  void aGroupingThatDiscardsGetsOnlyTheValuesThatHaveNotFired() throws Exception {
    GroupingRun run =
        runOf(
            EVERY_THIRD.withMode(AccumulationMode.DISCARDING_FIRED_PANES),
            Grouping.PANES,
            new Scenario.Deliver(List.of(), END_OF_TIME));
    run.takeOver(fiveElementsIn(EVERY_THIRD), EVERY_THIRD.getMode());

    assertThat(run.play().firings())
        .singleElement()
        .satisfies(
            firing -> {
              assertThat(firing.values()).containsExactly(4L, 5L);
              assertThat(firing.pane().getIndex()).isEqualTo(1);
            });
  }

  @Test
  void aWindowExpiresByTheNewAllowedLateness() throws Exception {
    WindowingStrategy<?, ?> saved =
        EVERY_THIRD.withClosingBehavior(Window.ClosingBehavior.FIRE_ALWAYS);
    GroupingRun run =
        runOf(
            saved.withAllowedLateness(Duration.millis(50)),
            Grouping.REFERENCE,
            new Scenario.Deliver(List.of(), 149),
            new Scenario.Deliver(List.of(), 150));
    run.takeOver(fiveElementsIn(saved), saved.getMode());

    assertThat(run.play().moments()).map(moment -> moment.firings().size()).containsExactly(0, 1);
  }

  @Test
  void stateOfOtherWindowingIsRefused() {
    WindowingStrategy<?, ?> discarding =
        EVERY_THIRD.withMode(AccumulationMode.DISCARDING_FIRED_PANES);
    WindowingStrategy<?, ?> sessions =
        EVERY_THIRD.withWindowFn(Sessions.withGapDuration(Duration.millis(100)));

    assertRefused(EVERY_THIRD, EVERY_THIRD.withTrigger(DefaultTrigger.of()), "another trigger");
    assertRefused(EVERY_THIRD, discarding, "another accumulation mode");
    assertRefused(discarding, EVERY_THIRD, "another accumulation mode");
    assertRefused(sessions, EVERY_THIRD, "a kind that merges");
    assertRefused(EVERY_THIRD, sessions, "a kind that does not merge");
  }

  private static void assertRefused(
      WindowingStrategy<?, ?> saved, WindowingStrategy<?, ?> now, String reason) {
    assertThatThrownBy(
            () -> runOf(now, Grouping.PANES).takeOver(fiveElementsIn(saved), now.getMode()))
        .isInstanceOf(GroupingWriter.MismatchException.class)
        .hasMessageContaining(reason);
  }

  private static GroupingRun fiveElementsIn(WindowingStrategy<?, ?> windowing) throws Exception {
    Scenario.Step[] steps = new Scenario.Step[5];
    Arrays.setAll(steps, i -> new Scenario.Deliver(List.of(new Scenario.Input("a", i + 1, i)), 0));
    GroupingRun run = runOf(windowing, Grouping.REFERENCE, steps);
    run.play();
    return run;
  }

  private static GroupingRun runOf(
      WindowingStrategy<?, ?> windowing, Grouping kind, Scenario.Step... steps) throws Exception {
    Scenario scenario = new Scenario(windowing, Aggregation.GROUP_BY_KEY, List.of(steps));
    return new GroupingRun(scenario, kind, Lifting.NONE);
  }

  private static void assertGoesOn(Scenario drawn, Grouping kind, Lifting lifting, Random random)
      throws Exception {
    Scenario whole = drawn.undisturbed();
    int size = whole.steps().size();
    int stop = random.nextInt(size);
    GroupingRun first = new GroupingRun(part(whole, 0, stop), Grouping.REFERENCE, Lifting.NONE);
    Transcript before = first.play();
    GroupingRun second = new GroupingRun(part(drawn, stop, size), kind, lifting);
    second.takeOver(first, whole.windowing().getMode());
    Transcript after = second.play();

    List<Transcript.Moment> moments = new ArrayList<>(before.moments());
    moments.addAll(after.moments());
    new Transcript(moments, before.dropped() + after.dropped())
        .assertSameAs(GroupingRun.play(whole, Grouping.REFERENCE, Lifting.NONE), whole);
  }

  private static Scenario part(Scenario whole, int from, int to) {
    return new Scenario(whole.windowing(), whole.aggregation(), whole.steps().subList(from, to));
  }
}
