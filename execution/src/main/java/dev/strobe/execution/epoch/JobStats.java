package dev.strobe.execution.epoch;

import dev.strobe.execution.operator.Clock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A job's timings, commits and failures in this process. Any thread may read them. */
public final class JobStats {
  private static final int KEPT = 20;

  /** The number of measured spans, and their total duration. */
  public record Total(long count, long millis) {
    public static final Total ZERO = new Total(0, 0);

    Total plus(long more) {
      return new Total(count + 1, millis + more);
    }
  }

  /** The kinds of interval that are measured. */
  public enum Span {
    /** From one epoch's cut to the next. */
    EPOCH,
    /** From a cut until its barrier has passed the last task, behind all records before it. */
    PASSAGE,
    /** Writing a commit. */
    WRITING,
    /** From the first moment that a commit covers until it is durable. */
    UNCOMMITTED
  }

  public record Committed(long epoch, Instant at, long writingMillis) {}

  public record Failed(Instant at, Throwable cause, boolean restarted) {}

  /**
   * How long the job waits for its barrier and its commit.
   *
   * @param hasEndedAnEpoch since the last start or failure
   * @param awaitedStage the first stage that the barrier has yet to pass
   */
  public record Waits(boolean hasEndedAnEpoch, int awaitedStage, Wait barrier, Wait commit) {}

  /**
   * A wait that recurs.
   *
   * @param millis of the present wait, or 0 if there is none
   * @param lastMillis of the one before it
   */
  public record Wait(long millis, long lastMillis) {
    public static final Wait NONE = new Wait(0, 0);
  }

  private final Clock clock;
  private final Map<Span, Total> totals = new EnumMap<>(Span.class);
  private final Deque<Committed> commits = new ArrayDeque<>();
  private final Deque<Failed> failures = new ArrayDeque<>();
  private Map<String, Integer> deadLetters = Map.of();
  private long openEpoch;
  private long restarts;
  private long cutAt;
  private long writingSince;
  private long writingCoversSince;
  private long uncoveredSince;
  private boolean hasEndedAnEpoch;
  private boolean isPassing;
  private boolean isWriting;
  private int awaitedStage;
  private long lastPassageMillis;
  private long lastWritingMillis;

  public JobStats(Clock clock) {
    this.clock = clock;
  }

  synchronized void started(long epoch) {
    forgetWaits();
    openEpoch = epoch;
    cutAt = clock.ticks();
    uncoveredSince = cutAt;
  }

  synchronized void cut() {
    addTimeSince(cutAt, Span.EPOCH);
    cutAt = clock.ticks();
    isPassing = true;
  }

  synchronized void awaits(int stage) {
    awaitedStage = stage;
  }

  synchronized void ended(long epoch) {
    // The first barrier also waits for the restore.
    lastPassageMillis = hasEndedAnEpoch ? clock.ticks() - cutAt : 0;
    hasEndedAnEpoch = true;
    isPassing = false;
    openEpoch = epoch + 1;
    addTimeSince(cutAt, Span.PASSAGE);
  }

  synchronized void commitStarted() {
    isWriting = true;
    writingSince = clock.ticks();
    writingCoversSince = uncoveredSince;
    uncoveredSince = cutAt;
  }

  /** Called also for the commit of an idle job, which is not written. */
  synchronized void commitFinished() {
    isWriting = false;
    lastWritingMillis = clock.ticks() - writingSince;
  }

  synchronized void committed(long epoch) {
    addTimeSince(writingSince, Span.WRITING);
    addTimeSince(writingCoversSince, Span.UNCOMMITTED);
    keep(commits, new Committed(epoch, now(), clock.ticks() - writingSince));
  }

  public synchronized void failed(Throwable cause, boolean restarted) {
    forgetWaits();
    restarts += restarted ? 1 : 0;
    keep(failures, new Failed(now(), cause, restarted));
  }

  synchronized void holds(Map<String, Integer> letters) {
    deadLetters = letters;
  }

  /** How many dead letters the last commit holds, by the label of their step. */
  public synchronized Map<String, Integer> deadLetters() {
    return deadLetters;
  }

  public synchronized long openEpoch() {
    return openEpoch;
  }

  public synchronized long restarts() {
    return restarts;
  }

  public synchronized Waits waits() {
    long now = clock.ticks();
    return new Waits(
        hasEndedAnEpoch,
        awaitedStage,
        new Wait(isPassing ? now - cutAt : 0, lastPassageMillis),
        new Wait(isWriting ? now - writingSince : 0, lastWritingMillis));
  }

  public synchronized Total total(Span span) {
    return totals.getOrDefault(span, Total.ZERO);
  }

  /** The latest few, newest first. */
  public synchronized List<Committed> commits() {
    return List.copyOf(commits);
  }

  /** The latest few, newest first. */
  public synchronized List<Failed> failures() {
    return List.copyOf(failures);
  }

  private void forgetWaits() {
    hasEndedAnEpoch = false;
    isPassing = false;
    isWriting = false;
    lastPassageMillis = 0;
    lastWritingMillis = 0;
  }

  private void addTimeSince(long start, Span span) {
    totals.put(span, total(span).plus(clock.ticks() - start));
  }

  private Instant now() {
    return Instant.ofEpochMilli(clock.millis());
  }

  private static <T> void keep(Deque<T> latest, T entry) {
    latest.addFirst(entry);
    if (latest.size() > KEPT) {
      latest.removeLast();
    }
  }
}
