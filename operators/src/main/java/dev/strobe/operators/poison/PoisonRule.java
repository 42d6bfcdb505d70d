package dev.strobe.operators.poison;

import java.util.HashSet;
import java.util.Set;

/**
 * Tells a poison record from an outage, for one of a DoFn's methods in one task. {@code
 * docs/poison-records.md} states the rule for users.
 *
 * <p>A call that has failed is a suspect. It is tried again right after other calls have passed,
 * and a try that fails then is a round against it. The rounds are unevenly spaced, so that no
 * rhythm of failures fits them. A suspect that passes shows that the step fails by chance, and for
 * a while no round counts. A suspect is also tried after growing pauses, which decide where too few
 * calls come, but only against a call whose exception blames the record.
 */
final class PoisonRule {
  /** How many calls must pass before each round. */
  private static final int[] PASSES_BEFORE_ROUND = {1, 3, 9, 27};

  private static final int PASSES_IN_ALL_ROUNDS = 40;
  private static final int FEWEST_ROUNDS = 2;

  /**
   * Passes and failures may simply take turns, so one or the other must come this many in a row.
   */
  private static final int SHORTEST_STREAK = 8;

  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 1000;

  // These many pauses take 1.3 and 15 seconds.
  private static final int FEW_PAUSES = 7;
  private static final int MOST_PAUSES = 21;

  private static final long UNSTEADY_MILLIS = 15_000;

  /** More failures in a row than this, with nothing that passes, are an outage. */
  private static final int MOST_WITHOUT_ROUNDS = 10;

  private static final int PASSES_OF_A_BUSY_STEP = 10;
  private static final long PERIOD_MILLIS = 1000;

  enum Verdict {
    UNDECIDED,
    /** It looks like poison, but must first fail again at once. */
    UNCONFIRMED,
    POISON,
    /** Too few calls have passed to tell. Later records may show which it is. */
    UNPROVEN,
    OUTAGE
  }

  /** What is known against one call. */
  final class Evidence {
    private final long passesAtFirst = passes;
    private final boolean stepWasBusy =
        hasEndedAnEpoch && passes - passesTwoPeriodsAgo > PASSES_OF_A_BUSY_STEP;
    private long passesAtLastTry = passes;

    /** The least that any of its failures has said against the record. */
    private Failures.Kind blame;

    private int rounds;
    private int pauses;
    private int confirmations;
    private long retryAt;

    Evidence(Failures.Kind kind, long now) {
      this.blame = kind;
      this.retryAt = now + FIRST_PAUSE_MILLIS;
    }

    /** How many calls have yet to pass before the next round, or -1 if it needs no more. */
    int passesWanted() {
      // A try after a pause can be a round, so the last round may have come too early to decide.
      if (isUnsteady
          ? passes - passesAtFirst >= PASSES_IN_ALL_ROUNDS
          : passesAtLastTry - passesAtFirst >= PASSES_IN_ALL_ROUNDS
              && rounds >= PASSES_BEFORE_ROUND.length) {
        return -1;
      }
      int gap = PASSES_BEFORE_ROUND[Math.min(rounds, PASSES_BEFORE_ROUND.length - 1)];
      return (int) Math.max(0, gap - (passes - passesAtLastTry));
    }

    long retryAt() {
      return retryAt;
    }

    boolean isBadData() {
      return blame == Failures.Kind.BAD_DATA;
    }

    /** Weighs another failed try, made while the step has that many suspects. */
    Verdict failedAgain(Throwable failure, Failures.Kind kind, int suspects, long now) {
      blame = kind.compareTo(blame) < 0 ? kind : blame;
      rounds += passes > passesAtLastTry && !isUnsteady ? 1 : 0;
      passesAtLastTry = passes;
      if (now >= retryAt) {
        pauses++;
        retryAt =
            now
                + Math.min(
                    LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(pauses, FEW_PAUSES));
      }
      Verdict verdict = rounds >= FEWEST_ROUNDS ? byRounds() : byTime(failure, suspects);
      if (verdict == Verdict.POISON
          && passesAtLastStreak <= passesAtFirst
          && ++confirmations < SHORTEST_STREAK) {
        return Verdict.UNCONFIRMED;
      }
      if (verdict == Verdict.POISON) {
        knownCauses.add(Failures.signatureOf(failure));
        lettersWithoutRounds += rounds >= FEWEST_ROUNDS ? 0 : 1;
      }
      return verdict;
    }

    private Verdict byRounds() {
      boolean hasAll =
          rounds >= PASSES_BEFORE_ROUND.length
              && passes - passesAtFirst >= PASSES_IN_ALL_ROUNDS
              && passesAtLastStreak > passesAtFirst;
      return !isUnsteady && (hasAll || pauses >= FEW_PAUSES) ? Verdict.POISON : Verdict.UNDECIDED;
    }

    private Verdict byTime(Throwable failure, int suspects) {
      if (pauses < FEW_PAUSES) {
        return Verdict.UNDECIDED;
      }
      if (suspects + lettersWithoutRounds > MOST_WITHOUT_ROUNDS) {
        return Verdict.OUTAGE;
      }
      if (isBadData() && !isUnsteady && suspects + lettersWithoutRounds == 1) {
        return Verdict.POISON;
      }
      if (pauses < MOST_PAUSES || isUnsteady) {
        return Verdict.UNDECIDED;
      }
      // The epoch's end has cut a busy step off from its input, so proof is only a restart away.
      boolean canBeProven = stepWasBusy && !knownCauses.contains(Failures.signatureOf(failure));
      return blame == Failures.Kind.UNKNOWN || canBeProven ? Verdict.UNPROVEN : Verdict.POISON;
    }
  }

  private final Set<String> knownCauses = new HashSet<>();
  private long passes;
  private long streak;
  private long passesAtLastStreak;
  private long passesAPeriodAgo;
  private long passesTwoPeriodsAgo;
  private long periodEndsAt = Long.MIN_VALUE;
  private int lettersWithoutRounds;
  private boolean hasEndedAnEpoch;
  private boolean isUnsteady;
  private long steadyAt;

  void passed(int calls) {
    passes += calls;
    streak += calls;
    passesAtLastStreak = streak >= SHORTEST_STREAK ? passes : passesAtLastStreak;
    lettersWithoutRounds = 0;
  }

  void failed() {
    streak = 0;
  }

  /** Notes that a suspect has passed. */
  void recovered(long now) {
    isUnsteady = true;
    steadyAt = now + UNSTEADY_MILLIS;
  }

  void advanceTo(long now) {
    isUnsteady &= now < steadyAt;
    if (now >= periodEndsAt) {
      passesTwoPeriodsAgo = now < periodEndsAt + PERIOD_MILLIS ? passesAPeriodAgo : passes;
      passesAPeriodAgo = passes;
      periodEndsAt = now + PERIOD_MILLIS;
    }
  }

  /** Whether an epoch has ended after calls have passed. */
  boolean hasMadeProgress() {
    return hasEndedAnEpoch;
  }

  void epochEnded() {
    hasEndedAnEpoch |= passes > 0;
  }
}
