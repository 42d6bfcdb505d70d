package dev.strobe.validation.upgrade;

import static org.apache.beam.sdk.values.TypeDescriptors.integers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.state.CheckpointReader;
import dev.strobe.state.Commit;
import dev.strobe.validation.support.Fault;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineResult.State;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** The old code resumes after an upgrade whose code has processed nothing. */
@StrobeOnly("upgrades")
class GoingBackTest {
  private static final String RENAME = "--transformNameMapping={\"Old\":\"New\"}";
  private static final String NO_MAPPING = "--transformNameMapping={}";

  private final TestInput<Integer> feed = TestInput.ofIntegers();
  private final Recording<String> output = new Recording<>();

  @InBothModes
  void droppedStateIsBackIfTheNewCodeFailsToStart(Job job) {
    runOldCode(job);
    job.stop();
    job.with("--dropState=Old").start(pipeline -> keyed(pipeline).apply(ParDo.of(new BrokenFn())));
    job.awaitFailure();
    assertThat(latest(job).stores()).noneMatch(store -> store.name().startsWith("Old"));

    job.with("--dropState=Other").start(pipeline -> remember(pipeline, "Old"));

    expect(job, 2, "0 had 1");
  }

  @InBothModes
  void aStandbyWithTheOldCodeTakesTheJobBack(Job job) {
    runOldCode(job.with("--standby", "--leaseMillis=600000"));
    PipelineResult old = job.result();

    job.with("--standby=false", RENAME)
        .start(pipeline -> remember(pipeline, "New").apply(ParDo.of(new BrokenFn())));
    job.awaitFailure();

    feed.add(2).finish();
    assertThat(old.waitUntilFinish()).isEqualTo(State.DONE);
    assertThat(output.items()).containsOnly("0 had null", "0 had 1");
  }

  @InBothModes
  void theUpgradeIsFinalOnceARecordIsCommitted(Job job) {
    runOldCode(job);
    job.stop();
    job.with(RENAME).start(pipeline -> remember(pipeline, "New"));
    expect(job, 2, "0 had 1");
    job.stop();

    assertThat(latest(job).fallback()).isNull();
    assertThatThrownBy(() -> job.with(NO_MAPPING).start(pipeline -> remember(pipeline, "Old")))
        .hasMessageContaining("does not fit this pipeline");
  }

  @InBothModes
  void commitsOfNewCodeThatHasNoInputDoNotCount(Job job) {
    runOldCode(job);
    job.stop();
    // An added step needs no commit of its own, but the old code has no owner for it.
    job.start(
        pipeline ->
            remember(pipeline, "Old")
                .apply(WithKeys.of(0))
                .apply("Added", ParDo.of(new LastValueFn<Integer, String>(StringUtf8Coder.of()))));
    job.await(() -> assertThat(latest(job).fallback()).isNotNull());
    job.stop();

    job.start(pipeline -> remember(pipeline, "Old"));

    expect(job, 2, "0 had 1");
  }

  @InBothModes
  void aResetHoldsAlthoughNoInputHasCome(Job job) {
    runOldCode(job);
    job.stop();
    long epoch = latest(job).epoch();
    job.with("--transformNameMapping={\"Old\":\"\"}").resume();
    job.await(() -> assertThat(latest(job).epoch()).isGreaterThan(epoch + 1));
    job.stop();

    job.with(NO_MAPPING).resume();

    expect(job, 2, "0 had null");
  }

  @InBothModes
  void newCodeThatAddsAStepWithoutRowsDoesNotUndoItsOwnReset(Job job) {
    runOldCode(job);
    job.stop();
    long epoch = latest(job).epoch();
    job.with("--transformNameMapping={\"Old\":\"\"}")
        .start(pipeline -> remember(pipeline, "Old").apply(ParDo.of(new StableFn())));
    job.await(() -> assertThat(latest(job).epoch()).isGreaterThan(epoch + 1));
    job.stop();

    job.with(NO_MAPPING).resume();

    expect(job, 2, "0 had null");
  }

  private void runOldCode(Job job) {
    job.withCheckpoint()
        .with("--retainedCommits=1", "--maxRestarts=0")
        .start(pipeline -> remember(pipeline, "Old"));
    expect(job, 1, "0 had null");
  }

  private void expect(Job job, int input, String line) {
    job.awaitCommitted(feed.add(input));
    assertThat(output.items()).endsWith(line);
  }

  private static Commit latest(Job job) {
    try (CheckpointReader reader = CheckpointReader.open(job.checkpoint().toString())) {
      return reader.find(null).commit();
    }
  }

  private PCollection<KV<Integer, Integer>> keyed(Pipeline pipeline) {
    return pipeline
        .apply("Feed", feed.read())
        .apply(WithKeys.<Integer, Integer>of(number -> 0).withKeyType(integers()));
  }

  private PCollection<String> remember(Pipeline pipeline, String name) {
    PCollection<String> lines =
        keyed(pipeline).apply(name, ParDo.of(new LastValueFn<Integer, Integer>(VarIntCoder.of())));
    output.collect(lines);
    return lines;
  }

  static final class StableFn extends DoFn<String, Void> {
    @RequiresStableInput
    @ProcessElement
    public void process() {}
  }

  static final class BrokenFn extends DoFn<Object, Void> {
    @Setup
    public void setUp() {
      new Fault().fireOnce();
    }

    @ProcessElement
    public void process() {}
  }
}
