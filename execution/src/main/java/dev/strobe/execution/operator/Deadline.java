package dev.strobe.execution.operator;

import java.io.Serializable;

/** The last watermark at which a step downstream still takes an element of some timestamp. */
public record Deadline(String step, long watermark) implements Serializable {
  public static final Deadline NONE = new Deadline("", Timestamps.NEVER);

  /** Tells a user why a dead letter that has missed this deadline is kept. */
  public String explain() {
    return "Its window has expired in \"%s\", which would drop it as late.".formatted(step);
  }
}
