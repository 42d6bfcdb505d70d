package dev.strobe.connector.source.splittable;

import dev.strobe.connector.source.RecordParser;
import dev.strobe.connector.source.Rejection;
import dev.strobe.connector.source.SourceAdapter;
import java.util.Optional;
import org.apache.beam.sdk.transforms.DoFn;
import org.jspecify.annotations.Nullable;

/**
 * Wraps each run of a splittable DoFn in one task, to check that its input is still there. A run is
 * one call of {@code @ProcessElement} for one restriction.
 *
 * <p>Runs of different restrictions may be on several threads at once, and may block. An exception
 * fails the attempt, and the job restarts with the restrictions of its last commit.
 */
public interface RunSupervisor extends AutoCloseable {
  /**
   * One run of one restriction, valid only during {@link #supervise}. What it holds when that
   * returns is stored with the next commit, and is run again later.
   */
  interface Run {
    /**
     * The instance that will process the restriction. It is set up, and no other run is using it.
     */
    DoFn<?, ?> fn();

    /** The DoFn's input element. */
    Object element();

    /** The restriction, which after {@link #process} is what remains of it. */
    Object restriction();

    void setRestriction(Object restriction);

    /** A text of the supervisor's own that is stored with the restriction. At first it is empty. */
    String note();

    void setNote(String note);

    /** The wall-clock time at which the run began, in milliseconds. */
    long startMillis();

    /**
     * Calls the DoFn, and returns whether any of the restriction remains. If none does, the run
     * must not be used again.
     */
    boolean process();

    /** Keeps the restriction from being run before this wall-clock time. */
    void resumeAt(long millis);

    /**
     * Gives the restriction up, so that an {@link InputFinder} may find its input again. The run
     * must not be used again.
     */
    void drop();

    /**
     * Makes a record on which {@link #process} has thrown a dead letter, or else fails the attempt.
     * All output so far stays, so set the restriction to what follows the record.
     */
    void reject(Rejection rejection);
  }

  /** Calls {@link Run#process} at most once, with any checks and changes around it. */
  void supervise(Run run);

  /**
   * Whether a new restriction that never ends is committed before its first run. That is needed if
   * it would start elsewhere after a crash, as it would at the end of a log.
   */
  default boolean awaitsFirstCommit() {
    return false;
  }

  /**
   * Makes a parser, if this calls {@link Run#reject}. Its elements are those of the DoFn's main
   * output. It is called at the first need, and may connect.
   */
  default Optional<RecordParser> newParser(DoFn<?, ?> fn) {
    return Optional.empty();
  }

  /** As {@link SourceAdapter#positionOf}, for any output of the DoFn. */
  default @Nullable String positionOf(Object output) {
    return null;
  }

  /** Called when the task ends. A run that has ignored its interrupt may still be under way. */
  @Override
  default void close() {}
}
