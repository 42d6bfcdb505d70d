package dev.strobe.flink.sideinput;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.operators.source.UnboundedSpec;
import dev.strobe.operators.splittable.SplittableSpec;
import dev.strobe.operators.view.ViewPublisher;
import dev.strobe.runner.monitor.TransformGraph;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.ArrayList;
import java.util.List;

/** Refuses a view that would stay empty, since it is new and Flink has already read its input. */
public final class NewViews implements StateMapper {
  @Override
  public void map(ImportPlan plan) {
    TransformGraph graph = TransformGraph.of(plan.job().plan(), plan.pipeline());
    for (Step step : plan.job().plan().steps()) {
      if (step.factory() instanceof ViewPublisher.Factory && !isMoved(plan, step)) {
        List<Step> upstream = upstreamOf(step, graph);
        List<Step> sources =
            upstream.stream().filter(each -> graph.part(each.name()).inputs().isEmpty()).toList();
        // Each view has a DoFn of its own, and a savepoint lists even those without state.
        boolean isNew =
            upstream.stream()
                .filter(each -> InFlightSteps.doFnOf(each).isPresent())
                .limit(1)
                .anyMatch(each -> plan.operatorOf(each).isEmpty());
        if (isNew
            && upstream.stream().noneMatch(NewViews::isUnbounded)
            && sources.stream().anyMatch(source -> isMoved(plan, source))) {
          plan.refuse(
              step,
              "it is new, and would be empty, since the job has read its input on Flink. Give it a source of its own, or its old name with --transformNameMapping.");
        }
      }
    }
  }

  private static boolean isUnbounded(Step step) {
    return step.factory() instanceof UnboundedSpec
        || (step.factory() instanceof SplittableSpec<?> spec
            && spec.runs() == SplittableSpec.Runs.UNBOUNDED);
  }

  private static boolean isMoved(ImportPlan plan, Step step) {
    return plan.moves().stream().anyMatch(move -> move.to().name().equals(step.name()));
  }

  /** Nearest first. */
  private static List<Step> upstreamOf(Step step, TransformGraph graph) {
    List<String> names = new ArrayList<>(List.of(step.name()));
    for (int i = 0; i < names.size(); i++) {
      graph.part(names.get(i)).inputs().stream()
          .filter(name -> !names.contains(name))
          .forEach(names::add);
    }
    return names.stream().map(name -> graph.part(name).step()).toList();
  }
}
