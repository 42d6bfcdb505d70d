package dev.strobe.translation.primitives;

import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.pardo.InFlightOutput;
import dev.strobe.state.Commit;
import dev.strobe.translation.graph.DoFns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Adds a step after an output of a DoFn for which a commit has {@link InFlightOutput}. The step has
 * ordinary state, so crashes, rescaling and upgrades treat it like any other. A plan has it only if
 * the commit that it starts from needs it.
 */
public final class InFlightSteps {
  private static final String ROLE = "in flight: ";

  private InFlightSteps() {}

  /** The DoFn that the step calls, if it calls one in this JVM. */
  public static Optional<DoFnSpec<?>> doFnOf(Step step) {
    return DoFns.calledBy(step.factory());
  }

  /** The step that holds this output of a DoFn, before it is placed in a stage. */
  public static Step after(Step parDo, int port) {
    return stepAfter(parDo, port, List.of());
  }

  /** Whether a step of this name may be one of these. */
  public static boolean includes(StepName name) {
    return name.segments().stream()
        .anyMatch(each -> each.kind() == StepName.Kind.ROLE && each.text().startsWith(ROLE));
  }

  /** The plan with every step that could take over in-flight output. */
  public static Plan addAll(Plan plan) {
    return add(plan, name -> true);
  }

  /** The plan with the steps that have elements in the commit. */
  public static Plan addFor(Plan plan, Optional<Commit> commit) {
    return commit
        .map(
            found ->
                add(plan, name -> found.storesNamed(name).stream().anyMatch(s -> !s.isEmpty())))
        .orElse(plan);
  }

  /** The plan with the steps of the wanted names. */
  public static Plan add(Plan plan, Predicate<String> wanted) {
    List<Stage> stages = new ArrayList<>();
    List<List<Integer>> indexes = new ArrayList<>();
    for (Stage stage : plan.stages()) {
      List<Integer> newIndexes = new ArrayList<>();
      stages.add(add(stage, wanted, newIndexes));
      indexes.add(newIndexes);
    }
    UnaryOperator<Edge.End> moved =
        end -> new Edge.End(end.stage(), indexes.get(end.stage()).get(end.step()));
    List<Edge> edges = new ArrayList<>();
    for (Edge edge : plan.edges()) {
      edges.add(
          new Edge(edge.kind(), moved.apply(edge.from()), moved.apply(edge.to()), edge.port()));
    }
    return new Plan(plan.kind(), stages, edges, plan.renames(), plan.poison(), plan.scale());
  }

  /** Collects the new index of each of the stage's steps. */
  private static Stage add(Stage stage, Predicate<String> wanted, List<Integer> indexes) {
    List<Step> steps = new ArrayList<>();
    Map<Step.Input, Step.Input> diverted = new HashMap<>();
    for (Step step : stage.steps()) {
      List<Step.Input> inputs = new ArrayList<>();
      for (Step.Input input : step.inputs()) {
        Step.Input moved = new Step.Input(indexes.get(input.step()), input.port());
        inputs.add(diverted.getOrDefault(moved, moved));
      }
      int index = steps.size();
      indexes.add(index);
      steps.add(
          new Step(
              step.name(),
              step.path(),
              step.factory(),
              step.stateLayout(),
              step.keyed(),
              List.copyOf(inputs),
              step.fanOut(),
              step.lineage()));
      int ports = doFnOf(step).map(spec -> spec.outputs().size()).orElse(0);
      for (int port = 0; port < ports; port++) {
        if (wanted.test(nameAfter(step, port).toString())) {
          Step.Input output = new Step.Input(index, port);
          diverted.put(output, new Step.Input(steps.size(), 0));
          steps.add(stepAfter(step, port, List.of(output)));
        }
      }
    }
    return new Stage(
        List.copyOf(steps), stage.splitter(), stage.tasks(), stage.samplers(), stage.probes());
  }

  private static Step stepAfter(Step parDo, int port, List<Step.Input> inputs) {
    DoFnSpec<?> spec = doFnOf(parDo).orElseThrow();
    ElementType<?> type = spec.input().withCoder(spec.outputs().get(port).coder());
    StepName name = nameAfter(parDo, port);
    String layout = Layouts.ofWaiting(type, false).toJson();
    return new Step(
        name.toString(), name, new InFlightOutput.Factory<>(type), layout, false, inputs, null);
  }

  /** A tag that Beam has generated holds a '#', and may differ in the next process. */
  private static StepName nameAfter(Step parDo, int port) {
    String tag = doFnOf(parDo).orElseThrow().outputs().get(port).tag();
    return parDo.path().withRole(ROLE + (tag.contains("#") ? "out" + port : tag));
  }
}
