package dev.strobe.runner.replay;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.Windowing;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.pardo.ParDoOperator;
import dev.strobe.operators.pardo.StatefulParDoOperator;
import dev.strobe.operators.secrets.ElementMasks;
import dev.strobe.operators.view.SideInputGate;
import dev.strobe.operators.view.ViewSpec;
import dev.strobe.runner.upgrade.PlannedJob;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * A step of a planned job that calls a Java DoFn, and so can make one call again.
 *
 * @param layout null unless the DoFn has state or timers
 */
public record DoFnStep(
    StepName name,
    DoFnSpec<?> spec,
    List<ViewSpec> views,
    @Nullable Layout layout,
    ElementMasks masks,
    PipelineOptions options) {

  /**
   * Finds a step by its name, or by that of a transform which has no other DoFn.
   *
   * @throws IllegalArgumentException if there is no such step, or its calls cannot be replayed
   */
  public static DoFnStep find(PlannedJob job, String name) {
    List<Step> named = stepsNamed(job, name);
    List<Step> callers = named.stream().filter(step -> specOf(step) != null).toList();
    if (named.isEmpty()) {
      throw new IllegalArgumentException(
          "The job has no transform \"%s\". Give the job the arguments that it ran with, or name the transform as it is now, from %s."
              .formatted(BeamNames.shortened(name), labelsOf(job.job().plan().steps())));
    } else if (callers.isEmpty()) {
      throw new IllegalArgumentException(
          "\"%s\" cannot be replayed, since it %s. Only a Java DoFn that is not splittable can be."
              .formatted(BeamNames.shortened(name), whatItDoes(named.get(named.size() - 1))));
    } else if (callers.size() > 1) {
      throw new IllegalArgumentException(
          "\"%s\" has several DoFns. Name one of %s.".formatted(name, labelsOf(callers)));
    }
    Step step = callers.get(0);
    String layout = step.stateLayout();
    return new DoFnStep(
        step.path(),
        requireNonNull(specOf(step)),
        viewsOf(step, job),
        layout == null ? null : Layout.parse(layout),
        ElementMasks.of(step.lineage()),
        job.options());
  }

  public Encoding elements() {
    return Encodings.of(spec.input().coder());
  }

  public Encoding windows() {
    return Windowing.ofElements(spec.input()).windows();
  }

  /** Returns the layout, for a call that has a key. */
  public Layout state() {
    if (layout == null) {
      throw new IllegalArgumentException("\"%s\" has no state or timers.".formatted(name.label()));
    }
    return layout;
  }

  /** The name that stays when the DoFn's class is renamed. */
  public static String nameOf(ViewSpec view) {
    return BeamNames.shortened(view.publisher());
  }

  private static List<Step> stepsNamed(PlannedJob job, String name) {
    String label = BeamNames.shortened(name);
    Stream<Predicate<Step>> bestFirst =
        Stream.of(
            step -> step.name().equals(name),
            step -> step.path().label().equals(label),
            step -> step.path().isPartOf(name));
    return bestFirst
        .map(test -> job.job().plan().steps().stream().filter(test).toList())
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  private static @Nullable DoFnSpec<?> specOf(Step step) {
    if (step.factory() instanceof ParDoOperator.Factory<?> plain) {
      return plain.spec();
    }
    return step.factory() instanceof StatefulParDoOperator.Factory<?, ?> stateful
        ? stateful.spec()
        : null;
  }

  private static List<ViewSpec> viewsOf(Step reader, PlannedJob job) {
    for (Step step : job.job().plan().steps()) {
      if (step.factory() instanceof SideInputGate.Factory<?> gate
          && step.path().isRoleOf(reader.path())) {
        return gate.views();
      }
    }
    return List.of();
  }

  private static String whatItDoes(Step step) {
    String description = step.factory().describe();
    return description.isEmpty() ? "calls no DoFn" : description;
  }

  private static List<String> labelsOf(List<Step> steps) {
    return steps.stream()
        .filter(step -> specOf(step) != null)
        .map(step -> step.path().label())
        .toList();
  }
}
