package dev.strobe.validation.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.operators.poison.FailedCall;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.SharedCounter;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.Watch;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;

@StrobeOnly("dead letters")
class DeadLetterMatrix {
  /** Enough sound records after a poison one that it is settled without a pause. */
  private static final int ENOUGH = 50;

  private final TestInput<String> feed = TestInput.ofStrings();
  private final Recording<String> output = new Recording<>();
  private final SharedCounter mended = new SharedCounter();

  @InBothModes
  void aFailedCallLeavesNoTraceAndIsFedBackOnceAfterARenameAndARescale(Job job) {
    setAside(job, 10).start(pipeline -> count(pipeline, "Count"));
    feed.add("a").add("a!");
    IntStream.range(0, 300).forEach(i -> feed.add("a"));
    job.awaitCommitted(feed);
    job.await(() -> assertThat(output.items()).hasSize(301));

    assertThat(output.items())
        .isEqualTo(IntStream.rangeClosed(1, 301).mapToObj(i -> "a" + i).toList());
    assertThat(job.metricsIn("letters").getCounters().iterator().next().getCommitted())
        .isEqualTo(301);
    Letters.Letter letter = Letters.of(job).get(0);
    assertThat(letter.element()).isEqualTo(KV.of("a", "a!"));
    assertThat(letter.call().isExact()).isTrue();
    assertThat(letter.call().key().state().get("seen")).hasSize(1);
    assertThat(letter.call().thrown().message()).isEqualTo("Cannot count a!");

    job.stop();
    Letters.markAll(job);
    job.resume();
    job.await(
        () ->
            assertThat(Letters.of(job))
                .singleElement()
                .matches(again -> !again.header().id().equals(letter.header().id())));

    job.stop();
    Letters.markAll(job);
    mended.set(1);
    job.with(
            "--parallelism=3", "--maxDeadLetters=0", "--transformNameMapping={\"Count\":\"Tally\"}")
        .start(pipeline -> count(pipeline, "Tally"));
    job.await(() -> assertThat(Letters.of(job)).isEmpty());
    feed.add("a").finish();
    job.awaitDone();
    assertThat(output.items().subList(301, output.items().size())).containsExactly("a302", "a303");
  }

  @InBothModes
  void aRowThatFailsItsBundleIsFoundAndTheOthersAreKept(Job job) {
    addWithSoundOnes("x", "bad!", "y");
    addWithSoundOnes("worse!");
    feed.finish();
    setAside(job, 2)
        .start(
            pipeline ->
                output.collectCommitted(
                    pipeline.apply(feed.read()).apply(ParDo.of(new BatchFn()))));
    job.awaitDone();

    assertThat(output.items()).hasSize(2 * ENOUGH + 2).startsWith("x", "y");
    assertThat(Letters.of(job))
        .map(Letters.Letter::element)
        .containsExactlyInAnyOrder("bad!", "worse!");
  }

  @InBothModes
  void aTimerAndAnExpirationBecomeLettersAndTheExpiredAreKept(Job job) {
    addWithSoundOnes("timer!", "expiry!");
    feed.advanceWatermarkTo(Instant.ofEpochSecond(100));
    setAside(job, 2)
        .with("--parallelism=1")
        .start(
            pipeline ->
                output.collectCommitted(
                    pipeline
                        .apply(feed.read())
                        .apply(Window.into(FixedWindows.of(Duration.standardSeconds(10))))
                        .apply(
                            WithKeys.of((String each) -> each)
                                .withKeyType(TypeDescriptors.strings()))
                        .apply(ParDo.of(new TimerFn()))));
    job.await(
        () ->
            assertThat(output.items())
                .hasSize(2 * ENOUGH + 2)
                .contains("timer expiry!", "expiry timer!"));
    assertThat(Letters.of(job))
        .map(letter -> letter.call().kind())
        .containsExactly(FailedCall.Kind.TIMER, FailedCall.Kind.WINDOW_EXPIRATION);

    job.stop();
    Letters.markAll(job);
    job.resume();
    job.await(
        () ->
            assertThat(Letters.of(job))
                .hasSize(2)
                .allMatch(letter -> letter.header().note().contains("window has expired")));
  }

