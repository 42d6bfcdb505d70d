package dev.strobe.validation.contract;

import static org.apache.beam.sdk.values.TypeDescriptors.strings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.runner.StrobeResult;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.Stops;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.SharedCounter;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult.State;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.PCollection;

/** Rescales of a Beam pipeline. {@code RescaleTest} has what may happen during one. */
@StrobeOnly("scaling in place")
class ScaleMatrix {
  private static final int KEYS = 20;

  private final TestInput<String> feed = TestInput.ofStrings();
  private final Recording<String> output = new Recording<>();
  private final List<String> expected = new ArrayList<>();

  @InBothModes
  void stateAndMetricsCarryOverAndNothingRepeats(Job job) {
    job.withCheckpoint()
        .with("--parallelism=2", "--maxRestarts=0")
        .start(pipeline -> output.collect(count(pipeline)));
    feedEachKey();
    var unused = result(job).scale(5, null);
    feedEachKey();
    unused = result(job).scale(1, ExecutionMode.MICRO_BATCH);
    feedEachKey();
    unused = result(job).scale(3, ExecutionMode.REAL_TIME);
    feed.finish();

    job.awaitDone();
    assertThat(output.items()).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(job.metricsIn("recovery").getCounters())
        .singleElement()
        .satisfies(
            counted ->
                assertThat(counted.getCommitted())
                    .isEqualTo(counted.getAttempted())
                    .isEqualTo(3 * KEYS));
    assertThat(tasksIn(job)).isEqualTo(3);
  }

  @InBothModes
  void deadLettersCarryOver(Job job) {
    job.withCheckpoint()
        .with("--parallelism=2", "--maxDeadLetters=5")
        .start(
            pipeline ->
                output.collect(
                    count(pipeline).apply(Filter.by(text -> Integer.parseInt(text) != 0))));
    feed.add("first");
    job.awaitCommitted(feedEachKey());
    job.await(() -> assertThat(Letters.of(job)).hasSize(1));

    var unused = result(job).scale(3, null);

    feed.add("second");
    job.awaitCommitted(feedEachKey());
    job.await(
        () ->
            assertThat(Letters.of(job))
                .extracting(Letters.Letter::element)
                .containsExactlyInAnyOrder("first1", "second1"));
  }

  @InBothModes
  void aScaleThatCannotStartIsUndone(Job job) {
    SharedCounter connections = new SharedCounter();
    job.withCheckpoint()
        .with("--parallelism=2", "--maxRestarts=0")
        .start(
            pipeline -> output.collect(count(pipeline).apply(ParDo.of(new Connect(connections)))));
    job.awaitCommitted(feedEachKey());

    assertThatIllegalStateException()
        .isThrownBy(() -> result(job).scale(8, null))
        .withMessageContainingAll(
            "could not start with parallelism 8", "keeps parallelism 2", "Too many connections");

    feedEachKey().finish();
    job.awaitDone();
    assertThat(output.items()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @InBothModes
  void aStandbyTakesOverAtTheNewScale(Job job) {
    job.withCheckpoint()
        .with("--parallelism=2", "--standby", "--leaseMillis=600000")
        .start(pipeline -> output.collect(count(pipeline)));
    StrobeResult owner = result(job);
    job.awaitCommitted(feedEachKey());
    job.resume();
    assertThatIllegalStateException()
        .isThrownBy(() -> result(job).scale(3, null))
        .withMessageContaining("is a standby");

    var unused = owner.scale(3, null);
    assertThat(job.checkpoint().resolve("claims").toFile().list())
        .filteredOn(name -> name.endsWith(".claim"))
        .hasSize(1);
    owner.cancel();
    try (CheckpointReader reader = CheckpointReader.open(job.checkpoint().toString())) {
      assertThat(Stops.lift(reader)).isTrue();
    }

    feedEachKey().finish();
    assertThat(job.result().waitUntilFinish()).isEqualTo(State.DONE);
    assertThat(output.items()).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(tasksIn(job)).isEqualTo(3);
  }

  private TestInput<String> feedEachKey() {
    int round = expected.size() / KEYS + 1;
    IntStream.range(1, KEYS + 1)
        .forEach(
            key -> {
              feed.add("" + key);
              expected.add("" + key + round);
            });
    return feed;
  }

  private static StrobeResult result(Job job) {
    return (StrobeResult) job.result();
  }

  private static long tasksIn(Job job) {
    try (CheckpointReader reader = CheckpointReader.open(job.checkpoint().toString())) {
      return reader.find(null).commit().stores().stream()
          .filter(store -> store.name().startsWith("Count"))
          .count();
    }
  }

  private PCollection<String> count(Pipeline pipeline) {
    return pipeline
        .apply(feed.read())
        .apply(WithKeys.<String, String>of(key -> key).withKeyType(strings()))
        .apply("Count", ParDo.of(new RecoveryTest.CountFn()));
  }

  static final class Connect extends DoFn<String, String> {
    private final SharedCounter connections;

    Connect(SharedCounter connections) {
      this.connections = connections;
    }

    @Setup
    public void connect() {
      // The first two are those of the old tasks.
      if (connections.increment() == 3) {
        throw new IllegalStateException("Too many connections");
      }
    }

    @ProcessElement
    public void process(@Element String text, OutputReceiver<String> out) {
      out.output(text);
    }
  }
}
