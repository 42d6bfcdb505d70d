package dev.strobe.flink.source;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.Step;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.operators.source.BoundedRead;
import dev.strobe.operators.source.ImpulseRead;
import dev.strobe.operators.source.SourceMismatch;
import dev.strobe.operators.source.UnboundedSpec;
import dev.strobe.operators.splittable.SplittableSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Gives each source and each splittable DoFn the position that it had on Flink. */
public final class SourceMapper implements StateMapper {
  @Override
  public void map(ImportPlan plan) throws IOException {
    ReadMapper reads = new ReadMapper(plan);
    List<Step> impulses = new ArrayList<>();
    List<Step> unknownReads = new ArrayList<>();
    for (Step step : plan.job().plan().steps()) {
      OperatorFactory factory = step.factory();
      try {
        if (factory instanceof UnboundedSpec spec) {
          reads.map(step, spec);
          if (spec.withIds()) {
            SeenIdMapper.map(plan, step);
          }
        } else if (factory instanceof BoundedRead.Spec spec && !reads.map(step, spec)) {
          unknownReads.add(step);
        } else if (factory instanceof SplittableSpec<?> spec) {
          new RestrictionMapper(plan).map(step, spec);
        } else if (factory instanceof ImpulseRead.Spec spec && spec.impulses() > 0) {
          impulses.add(step);
        }
      } catch (SourceMismatch e) {
        plan.refuse(step, Mends.ofChange(step, String.valueOf(e.getMessage()), e.setting()));
      } catch (IOException e) {
        plan.refuse(
            step,
            "its saved splits cannot be read (%s). Use the version of the source that wrote them, or %s."
                .formatted(e.getMessage(), Mends.startAnew(step)));
      }
    }
    new OneTimeSources(plan).map(impulses, unknownReads);
  }
}
