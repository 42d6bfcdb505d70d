package dev.strobe.execution.scale;

import dev.strobe.execution.plan.Plan;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The fewest and the most executors that {@code --autoscale} allows. */
public record ExecutorRange(int min, int max) {
  private static final Pattern FORM = Pattern.compile("(\\d{1,4}):(\\d{1,4})");

  public static ExecutorRange parse(String option) {
    Matcher parts = FORM.matcher(option);
    if (parts.matches()) {
      int min = Integer.parseInt(parts.group(1));
      int max = Integer.parseInt(parts.group(2));
      if (min >= 1 && min <= max && max <= Plan.KEY_GROUPS) {
        return new ExecutorRange(min, max);
      }
    }
    throw new IllegalArgumentException(
        "--autoscale=%s is not valid. Give the fewest and the most executors, from 1 to %d, as in --autoscale=2:10."
            .formatted(option, Plan.KEY_GROUPS));
  }

  public int clamp(int executors) {
    return Math.max(min, Math.min(max, executors));
  }
}