  @InBothModes
  void aLetterIsKeptIfALaterStepWouldDropItOrItsStepIsGone(Job job) {
    addWithSoundOnes("late!");
    feed.advanceWatermarkTo(Instant.ofEpochSecond(100));
    setAside(job, 1).start(pipeline -> countInWindows(pipeline, "Check"));
    job.await(() -> assertThat(output.items()).containsExactly(String.valueOf(ENOUGH)));
    mended.set(1);

    for (String step : List.of("Check", "Verify")) {
      job.stop();
      Letters.markAll(job);
      job.start(pipeline -> countInWindows(pipeline, step));
      String reason = step.equals("Check") ? "would drop it as late" : "no such step";
      job.await(() -> assertThat(Letters.of(job).get(0).header().note()).contains(reason));
    }
  }

  @InBothModes
  void aLetterWaitsForAViewThatIsMadeAgain(Job job) throws IOException {
    markALetterOfAView(job);
    job.start(pipeline -> lookUp(job, viewOf(pipeline, "new")));
    job.awaitDone();

    assertThat(Letters.of(job)).map(letter -> letter.header().note()).isEmpty();
    assertThat(output.items()).containsExactly("bad! new");
  }

  @InBothModes
  void aLetterStaysMarkedUntilItsViewIsReadyAndLetsAScheduledRunEnd(Job job) throws IOException {
    markALetterOfAView(job);
    Path suffixes = Files.createDirectory(job.folder().resolve("suffixes"));
    job.start(pipeline -> lookUp(job, viewOf(pipeline.apply("Suffixes", watch(suffixes)))));
    job.awaitDone();
    assertThat(Letters.of(job)).singleElement().matches(letter -> letter.header().marked());

    Files.writeString(suffixes.resolve("first"), "new");
    job.resume();
    job.awaitDone();
    assertThat(Letters.of(job)).isEmpty();
    assertThat(output.items()).containsExactly("bad! new");
  }

  @InBothModes
  void aLetterIsOfferedAgainWhileTheJobRuns(Job job) throws IOException {
    markALetterOfAView(job);
    feed.advanceWatermarkTo(Instant.EPOCH);
    job.with("--availableNow=false")
        .start(pipeline -> lookUp(job, viewOf(pipeline.apply("Suffixes", feed.read()))));
    job.awaitCommitted(feed);
    feed.add("new");

    job.await(() -> assertThat(Letters.of(job)).isEmpty());
    job.await(() -> assertThat(output.items()).containsExactly("bad! new"));
  }

  private void markALetterOfAView(Job job) throws IOException {
    Files.writeString(Files.createDirectory(job.folder().resolve("input")).resolve("a"), "bad!");
    setAside(job, 1).with("--availableNow").start(pipeline -> lookUp(job, viewOf(pipeline, "old")));
    job.awaitDone();
    Letters.markAll(job);
    mended.set(1);
  }

  private static TextIO.Read watch(Path folder) {
    return TextIO.read()
        .from(folder + "/*")
        .watchForNewFiles(Duration.standardSeconds(1), Watch.Growth.never());
  }

  /** The shuffle passes on only what is committed, so the view is not ready in the first epoch. */
  private static PCollectionView<Iterable<String>> viewOf(Pipeline pipeline, String suffix) {
    return pipeline
        .apply(Create.of(suffix))
        .apply(Redistribute.arbitrarily())
        .apply(View.asIterable());
  }

  private static PCollectionView<Iterable<String>> viewOf(PCollection<String> stream) {
    return stream
        .apply(
            Window.<String>configure()
                .triggering(Repeatedly.forever(AfterPane.elementCountAtLeast(1)))
                .discardingFiredPanes())
        .apply("Latest", View.asIterable());
  }

  private void lookUp(Job job, PCollectionView<Iterable<String>> view) {
    output.collectCommitted(
        view.getPipeline()
            .apply("Read", watch(job.folder().resolve("input")))
            .apply("LookUp", ParDo.of(new LookUpFn(mended)).withSideInput("suffix", view)));
  }

