package dev.strobe.execution.operator;

import java.io.Serializable;

/** What one task's operator has done with a dead letter that was fed back. */
public sealed interface Feeding extends Serializable {
  /** It has entered the step. If it fails again, the step makes a new letter. */
  record Taken() implements Feeding {}

  /** It cannot enter the step. The reason is a sentence for users, without their data. */
  record Kept(String reason) implements Feeding {}

  /** It cannot enter the step yet, and stays marked. The reason is as for {@link Kept}. */
  record Postponed(String reason) implements Feeding {}

  /** Another task answers for it. */
  record Elsewhere() implements Feeding {}
}
