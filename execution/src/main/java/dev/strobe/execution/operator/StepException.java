package dev.strobe.execution.operator;

import java.io.Serializable;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** An exception from an operator, with the name of its step and, if known, the call that failed. */
public final class StepException extends RuntimeException {
  /**
   * Says that a call is no dead letter only because too few others passed to compare it with.
   *
   * @param followsProgress whether calls of its kind passed in an earlier epoch of the attempt
   */
  public record Undecided(boolean followsProgress) implements Serializable {}

  private static final String UNDECIDED =
      "The record was not set aside: too few other calls passed to tell it from an outage. If a system that the step uses is down, start the job when it is back. If the record is bad, mend the code, or have it throw an IllegalArgumentException (in Python, a ValueError).";

  private final String step;
  private final String place;
  private final TreeSet<String> suspects = new TreeSet<>();
  private @Nullable CallRecord call;
  private @Nullable String whereabouts;
  private boolean isAfterCare;
  private @Nullable Undecided undecided;
  private volatile String advice = "";

  public StepException(String step, int partition, long epoch, Throwable cause) {
    this(
        step,
        "Transform \"%s\" failed in task %d, epoch %d".formatted(step, partition, epoch),
        cause);
  }

  private StepException(String step, String place, Throwable cause) {
    super(place, cause);
    this.step = step;
    this.place = place;
    suspects.add(step);
  }

  /** Returns the first of these among a failure and its causes. */
  public static Optional<StepException> in(Throwable failure) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Throwable each = failure; each != null && seen.add(each); each = each.getCause()) {
      if (each instanceof StepException found) {
        return Optional.of(found);
      }
    }
    return Optional.empty();
  }

  public StepException withCause(Throwable other) {
    StepException copy = new StepException(step, place, other);
    copy.suspects.addAll(suspects);
    copy.call = call;
    copy.whereabouts = whereabouts;
    copy.isAfterCare = isAfterCare;
    copy.undecided = undecided;
    copy.advice = advice;
    return copy;
  }

  /**
   * Notes a step that the exception passes on its way up a stage. Up to the first call that is
   * known, each step is a suspect, since its output may be what the next could not encode.
   */
  public void passes(String other, @Nullable CallRecord itsCall) {
    if (call == null) {
      suspects.add(other);
      call = itsCall;
    }
  }

  /** Says what the step was at, for a failure outside any DoFn's call. The text goes to logs. */
  public void locate(String text) {
    whereabouts = whereabouts == null ? text : whereabouts;
  }

  /** The call that failed, or whose output did. */
  public @Nullable CallRecord call() {
    return call;
  }

  /** The steps that should run carefully after a restart. */
  public Set<String> suspects() {
    return Collections.unmodifiableSet(suspects);
  }

  public void markAfterCare() {
    isAfterCare = true;
  }

  /** Whether a suspect was careful earlier in the attempt, and had stopped after a quiet time. */
  public boolean isAfterCare() {
    return isAfterCare;
  }

  public void mark(Undecided undecided) {
    this.undecided = undecided;
  }

  public @Nullable Undecided undecided() {
    return undecided;
  }

  /** Ends the message with a sentence, such as where the call was saved. */
  public void advise(String sentence) {
    advice = sentence;
  }

  /** The sentences that end the message, or an empty text. */
  public String advice() {
    return undecided == null ? advice : (UNDECIDED + " " + advice).strip();
  }

  @Override
  public String getMessage() {
    return advice().isEmpty() ? describe() : describe() + ". " + advice();
  }

  private String describe() {
    if (whereabouts != null) {
      return "%s, at %s%s. Only a failure in a DoFn's call can be set aside as a dead letter"
          .formatted(
              place,
              whereabouts,
              call == null
                  ? ""
                  : ", from the output of \"%s\" for %s"
                      .formatted(call.step(), call.description()));
    }
    if (call == null) {
      return place;
    }
    return call.step().equals(step)
        ? "%s, on %s".formatted(place, call.description())
        : "%s, on the output of \"%s\" for %s".formatted(place, call.step(), call.description());
  }
}
