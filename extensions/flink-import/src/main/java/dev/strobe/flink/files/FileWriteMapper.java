package dev.strobe.flink.files;

import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.StateMapper;
import java.io.IOException;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.util.construction.PTransformTranslation;

/**
 * Finds the file writes that Flink's runner has expanded otherwise than Strobe does. Those with a
 * shard count are the same on both, and their state has been moved by now.
 */
public final class FileWriteMapper implements StateMapper {
  @Override
  public void map(ImportPlan plan) throws IOException {
    for (RunnerApi.PTransform transform :
        plan.pipeline().getComponents().getTransformsMap().values()) {
      if (transform.getSpec().getUrn().equals(PTransformTranslation.WRITE_FILES_TRANSFORM_URN)) {
        RunnerApi.WriteFilesPayload payload =
            RunnerApi.WriteFilesPayload.parseFrom(transform.getSpec().getPayload());
        FileWrite<Object, Object> write = FileWrite.of(plan, transform.getUniqueName(), payload);
        TemporaryFiles<Object> temporary = new TemporaryFiles<>(write);
        temporary.refuseThoseOfAnotherFolder();
        if (payload.getRunnerDeterminedSharding()) {
          UnshardedWrite.map(write, temporary);
        } else {
          BalancedShards.map(write);
        }
      }
    }
  }
}
