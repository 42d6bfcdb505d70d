package dev.strobe.validation.contract;

import static org.apache.beam.sdk.values.TypeDescriptors.strings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.connector.sink.Sink;
import dev.strobe.connector.sink.WriteToSink;
import dev.strobe.runner.StrobeResult;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.Stops;
import dev.strobe.validation.support.Fault;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult.State;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.PCollection;

/** A standby in the owner's JVM. {@code StandbyMatrix} has processes and signals. */
@StrobeOnly("standby")
class TakeoverTest {
  private final TestInput<String> feed = TestInput.ofStrings();
  private final Recording<String> output = new Recording<>();

  @InBothModes
  void aStandbyTakesOverAJobThatHasFailed(Job job) {
    Fault fault = new Fault();
    withLongLease(job)
        .with("--standby", "--maxRestarts=0")
        .start(pipeline -> output.collect(count(pipeline, "Count").apply(fault.at("a2"))));
    StrobeResult owner = (StrobeResult) job.result();
    job.awaitCommitted(feed.add("a"));
    job.resume();
    assertThat(job.result().getState()).isEqualTo(State.RUNNING);
    assertThatIllegalStateException()
        .isThrownBy(((StrobeResult) job.result())::drain)
        .withMessageContaining("is a standby");

    feed.add("a").add("a").finish();

    assertThatThrownBy(owner::waitUntilFinish)
        .isInstanceOf(Pipeline.PipelineExecutionException.class);
    job.awaitDone();
    assertThat(output.items()).containsOnly("a1", "a2", "a3");
  }

  @InBothModes
  void aStopHoldsUntilItIsLiftedAndAStandbyEndsWithADrainedJob(Job job) {
    withLongLease(job).start(pipeline -> output.collect(count(pipeline, "Count")));
    job.awaitCommitted(feed.add("a"));
    job.stop();
    feed.add("a");
    job.with("--standby").resume();
    job.stop();
    job.resume();
    assertThat(job.checkpoint().resolve("claims").toFile().list())
        .filteredOn(name -> name.endsWith(".claim"))
        .hasSize(1);

    try (CheckpointReader reader = CheckpointReader.open(job.checkpoint().toString())) {
      assertThat(Stops.lift(reader)).isTrue();
    }
    job.await(() -> assertThat(output.items()).containsExactly("a1", "a2"));

    StrobeResult owner = (StrobeResult) job.result();
    job.resume();
    owner.drain();
    assertThat(owner.waitUntilFinish()).isEqualTo(Job.DRAINED);
    assertThat(job.result().waitUntilFinish()).isEqualTo(Job.DRAINED);
  }

  @InBothModes
  void aStandbyThatDoesNotFitIsRefusedAndADisplacedOneWaitsAgain(Job job) {
    assertThatThrownBy(() -> job.with("--standby").start(pipeline -> count(pipeline, "Count")))
        .hasMessageContaining("--standby needs the --checkpointLocation");
    assertThatThrownBy(() -> job.withCheckpoint().with("--leaseMillis=2").resume())
        .hasMessageContaining("--leaseMillis=2 is not valid");
    job.with("--leaseMillis=2000").start(pipeline -> output.collect(count(pipeline, "Count")));
    StrobeResult first = (StrobeResult) job.result();
    job.awaitCommitted(feed.add("a"));
    assertThatThrownBy(() -> job.start(pipeline -> count(pipeline, "Renamed")))
        .hasMessageContaining("does not fit this pipeline");

    Fault fault = new Fault();
    job.with("--standby=false", "--maxRestarts=0", "--leaseMillis=600000")
        .start(pipeline -> count(pipeline, "Count").apply(fault.at("a2")));
    feed.add("a");
    job.awaitFailure();

    feed.finish();
    assertThat(first.waitUntilFinish()).isEqualTo(State.DONE);
    assertThat(output.items()).containsOnly("a1", "a2");
  }

  @InBothModes
  void replicasWithOneCommandLineCopyASavepointOnce(Job job) {
    withLongLease(job).start(pipeline -> output.collect(count(pipeline, "Count")));
    job.awaitCommitted(feed.add("a"));
    job.stop();
    job.with(
            "--standby",
            "--fromSavepoint=" + job.checkpoint(),
            "--checkpointLocation=" + job.folder().resolve("copy"))
        .resume();
    StrobeResult owner = (StrobeResult) job.result();
    job.resume();

    feed.add("a").finish();

    assertThat(owner.waitUntilFinish()).isEqualTo(State.DONE);
    job.awaitDone();
    assertThat(output.items()).containsExactly("a1", "a2");
  }

  @InBothModes
  void aStandbyOnlyChecksItsSinksAndCreatesWhatIsMissingAfterItsClaim(Job job) {
    withLongLease(job).start(pipeline -> count(pipeline, "Count"));
    job.awaitCommitted(feed.add("a"));
    job.stop();
    job.with("--standby");
    assertThatThrownBy(
            () ->
                job.start(
                    pipeline ->
                        count(pipeline, "Count").apply(WriteToSink.of(new Table("unfit", output)))))
        .hasMessageContaining("cannot start. The table does not fit.");

    job.start(
        pipeline -> {
          PCollection<String> counts = count(pipeline, "Count");
          counts.apply("Present", WriteToSink.of(new Table("present", output)));
          counts.apply("Missing", WriteToSink.of(new Table("missing", output)));
        });
    assertThat(output.items()).isEmpty();

    try (CheckpointReader reader = CheckpointReader.open(job.checkpoint().toString())) {
      assertThat(Stops.lift(reader)).isTrue();
    }
    feed.add("a").finish();
    job.awaitDone();
    assertThat(output.items()).containsExactly("initialize missing", "deliver", "deliver");
  }

  private record Table(String state, Recording<String> calls)
      implements Sink<String>, Sink.Session<String> {
    @Override
    public boolean check() throws Exception {
      if (state.equals("unfit")) {
        throw new IllegalStateException("The table does not fit.");
      }
      return state.equals("present") || Sink.super.check();
    }

    @Override
    public void initialize() {
      calls.add("initialize " + state);
    }

    @Override
    public Session<String> open(String writer) {
      return this;
    }

    @Override
    public long lastEpoch() {
      return 0;
    }

    @Override
    public void deliver(Delivery<String> delivery) {
      calls.add("deliver");
    }
  }

  /** So that a busy machine causes no takeover. */
  private static Job withLongLease(Job job) {
    return job.withCheckpoint().with("--leaseMillis=600000");
  }

  private PCollection<String> count(Pipeline pipeline, String name) {
    return pipeline
        .apply(feed.read())
        .apply(WithKeys.<String, String>of(key -> key).withKeyType(strings()))
        .apply(name, ParDo.of(new RecoveryTest.CountFn()));
  }
}
