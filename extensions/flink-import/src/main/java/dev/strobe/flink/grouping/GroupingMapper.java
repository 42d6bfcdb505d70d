package dev.strobe.flink.grouping;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.operators.grouping.BatchGrouping;
import dev.strobe.operators.grouping.GroupingWriter;
import dev.strobe.operators.grouping.WindowState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.values.WindowingStrategy.AccumulationMode;

/** Moves each GroupByKey and Combine of the pipeline that no earlier mapper has moved. */
public final class GroupingMapper implements StateMapper {
  @Override
  public void map(ImportPlan plan) {
    RunnerApi.Components components = plan.pipeline().getComponents();
    Map<String, Step> steps = new HashMap<>();
    for (Step step : plan.job().plan().steps()) {
      if (step.factory() instanceof BatchGrouping.Factory<?, ?> batch) {
        steps.put(batch.spec().transform(), step);
      }
      GroupingWriter.specOf(step.factory()).ifPresent(spec -> steps.put(spec.transform(), step));
    }

    for (RunnerApi.PTransform transform : components.getTransformsMap().values()) {
      String urn = transform.getSpec().getUrn();
      if (!urn.equals(PTransformTranslation.GROUP_BY_KEY_TRANSFORM_URN)
          && !urn.equals(PTransformTranslation.COMBINE_PER_KEY_TRANSFORM_URN)) {
        continue;
      }
      SavedOperator from = plan.operator(transform.getUniqueName()).orElse(null);
      Step to = steps.get(transform.getUniqueName());
      if (from == null || (to != null && SideInputCombines.isGrouping(to))) {
        continue;
      }
      RunnerApi.WindowingStrategy windowing = inputWindowingOf(transform, components);
      if (to != null) {
        move(plan, from, to, modeOf(windowing));
      } else if (windowing.getTrigger().hasAlways()) {
        ignoreRedistribute(plan, from);
      }
    }
    SideInputCombines.map(plan);
  }

  private static void move(ImportPlan plan, SavedOperator from, Step to, AccumulationMode mode) {
    if (from.keyGroups().isEmpty() || isMoved(plan, from)) {
      return;
    }
    if (to.factory() instanceof BatchGrouping.Factory) {
      plan.refuse(to, "a batch job cannot take over open windows. Add --streaming, as on Flink");
    } else {
      GroupingConverter.addMove(plan, from, to, mode, SavedBuffers.of(plan, from, to));
    }
  }

  private static boolean isMoved(ImportPlan plan, SavedOperator operator) {
    return plan.moves().stream()
        .anyMatch(
            move ->
                move.from().id().equals(operator.id())
                    && move.states().contains(WindowState.BUFFER));
  }

  /**
   * On Flink, a Redistribute is a GroupByKey that fires for each element. So it has no values, and
   * the panes that it counts are replaced by the elements' own.
   */
  private static void ignoreRedistribute(ImportPlan plan, SavedOperator from) {
    Set<String> states = new HashSet<>(SavedWindows.STATES);
    states.remove(WindowState.BUFFER);
    plan.ignore(from, states);
  }

  private static RunnerApi.WindowingStrategy inputWindowingOf(
      RunnerApi.PTransform transform, RunnerApi.Components components) {
    String input = transform.getInputsMap().values().iterator().next();
    return components.getWindowingStrategiesOrThrow(
        components.getPcollectionsOrThrow(input).getWindowingStrategyId());
  }

  private static AccumulationMode modeOf(RunnerApi.WindowingStrategy windowing) {
    return windowing.getAccumulationMode() == RunnerApi.AccumulationMode.Enum.ACCUMULATING
        ? AccumulationMode.ACCUMULATING_FIRED_PANES
        : AccumulationMode.DISCARDING_FIRED_PANES;
  }
}
