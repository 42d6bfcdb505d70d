package dev.strobe.runner.upgrade;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.layout.Layout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The job that is to take over a commit.
 *
 * @param droppable the names given to {@code --dropState}
 * @param accepted the entries of {@code --acceptChange}
 * @param fieldNames the entries of {@code --fieldNameMapping}
 */
public record NewJob(
    Plan plan, List<String> droppable, List<String> accepted, Map<String, String> fieldNames) {
  /** The layouts of the steps that have state, by step name. */
  public Map<String, Layout> layouts() {
    Map<String, Layout> layouts = new LinkedHashMap<>();
    for (Step step : plan.steps()) {
      String json = step.stateLayout();
      if (json != null) {
        layouts.put(step.name(), Layout.parse(json));
      }
    }
    return layouts;
  }

  StepName pathOf(String step) {
    return plan.steps().stream()
        .filter(each -> each.name().equals(step))
        .findAny()
        .orElseThrow()
        .path();
  }

  /** Says why the step, if it is a source, cannot resume from these splits. */
  Optional<String> problemWith(String step, List<byte[]> splits) {
    try {
      for (Stage stage : plan.stages()) {
        Splitter splitter = stage.splitter();
        if (splitter != null && stage.name().equals(step)) {
          splitter.checkReadable(splits);
        }
      }
      return Optional.empty();
    } catch (Exception e) {
      return Optional.of(
          "its stored splits cannot be read (%s). Use the version of the source that wrote them"
              .formatted(requireNonNullElse(e.getCause(), e)));
    }
  }

  public boolean mayDrop(StepName step) {
    return droppable.stream().anyMatch(step::isPartOf);
  }

  public boolean mayDrop(StepName step, String id) {
    return names(droppable, step, ":" + id);
  }

  public boolean accepts(String changeId) {
    // The id is enough, and a name with a comma in it cannot be given.
    return accepted.stream().anyMatch(entry -> entry.endsWith("@" + changeId));
  }

  /** Whether {@code --acceptChange} names this setting, or a setting that contains it. */
  public boolean ignoresSetting(String step, String path) {
    int dot = path.lastIndexOf('.');
    return names(accepted, pathOf(step), ":" + path)
        || (dot > 0 && ignoresSetting(step, path.substring(0, dot)));
  }

  /** Whether an entry has the suffix, after the name of a transform that the step is part of. */
  private static boolean names(List<String> entries, StepName step, String suffix) {
    return entries.stream()
        .anyMatch(
            name ->
                name.endsWith(suffix)
                    && step.isPartOf(name.substring(0, name.length() - suffix.length())));
  }
}
