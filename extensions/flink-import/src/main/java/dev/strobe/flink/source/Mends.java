package dev.strobe.flink.source;

import dev.strobe.execution.plan.Step;
import java.util.Optional;

/** Words the refusals that concern a source's position. */
final class Mends {
  private Mends() {}

  /** The setting, if there is one, is what the user may accept a change of. */
  static String ofChange(Step step, String change, Optional<String> setting) {
    return "%s. Undo that, or %s.%s"
        .formatted(
            change,
            startAnew(step),
            setting
                .map(
                    name ->
                        " To go on from the saved position, pass --acceptChange='%s:%s'."
                            .formatted(step.path().label(), name))
                .orElse(""));
  }

  static String startAnew(Step step) {
    return "start it anew with --transformNameMapping='{\"%s\":\"\"}'"
        .formatted(step.path().label());
  }
}
