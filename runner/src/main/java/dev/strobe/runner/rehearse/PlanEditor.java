package dev.strobe.runner.rehearse;

import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.PoisonPolicy;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.element.Element;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Changes a plan's steps for one run of a rehearsal. No step of the result finalizes anything. */
final class PlanEditor {
  private record Port(String step, int index) {}

  private final Plan plan;
  private final Map<String, OperatorFactory> replaced = new HashMap<>();
  private final Map<String, OperatorFactory> standIns = new HashMap<>();
  private final Map<Port, OperatorFactory> followers = new HashMap<>();
  private final Map<Port, List<Receiver<Element<Object>>>> taps = new HashMap<>();
  private final List<Stage> added = new ArrayList<>();

  PlanEditor(Plan plan) {
    this.plan = plan;
  }

  /** The step keeps its state and its splits. */
  void replace(String step, OperatorFactory factory) {
    replaced.put(step, factory);
  }

  /** The step loses its state and its splits. */
  void standIn(String step, OperatorFactory factory) {
    standIns.put(step, factory);
  }

  void switchOff(String step) {
    standIn(step, context -> new Inert());
  }

  /** Adds a step that takes the port's elements and watermark. */
  void follow(String step, int port, OperatorFactory follower) {
    followers.put(new Port(step, port), follower);
  }

  /** Shows the port's elements to the tap, before any consumer can change them. */
  void tap(String step, int port, Receiver<Element<Object>> tap) {
    taps.computeIfAbsent(new Port(step, port), unused -> new ArrayList<>()).add(tap);
  }

  void addSource(String role, OperatorFactory factory) {
    Step step = stepOf(BeamNames.ofTransform("Rehearsal").withRole(role), factory, List.of());
    added.add(new Stage(List.of(step), new Inert.OneTask(), Stage.PARALLELISM, Map.of()));
  }

  Plan build(Plan.Kind kind, PoisonPolicy poison) {
    List<Stage> stages = new ArrayList<>();
    plan.stages().forEach(stage -> stages.add(edit(stage)));
    stages.addAll(added);
    return new Plan(kind, stages, plan.edges()).withRenames(plan.renames()).with(poison);
  }

  private Stage edit(Stage stage) {
    List<Step> steps = new ArrayList<>(stage.steps().stream().map(this::edit).toList());
    for (int i = 0; i < stage.steps().size(); i++) {
      Step step = stage.steps().get(i);
      for (Map.Entry<Port, OperatorFactory> follower : followers.entrySet()) {
        Port port = follower.getKey();
        if (port.step().equals(step.name())) {
          StepName name = step.path().withRole("record " + port.index());
          steps.add(stepOf(name, follower.getValue(), List.of(new Step.Input(i, port.index()))));
        }
      }
    }
    Splitter splitter = stage.splitter();
    if (splitter != null && standIns.containsKey(stage.name())) {
      splitter = new Inert.OneTask();
    }
    return new Stage(steps, splitter, stage.tasks(), Map.of());
  }

  private Step edit(Step step) {
    String name = step.name();
    OperatorFactory factory =
        standIns.getOrDefault(name, replaced.getOrDefault(name, step.factory()));
    return new Step(
        name,
        step.path(),
        context -> factory.create(rehearsing(context)),
        standIns.containsKey(name) ? null : step.stateLayout(),
        step.keyed(),
        step.inputs(),
        step.fanOut(),
        step.lineage());
  }

  private static Step stepOf(StepName name, OperatorFactory factory, List<Step.Input> inputs) {
    return new Step(name.toString(), name, factory, null, false, inputs, null);
  }

  private OperatorContext rehearsing(OperatorContext context) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          try {
            return switch (method.getName()) {
              case "finalizes" -> false;
              case "output" -> outputOf(context, (Integer) arguments[0]);
              default -> method.invoke(context, arguments);
            };
          } catch (InvocationTargetException e) {
            throw e.getTargetException();
          }
        };
    return (OperatorContext)
        Proxy.newProxyInstance(
            OperatorContext.class.getClassLoader(),
            new Class<?>[] {OperatorContext.class},
            handler);
  }

  private Receiver<Element<Object>> outputOf(OperatorContext context, int port) {
    Receiver<Element<Object>> consumers = context.output(port);
    List<Receiver<Element<Object>>> watchers = taps.get(new Port(context.name(), port));
    if (watchers == null) {
      return consumers;
    }
    return element -> {
      watchers.forEach(tap -> tap.accept(element));
      consumers.accept(element);
    };
  }
}
