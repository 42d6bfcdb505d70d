package dev.strobe.flink.files;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.plan.ImportPlan;
import java.util.Optional;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.io.FileBasedSink;
import org.apache.beam.sdk.util.SerializableUtils;

/** One {@code WriteFiles} of the new job, whose parts are found by their names within it. */
record FileWrite<T, D>(ImportPlan plan, String name, FileBasedSink<T, D, ?> sink) {
  static final String SHARDED = "/WriteShardedBundlesToTempFiles";
  static final String SHARDS = SHARDED + "/GroupIntoShards";

  @SuppressWarnings("unchecked") // Its records and destinations are only passed on.
  static FileWrite<Object, Object> of(
      ImportPlan plan, String name, RunnerApi.WriteFilesPayload payload) {
    Object sink =
        SerializableUtils.deserializeFromByteArray(
            payload.getSink().getPayload().toByteArray(), name);
    return new FileWrite<>(plan, name, (FileBasedSink<Object, Object, ?>) sink);
  }

  Optional<SavedOperator> operator(String part) {
    return plan.operator(name + part);
  }

  /** The step that gives temporary files their final names. */
  Step finalizing() {
    return step("/FinalizeTempFileBundles/Finalize").orElseThrow();
  }

  /** The step that does the part's work, and is not one of its gates or exchanges. */
  Optional<Step> step(String part) {
    return plan.job().plan().steps().stream()
        .filter(
            step ->
                step.path().isPartOf(name + part)
                    && step.name().equals(ImportPlan.transformOf(step)))
        .findAny();
  }
}
