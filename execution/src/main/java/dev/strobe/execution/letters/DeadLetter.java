package dev.strobe.execution.letters;

import dev.strobe.execution.plan.StepName;
import java.io.Serializable;
import java.util.Comparator;

/**
 * A call that a job has set aside, without its contents. It holds none of the users' data.
 *
 * @param step the step whose call failed, under its present name
 * @param timestamp of its element or its timer's output
 * @param marked whether the job is to feed it back
 * @param note why it was kept when it was last fed back, or else empty
 */
public record DeadLetter(Id id, StepName step, long timestamp, boolean marked, String note)
    implements Serializable {

  public static final Comparator<DeadLetter> OLDEST_FIRST =
      Comparator.comparingLong((DeadLetter letter) -> letter.id.epoch())
          .thenComparingInt(letter -> letter.id.index());

  /** The epoch that made a letter, and its place in that epoch. The text is "41-0". */
  public record Id(long epoch, int index) implements Serializable {
    /** Reads what {@link #toString} wrote. */
    public static Id parse(String text) {
      if (!text.matches("[0-9]{1,18}-[0-9]{1,9}")) {
        throw new IllegalArgumentException(
            "A dead letter's id is two numbers with a hyphen, as in 41-0.");
      }
      int hyphen = text.indexOf('-');
      return new Id(
          Long.parseLong(text.substring(0, hyphen)), Integer.parseInt(text.substring(hyphen + 1)));
    }

    @Override
    public String toString() {
      return epoch + "-" + index;
    }
  }

  /** Returns this letter, marked to be fed back. */
  public DeadLetter markedToFeedBack() {
    return new DeadLetter(id, step, timestamp, true, "");
  }

  public DeadLetter keptBecause(String reason) {
    return new DeadLetter(id, step, timestamp, false, reason);
  }

  public DeadLetter movedTo(StepName other) {
    return new DeadLetter(id, other, timestamp, marked, note);
  }
}
