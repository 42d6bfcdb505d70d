package dev.strobe.console.view;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.operator.Hold;
import dev.strobe.execution.operator.Timestamps;
import dev.strobe.execution.task.StepProgress;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.runner.monitor.TransformGraph;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The chain of steps from a given step to the step that holds its watermark back. */
public record WatermarkChain(String state, List<Link> chain) {
  /** One step of the chain, as seen in its task that is furthest behind. */
  public record Link(
      String step,
      String label,
      @Nullable Integer task,
      String watermark,
      @Nullable Long lagMillis,
      @Nullable Long backlogBytes,
      String reason) {}

  static WatermarkChain from(
      String name,
      Function<Hold, String> holds,
      TransformGraph transformGraph,
      JobStatus status,
      Secrets secrets) {
    List<Link> chain = new ArrayList<>();
    Optional<String> next = Optional.of(stepNamed(name, status));
    while (next.isPresent()) {
      String step = next.get();
      TransformGraph.Part part = transformGraph.part(step);
      String label = part.step().path().label();
      JobStatus.TaskStep task = furthestBehind(step, status).orElse(null);
      if (task == null) {
        String reason = "It has not started, or has not answered yet.";
        chain.add(new Link(step, label, null, "an unknown time", null, null, reason));
        break;
      }
      StepProgress progress = task.step().progress();
      Hold hold = task.step().hold();
      next =
          hold == null
              ? earliest(part.inputs(), status)
              : earliest(awaited(part.sideInputs(), hold), status)
                  .filter(view -> watermarkOf(view, status) < END_OF_TIME);
      if (progress.outputWatermark() >= END_OF_TIME
          || (!task.task().answered()
              && next.filter(input -> watermarkOf(input, status) > progress.inputWatermark())
                  .isPresent())) {
        next = Optional.empty();
      }
      String watermark = Timestamps.describe(progress.outputWatermark());
      String reason = secrets.hideIn(reasonOf(task, holds, next));
      long backlog = task.step().gauges().backlogBytes();
      chain.add(
          new Link(
              step,
              label,
              task.task().id().partition(),
              watermark,
              lagOf(step, status),
              backlog == Gauges.UNKNOWN ? null : backlog,
              reason));
    }
    return new WatermarkChain(status.job().state(), chain);
  }

  private static @Nullable Long lagOf(String step, JobStatus status) {
    return status.steps().stream()
        .filter(each -> each.name().equals(step))
        .findFirst()
        .map(each -> each.figures().watermarkLagMillis())
        .orElse(null);
  }

  /** A view that is ready may have the earlier watermark, so the one that the hold names wins. */
  private static List<String> awaited(List<String> views, Hold hold) {
    return hold.awaitedStep() == null ? views : List.of(hold.awaitedStep());
  }

  private static String reasonOf(
      JobStatus.TaskStep task, Function<Hold, String> holds, Optional<String> next) {
    if (task.step().progress().outputWatermark() >= END_OF_TIME) {
      return "It has finished.";
    }
    Hold hold = task.step().hold();
    String reason =
        hold != null
            ? "It is held by " + BeamNames.shortened(holds.apply(hold)) + "."
            : next.map(input -> "It waits for \"" + BeamNames.shortened(input) + "\".")
                .orElse("It has not caught up with its input.");
    if (task.task().answered()) {
      return reason;
    }
    String code = task.task().codeLocation();
    return reason
        + (code == null
            ? " Its task waits for a later stage, or for storage."
            : " Its task is in " + code + ".");
  }

  private static String stepNamed(String name, JobStatus status) {
    List<String> steps =
        status.steps().stream()
            .filter(step -> List.of(step.name(), step.label(), step.transform()).contains(name))
            .map(JobStatus.Step::name)
            .collect(Collectors.toCollection(ArrayList::new));
    // In a tie the last step wins, since the transform passes its watermark on.
    Collections.reverse(steps);
    return status.steps().stream()
        .filter(step -> step.label().equals(name))
        .map(JobStatus.Step::name)
        .findFirst()
        .or(() -> earliest(steps, status))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The job has no step \"%s\". Its transforms are %s."
                        .formatted(
                            name,
                            status.job().transforms().stream()
                                .map(JobStatus.Transform::name)
                                .toList())));
  }

  private static Optional<String> earliest(List<String> steps, JobStatus status) {
    return steps.stream().min(Comparator.comparingLong(step -> watermarkOf(step, status)));
  }

  private static long watermarkOf(String step, JobStatus status) {
    return furthestBehind(step, status)
        .map(task -> task.step().progress().outputWatermark())
        .orElse(START_OF_TIME);
  }

  /** In a tie, prefers a task that does not answer or that holds the watermark itself. */
  private static Optional<JobStatus.TaskStep> furthestBehind(String step, JobStatus status) {
    return status.tasks().getOrDefault(step, List.of()).stream()
        .min(
            Comparator.comparingLong(
                    (JobStatus.TaskStep task) -> task.step().progress().outputWatermark())
                .thenComparing(task -> task.task().answered())
                .thenComparing(task -> task.step().hold() == null));
  }
}
