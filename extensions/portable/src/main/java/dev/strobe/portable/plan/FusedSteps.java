package dev.strobe.portable.plan;

import dev.strobe.runner.upgrade.DryRun;
import dev.strobe.translation.primitives.Primitive;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.beam.model.pipeline.v1.RunnerApi;

/** A chain of steps that one worker runs on each element, without a return to Strobe. */
record FusedSteps(List<Primitive> steps) {
  /** Puts each step that a worker runs in exactly one stage. Stages are ordered by first step. */
  static List<FusedSteps> of(List<Primitive> all, PipelineComponents components) {
    List<FusedSteps> stages = new ArrayList<>();
    Map<String, FusedSteps> producers = new HashMap<>();
    for (Primitive step : all) {
      if (PrimitiveSteps.isForeign(step)) {
        FusedSteps stage = producers.get(PrimitiveSteps.mainInputOf(step));
        if (stage == null
            || DryRun.keepsStepsApart()
            || mustComeFirst(step)
            || !environmentOf(stage.root(), components).equals(environmentOf(step, components))) {
          stage = new FusedSteps(new ArrayList<>());
          stages.add(stage);
        }
        stage.steps.add(step);
        for (String output : step.transform().getOutputsMap().values()) {
          producers.put(output, stage);
        }
      }
    }
    return stages;
  }

  /** Whether Strobe has to route, hold back or keep the step's input. */
  private static boolean mustComeFirst(Primitive step) {
    RunnerApi.ParDoPayload doFn = PrimitiveSteps.doFnOf(step);
    return PrimitiveSteps.isStateful(doFn)
        || doFn.getSideInputsCount() > 0
        || doFn.getRequiresStableInput()
        || PrimitiveSteps.processesRestrictions(step);
  }

  private static RunnerApi.Environment environmentOf(
      Primitive step, PipelineComponents components) {
    return components.environment(PrimitiveSteps.environmentOf(step));
  }

  Primitive root() {
    return steps.get(0);
  }

  /** Lists the collections that steps outside this stage read. */
  List<String> outputsFor(List<Primitive> all) {
    Set<String> readOutside =
        all.stream()
            .filter(step -> !steps.contains(step))
            .flatMap(step -> step.transform().getInputsMap().values().stream())
            .collect(Collectors.toSet());
    return steps.stream()
        .flatMap(step -> new TreeMap<>(step.transform().getOutputsMap()).values().stream())
        .filter(readOutside::contains)
        .toList();
  }
}
