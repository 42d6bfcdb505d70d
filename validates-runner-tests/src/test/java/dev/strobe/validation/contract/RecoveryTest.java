package dev.strobe.validation.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.apache.beam.sdk.values.TypeDescriptors.strings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.strobe.validation.support.Fault;
import dev.strobe.validation.support.Folders;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.Shared;
import dev.strobe.validation.support.SharedCounter;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineResult.State;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

@StrobeOnly("recovery")
class RecoveryTest {
  private final TestInput<String> feed = TestInput.ofStrings();
  private final Recording<String> output = new Recording<>();

  @InBothModes
  void aFailedTaskReturnsToTheLastCommitAndCommittedMetricsCountOnce(Job job) {
    Fault fault = new Fault();
    job.withCheckpoint()
        .start(
            pipeline ->
                output.collectCommitted(count(pipeline.apply(feed.read())).apply(fault.at("a3"))));
    feed.add("a").add("a");
    // The source may hear of the commit first, and a failure would skip the other callbacks.
    job.await(() -> assertThat(output.items()).containsExactly("a1", "a2"));

    feed.add("a").add("a").finish();
    job.awaitDone();

    assertThat(fault.hasFired()).isTrue();
    assertThat(output.items()).containsExactly("a1", "a2", "a3", "a4");
    MetricResult<Long> counted = job.metricsIn("recovery").getCounters().iterator().next();
    assertThat(counted.getCommitted()).isEqualTo(4);
    assertThat(counted.getAttempted()).isGreaterThan(4);
  }

  @InBothModes
  void restartsAreBoundedAndTheErrorIsTheFirstCause(Job job) {
    SharedCounter failures = new SharedCounter();
    feed.add("poison");
    job.withCheckpoint()
        .with("--maxRestarts=2")
        .start(pipeline -> failEachTime(pipeline, failures));

    assertThat(job.awaitFailure()).cause().hasMessage("failure 1");
    assertThat(failures.get()).isEqualTo(3);
  }

  @InBothModes
  void cancelEndsAJobThatKeepsRestarting(Job job) throws IOException {
    SharedCounter failures = new SharedCounter();
    feed.add("poison");
    job.withCheckpoint()
        .with("--maxRestarts=1000")
        .start(pipeline -> failEachTime(pipeline, failures));
    job.await(() -> assertThat(failures.get()).isGreaterThan(2));

    assertThat(job.result().cancel()).isEqualTo(State.CANCELLED);
  }

  @InBothModes
  void aSecondJobTakesOverAndTheFirstStopsWithoutRestarting(Job job) {
    job.withCheckpoint()
        .start(pipeline -> output.collectCommitted(count(pipeline.apply(feed.read()))));
    feed.add("a");
    job.await(() -> assertThat(output.items()).containsExactly("a1"));
    PipelineResult first = job.result();

    job.resume();
    feed.add("a").add("a");

    assertThatThrownBy(first::waitUntilFinish)
        .hasMessageContaining("Another process has taken over");
    feed.finish();
    job.awaitDone();
    assertThat(output.items()).containsExactly("a1", "a2", "a3");
  }

  @InBothModes
  void aDamagedFileIsNamedAndTheAdvisedOptionGoesBackToAnOlderCommit(Job job) throws IOException {
    job.withCheckpoint().start(pipeline -> output.collect(count(pipeline.apply(feed.read()))));
    feed.add("a").endEpoch().add("a").endEpoch().add("a");
    job.awaitCommitted(feed);
    job.stop();
    Path newest = Collections.max(Folders.list(job.checkpoint().resolve("commits"), ""));
    Files.writeString(newest, "junk");

    Throwable refusal = catchThrowable(job::resume);
    assertThat(refusal).hasMessageContaining(newest.toString());
    job.with(refusal.getMessage().replaceAll("(?s).*?(--restoreCommit=\\S+).*", "$1")).resume();
    feed.add("a").finish();
    job.awaitDone();

    assertThat(Set.copyOf(output.items())).containsExactlyInAnyOrder("a1", "a2", "a3", "a4");
  }

  @InBothModes
  void aMissingChangelogFailsTheJobAtOnceAndNothingRuns(Job job) throws IOException {
    job.withCheckpoint().start(pipeline -> output.collect(count(pipeline.apply(feed.read()))));
    job.awaitCommitted(feed.add("a"));
    job.stop();
    Path changelog = Folders.list(job.checkpoint().resolve("data"), "").get(0);
    Files.delete(changelog);

    feed.add("a");
    job.with("--maxRestarts=1000").resume();

    assertThat(job.awaitFailure()).hasMessageContaining(changelog + " is missing");
    assertThat(output.items()).containsExactly("a1");
  }

  @InBothModes
  void aDoFnThatBlocksTheEpochIsNamedAndDoesNotHoldUpCancel(Job job) throws IOException {
    DeafFn blocked = new DeafFn();
    PrintStream original = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    System.setProperty("strobe.stallWarningMillis", "500");
    try {
      feed.add("a");
      job.start(
          pipeline ->
              pipeline
                  .apply(feed.read())
                  .apply(Redistribute.arbitrarily())
                  .apply(ParDo.of(blocked)));
      job.await(() -> assertThat(log.toString(UTF_8)).contains("has not ended", "DeafFn.process"));

      assertThat(job.result().cancel()).isEqualTo(State.CANCELLED);
      assertThat(log.toString(UTF_8)).contains("ignore interrupts");
    } finally {
      blocked.door.get().release();
      System.clearProperty("strobe.stallWarningMillis");
      System.setErr(original);
    }
  }

  private void failEachTime(Pipeline pipeline, SharedCounter failures) {
    pipeline
        .apply(feed.read())
        .apply(
            Filter.by(
                (String element) -> {
                  throw new IllegalStateException("failure " + failures.increment());
                }));
  }

  private static PCollection<String> count(PCollection<String> keys) {
    return keys.apply(WithKeys.<String, String>of(key -> key).withKeyType(strings()))
        .apply(ParDo.of(new CountFn()));
  }

  static final class CountFn extends DoFn<KV<String, String>, String> {
    @StateId("count")
    final StateSpec<ValueState<Long>> countSpec = StateSpecs.value();

    @ProcessElement
    public void process(
        @Element KV<String, String> element,
        @StateId("count") ValueState<Long> count,
        OutputReceiver<String> out) {
      count.write(requireNonNullElse(count.read(), 0L) + 1);
      Metrics.counter("recovery", "counted").inc();
      out.output(element.getKey() + count.read());
    }
  }

  static final class DeafFn extends DoFn<String, Void> {
    final Shared<Semaphore> door = new Shared<>(new Semaphore(0));

    @ProcessElement
    public void process() {
      door.get().acquireUninterruptibly();
    }
  }
}
