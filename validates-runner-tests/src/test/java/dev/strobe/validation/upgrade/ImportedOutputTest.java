package dev.strobe.validation.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.pardo.InFlightOutput;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.operators.stored.WaitingWriter;
import dev.strobe.runner.upgrade.OfflineCommit;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.VersionedStore;
import dev.strobe.translation.Planner;
import dev.strobe.translation.primitives.InFlightSteps;
import dev.strobe.translation.primitives.PlanSettings;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.joda.time.Instant;

/** A standby plans its job before it knows the commit that it will start from. */
@StrobeOnly("standby")
class ImportedOutputTest {
  private final TestInput<String> feed = TestInput.ofStrings();
  private final Recording<String> output = new Recording<>();

  @InBothModes
  void aStandbyThatHasNoStepForImportedOutputLeavesItToTheNextStart(Job job) {
    try (Checkpoint checkpoint =
        CheckpointFactory.openForJob(
            job.checkpoint().toString(),
            CheckpointSettings.defaults(),
            null,
            Duration.ofMinutes(10))) {
      importOutput(checkpoint, "imported");
      job.withCheckpoint()
          .with("--standby", "--transformNameMapping={\"Old\":\"New\"}")
          .start(pipeline -> build(pipeline, "New"));
    }
    feed.add("read").finish();

    assertThatThrownBy(job.result()::waitUntilFinish)
        .hasStackTraceContaining("Start this process again");

    job.resume();
    job.awaitDone();
    assertThat(output.items()).containsExactlyInAnyOrder("imported", "read");
  }

  @SuppressWarnings("unchecked") // The DoFn's output has this type.
  private void importOutput(Checkpoint checkpoint, String element) {
    Pipeline pipeline = Pipeline.create();
    build(pipeline, "Old");
    PlanSettings settings =
        new PlanSettings(true, false, true, true, false, false, false, false, null);
    Step step =
        Planner.plan(Planner.toProto(pipeline), settings).steps().stream()
            .filter(each -> each.name().startsWith("Old"))
            .map(parDo -> InFlightSteps.after(parDo, 0))
            .findFirst()
            .orElseThrow();
    var factory = (InFlightOutput.Factory<String>) step.factory();
    try (OfflineCommit commit = new OfflineCommit(checkpoint, 1)) {
      VersionedStore store =
          commit.open(step.name(), new KeyGroupRange(0, Plan.KEY_GROUPS), List.of());
      WaitingWriter<String> writer =
          new WaitingWriter<>(store, commit.openAccount(), new UniqueIds(1), factory.type(), false);
      writer.addInTurn(0, Element.inGlobalWindow(element, Instant.EPOCH));
      writer.finish();
      commit.finish(store);
      JobRecord.SavedStep saved =
          new JobRecord.SavedStep(step.stateLayout(), step.path(), List.of(), List.of(), Map.of());
      commit.commit(JobRecord.EMPTY.withSteps(Map.of(), Map.of(step.name(), saved)));
    }
  }

  private void build(Pipeline pipeline, String name) {
    output.collect(pipeline.apply("Feed", feed.read()).apply(name, ParDo.of(new PassFn())));
  }

  static final class PassFn extends DoFn<String, String> {
    @ProcessElement
    public void process(@DoFn.Element String element, OutputReceiver<String> out) {
      out.output(element);
    }
  }
}