  @InBothModes
  void theRestartToSeeTheRecordsBehindIsFree(Job job) {
    SharedCounter tries = new SharedCounter();
    feed.add("a");
    setAside(job, 1)
        .with("--parallelism=1")
        .withTimeout(Duration.standardMinutes(1))
        .start(
            pipeline ->
                output.collectCommitted(
                    pipeline.apply(feed.read()).apply(ParDo.of(new StoreFn(tries)))));
    // After this many tries, the epoch's end has cut the call off from later records.
    job.await(() -> assertThat(tries.get()).isGreaterThan(15));
    addWithSoundOnes();

    job.await(() -> assertThat(output.items()).hasSize(ENOUGH));
    assertThat(Letters.of(job)).map(Letters.Letter::element).containsExactly("a");
  }

  @InBothModes
  void anElementThatACoderRejectsIsALetterOfTheStepThatEmittedIt(Job job) {
    addWithSoundOnes("null");
    feed.finish();
    setAside(job, 1)
        .start(
            pipeline ->
                output.collectCommitted(
                    pipeline
                        .apply(feed.read())
                        .apply(
                            "Null",
                            MapElements.into(TypeDescriptors.strings())
                                .via((String each) -> each.equals("null") ? null : each))
                        .apply(Redistribute.arbitrarily())));
    job.awaitDone();

    assertThat(output.items()).hasSize(ENOUGH);
    assertThat(Letters.of(job))
        .singleElement()
        .satisfies(
            letter -> {
              assertThat(letter.element()).isEqualTo("null");
              assertThat(letter.header().step().label()).startsWith("Null");
            });
  }

  @InBothModes
  void theLimitCountsAllTasksAndRuns(Job job) {
    addWithSoundOnes("a!");
    setAside(job, 1).start(pipeline -> countInWindows(pipeline, "Check"));
    job.restartAfterCommitting(feed);
    addWithSoundOnes("b!");

    assertThat(job.awaitFailure())
        .hasMessageContaining("--maxDeadLetters=1 allows the job no more");
    assertThat(Letters.of(job)).map(Letters.Letter::element).containsExactly("a!");
  }

  @InBothModes
  void theOptionNeedsACheckpoint(Job job) {
    assertThatThrownBy(
            () -> job.with("--maxDeadLetters=1").start(pipeline -> count(pipeline, "Count")))
        .hasMessageContaining("--maxDeadLetters needs a checkpoint");
  }

  @InBothModes
  void byDefaultTheJobFailsAndNamesTheCallWithoutItsContents(Job job) {
    feed.add("s!");
    job.withCheckpoint().with("--maxRestarts=1").start(pipeline -> count(pipeline, "Count"));

    Throwable cause = job.awaitFailure().getCause();
    assertThat(cause).hasMessage("Cannot count s!");
    assertThat(cause.getSuppressed()[0].getMessage())
        .matches(
            "Transform \"Count.*, on an element of the key #[0-9a-f]{8} with the timestamp 1970-01-01T00:00:00Z, in the global window\\..*");
  }

  private static Job setAside(Job job, int most) {
    return job.withCheckpoint().with("--maxDeadLetters=" + most, "--maxRestarts=0");
  }

  private void addWithSoundOnes(String... first) {
    List.of(first).forEach(feed::add);
    IntStream.range(0, ENOUGH).forEach(i -> feed.add("sound " + i));
  }

  private void count(Pipeline pipeline, String name) {
    output.collectCommitted(
        pipeline
            .apply(feed.read())
            .apply(
                WithKeys.of((String each) -> each.substring(0, 1))
                    .withKeyType(TypeDescriptors.strings()))
            .apply(name, ParDo.of(new CountFn(mended))));
  }

  private void countInWindows(Pipeline pipeline, String name) {
    output.collectCommitted(
        pipeline
            .apply(feed.read())
            .apply(name, ParDo.of(new CheckFn(mended)))
            .apply(Window.into(FixedWindows.of(Duration.standardSeconds(10))))
            .apply("Sum", Combine.globally(Count.<String>combineFn()).withoutDefaults())
            .apply(
                MapElements.into(TypeDescriptors.strings()).via((Long count) -> count.toString())));
  }

