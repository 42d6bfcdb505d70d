package dev.strobe.console.health;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;

/** Tells from the times of a job's restarts whether it has got over them. */
final class Restarts {
  private static final long RECOVERY_MILLIS = 30_000;
  private static final long REMEMBERED_MILLIS = 30 * 60_000;
  private static final long LONGEST_PROBATION_MILLIS = 10 * 60_000;

  /** So many restarts are a loop, however well the job runs between them. */
  private static final int LOOP = 3;

  private final Deque<Long> recent = new ArrayDeque<>();
  private long seen;
  private long lastAt;
  private boolean isFailing;
  private boolean isExplained;
  private Map<String, Integer> letters = Map.of();
  private Map<String, Integer> lettersBefore = Map.of();

  Optional<Health> update(Vitals now) {
    for (; seen < now.restarts(); seen++) {
      recent.add(now.at());
      recent.removeIf(at -> now.at() - at > REMEMBERED_MILLIS);
      lastAt = now.at();
      isFailing = true;
      isExplained = false;
      lettersBefore = letters;
    }
    letters = now.deadLetters();
    Vitals.Failure failure = now.failure();
    if (!isFailing || failure == null) {
      return Optional.empty();
    }
    // A job that sets rare poison records aside restarts for each, and that is no loop.
    if (!isExplained
        && letters.getOrDefault(failure.step(), 0)
            > lettersBefore.getOrDefault(failure.step(), 0)) {
      isExplained = true;
      recent.removeLast();
    }
    long since = now.at() - lastAt;
    if (now.waits().hasEndedAnEpoch() && since >= probationMillis()) {
      isFailing = false;
      return Optional.empty();
    }
    String cause = failure.describe();
    String summary =
        seen == 1
            ? "The job has failed with %s, and has restarted once.".formatted(cause)
            : "The job is failing: it has restarted %d times, last after %s."
                .formatted(seen, cause);
    return Optional.of(Health.of(Condition.FAILING, summary, failure.transform()));
  }

  /** A loop is over once the job has outlasted twice the loop's period. */
  private long probationMillis() {
    if (recent.size() < LOOP) {
      return RECOVERY_MILLIS;
    }
    long loopBegan = recent.stream().skip(recent.size() - LOOP).findFirst().orElseThrow();
    return Math.max(
        RECOVERY_MILLIS, Math.min(LONGEST_PROBATION_MILLIS, recent.getLast() - loopBegan));
  }
}