  static final class CheckFn extends DoFn<String, String> {
    private final SharedCounter mended;

    CheckFn(SharedCounter mended) {
      this.mended = mended;
    }

    @ProcessElement
    public void process(@Element String element, OutputReceiver<String> out) {
      out.output(element);
      if (element.endsWith("!") && mended.get() == 0) {
        throw new IllegalArgumentException("Cannot read " + element);
      }
    }
  }

  static final class LookUpFn extends DoFn<String, String> {
    private final SharedCounter mended;

    LookUpFn(SharedCounter mended) {
      this.mended = mended;
    }

    @ProcessElement
    public void process(
        @Element String element,
        @SideInput("suffix") Iterable<String> suffix,
        OutputReceiver<String> out) {
      if (element.endsWith("!") && mended.get() == 0) {
        throw new IllegalArgumentException("Cannot read " + element);
      }
      out.output(element + " " + String.join("", suffix));
    }
  }

  static final class StoreFn extends DoFn<String, String> {
    private final SharedCounter tries;

    StoreFn(SharedCounter tries) {
      this.tries = tries;
    }

    @ProcessElement
    public void process(@Element String element, OutputReceiver<String> out) {
      if (!element.startsWith("sound")) {
        tries.increment();
        throw new IllegalStateException("pool closed");
      }
      out.output(element);
    }
  }

  /** Writes, counts and emits before it throws. */
  static final class CountFn extends DoFn<KV<String, String>, String> {
    @StateId("seen")
    private final StateSpec<BagState<String>> seenSpec = StateSpecs.bag();

    @StateId("count")
    private final StateSpec<ValueState<List<Integer>>> countSpec =
        StateSpecs.value(ListCoder.of(VarIntCoder.of()));

    private final SharedCounter mended;

    CountFn(SharedCounter mended) {
      this.mended = mended;
    }

    @ProcessElement
    public void process(
        @Element KV<String, String> element,
        @StateId("seen") BagState<String> seen,
        @StateId("count") ValueState<List<Integer>> count,
        OutputReceiver<String> out) {
      List<Integer> box = count.read() == null ? new ArrayList<>(List.of(0)) : count.read();
      box.set(0, box.get(0) + 1);
      count.write(box);
      seen.add(element.getValue());
      assertThat(seen.read()).hasSize(box.get(0));
      Metrics.counter("letters", "calls").inc();
      out.output(element.getKey() + box.get(0));
      if (element.getValue().endsWith("!") && mended.get() == 0) {
        throw new IllegalArgumentException("Cannot count " + element.getValue());
      }
    }
  }

  static final class BatchFn extends DoFn<String, String> {
    private final List<String> rows = new ArrayList<>();
    private boolean hasThrown;

    @ProcessElement
    public void process(@Element String row) {
      assertThat(hasThrown).isFalse();
      rows.add(row);
    }

    @FinishBundle
    public void finish(FinishBundleContext context) throws SQLException {
      for (String row : rows) {
        if (row.endsWith("!")) {
          hasThrown = true;
          throw new SQLException("A value is too long", "22001");
        }
        context.output(row, Instant.EPOCH, GlobalWindow.INSTANCE);
      }
      rows.clear();
    }
  }

  static final class TimerFn extends DoFn<KV<String, String>, String> {
    @TimerId("soon")
    private final TimerSpec soonSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process(@Element KV<String, String> element, @TimerId("soon") Timer soon) {
      soon.set(Instant.ofEpochSecond(element.getKey().endsWith("!") ? 1 : 2));
    }

    @OnTimer("soon")
    public void onTimer(@Key String key, OutputReceiver<String> out) {
      emit("timer", key, out);
    }

    @OnWindowExpiration
    public void onExpiry(@Key String key, OutputReceiver<String> out) {
      emit("expiry", key, out);
    }

    private static void emit(String call, String key, OutputReceiver<String> out) {
      out.output(call + " " + key);
      if (key.equals(call + "!")) {
        throw new IllegalArgumentException("No " + key);
      }
    }
  }
}
