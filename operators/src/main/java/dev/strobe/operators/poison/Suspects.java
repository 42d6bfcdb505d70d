package dev.strobe.operators.poison;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.operator.OperatorContext;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The calls of a {@link CallQueue} that have failed. It tries each until it passes or {@link
 * PoisonRule} has decided, and meanwhile holds back the later calls of its key and window.
 */
final class Suspects<InputT> {
  private static final Logger LOG = LoggerFactory.getLogger(Suspects.class);

  /** With this many calls behind a suspect, no other key is likely to come and decide it. */
  private static final int FOLLOWERS_WORTH_A_TRIAL = 256;

  private record Row(ByteBuffer key, @Nullable BoundedWindow window) {
    static Row of(Call<?> call) {
      return new Row(ByteBuffer.wrap(call.row().key()), call.row().window());
    }
  }

  /** A call that has failed, and the later calls of its state row. */
  private final class Suspect {
    final Call<InputT> call;
    final PoisonRule.Evidence evidence;
    final List<Call<InputT>> followers = new ArrayList<>();
    int followersTried;

    Suspect(Call<InputT> call, PoisonRule.Evidence evidence) {
      this.call = call;
      this.evidence = evidence;
    }
  }

  private final OperatorContext context;
  private final CallQueue.Target<InputT> target;
  private final BiConsumer<List<Call<InputT>>, CallQueue.Try> onPassed;
  private final Consumer<List<Call<InputT>>> onReleased;

  /** One rule for each of the DoFn's methods, since only some may need the system that is down. */
  private final Map<String, PoisonRule> rules = new HashMap<>();

  private final PoisonRule elementRule;
  private final List<Suspect> suspects = new ArrayList<>();
  private final Map<Row, Suspect> suspectsByRow = new HashMap<>();
  private long now;
  private long lastFailureAt;

  /**
   * Starts with no suspects.
   *
   * @param onPassed gets a suspect that has passed, with its output
   * @param onReleased gets the calls that were held back behind a suspect, once that is settled
   */
  Suspects(
      OperatorContext context,
      CallQueue.Target<InputT> target,
      BiConsumer<List<Call<InputT>>, CallQueue.Try> onPassed,
      Consumer<List<Call<InputT>>> onReleased) {
    this.context = context;
    this.target = target;
    this.onPassed = onPassed;
    this.onReleased = onReleased;
    this.now = context.time().clock().ticks();
    this.lastFailureAt = now;
    this.elementRule = ruleOf(FailedCall.Kind.ELEMENT.name());
  }

  boolean isEmpty() {
    return suspects.isEmpty();
  }

  int size() {
    return suspects.size();
  }

  long nextTryAt() {
    return suspects.stream().mapToLong(suspect -> suspect.evidence.retryAt()).min().orElse(NEVER);
  }

  long lastFailureAt() {
    return lastFailureAt;
  }

  boolean blockAnyRow() {
    return !suspectsByRow.isEmpty();
  }

  /** Takes the call if a suspect of its state row is ahead of it, and returns whether one is. */
  boolean holdBack(Call<InputT> call) {
    Suspect ahead = blockAnyRow() ? suspectsByRow.get(Row.of(call)) : null;
    if (ahead != null) {
      ahead.followers.add(call);
      target.suspend(call, true);
    }
    return ahead != null;
  }

  void notePassed(Call<InputT> call) {
    ruleOf(call).passed(1);
  }

  /** Fails the task unless the record can be to blame. */
  Failures.Kind noteFailed(Call<InputT> call, Throwable failure) {
    readClock();
    return kindOf(call, failure);
  }

  void epochEnded() {
    rules.values().forEach(PoisonRule::epochEnded);
  }

  /** Tries the suspects whose pause is over. */
  void retryDue() {
    readClock();
    for (Suspect suspect : List.copyOf(suspects)) {
      if (suspect.evidence.retryAt() <= now) {
        if (!suspect.evidence.isBadData()) {
          tryFollowers(suspect);
        }
        retry(suspect);
      }
    }
  }

  /** Sleeps until the next pause is over. */
  void awaitNextTry() {
    readClock();
    long until = nextTryAt();
    try {
      context.time().clock().sleep(Math.max(0, until - now));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The job is stopping");
    }
    now = Math.max(now, until);
  }

  /** Tries the suspects for which enough calls have passed, and returns whether there were any. */
  boolean playRounds() {
    boolean played = false;
    for (Suspect suspect : List.copyOf(suspects)) {
      if (suspect.followers.size() - suspect.followersTried >= FOLLOWERS_WORTH_A_TRIAL) {
        played |= tryFollowers(suspect);
      }
      if (suspect.evidence.passesWanted() == 0) {
        readClock();
        retry(suspect);
        played = true;
      }
    }
    return played;
  }

  /** Takes a call that has failed alone. One that was fed back is a letter again at once. */
  void add(Call<InputT> call, Throwable failure, Failures.Kind kind) {
    call.detach(context.poison());
    if (call.isFedBack) {
      target.setAside(call, failure);
      call.isSettled = true;
      return;
    }
    Suspect suspect = new Suspect(call, ruleOf(call).new Evidence(kind, now));
    suspects.add(suspect);
    if (call.hasRow()) {
      suspectsByRow.put(Row.of(call), suspect);
      target.suspend(call, true);
    }
  }

  private void retry(Suspect suspect) {
    List<Call<InputT>> alone = List.of(suspect.call);
    CallQueue.Try result = target.tryOut(alone, false);
    Throwable failure = result.failure();
    if (failure == null) {
      ruleOf(suspect.call).recovered(now);
      onPassed.accept(alone, result);
      release(suspect);
      return;
    }
    Failures.Kind kind = kindOf(suspect.call, failure);
    switch (suspect.evidence.failedAgain(failure, kind, suspects.size(), now)) {
      case UNDECIDED -> target.suspend(suspect.call, true);
      case UNCONFIRMED -> retry(suspect);
      case POISON -> {
        target.setAside(suspect.call, failure);
        suspect.call.isSettled = true;
        release(suspect);
      }
      case UNPROVEN -> throw unproven(suspect.call, failure);
      case OUTAGE -> {
        LOG.warn(
            "\"{}\" sets nothing aside, since no call passes and this may be an outage",
            context.name());
        throw target.fail(suspect.call, failure);
      }
    }
  }

  private RuntimeException unproven(Call<InputT> call, Throwable failure) {
    RuntimeException failed;
    try {
      failed = target.fail(call, failure);
    } catch (RuntimeException thrown) {
      failed = thrown;
    }
    return Failures.undecided(failed, ruleOf(call).hasMadeProgress());
  }

  private void release(Suspect suspect) {
    suspects.remove(suspect);
    if (suspect.call.hasRow()) {
      suspectsByRow.remove(Row.of(suspect.call));
      target.suspend(suspect.call, false);
      onReleased.accept(suspect.followers);
    }
  }

  /** Makes calls that wait behind the suspect, only to see whether they pass. */
  private boolean tryFollowers(Suspect suspect) {
    int from = suspect.followersTried;
    int to = Math.min(suspect.followers.size(), from + suspect.evidence.passesWanted());
    if (to <= from) {
      return false;
    }
    CallQueue.Try result = target.tryOut(suspect.followers.subList(from, to), true);
    target.suspend(suspect.call, true);
    Throwable failure = result.failure();
    if (failure == null) {
      suspect.followersTried = to;
      suspect.followers.subList(from, to).forEach(follower -> ruleOf(follower).passed(1));
    } else {
      int culprit = Math.min(from + result.returned(), to - 1);
      Failures.Kind unused = kindOf(suspect.followers.get(culprit), failure);
      suspect.followersTried = culprit + 1;
    }
    return true;
  }

  /** Throws unless the record can be to blame. A letter stays a letter even in an outage. */
  private Failures.Kind kindOf(Call<InputT> call, Throwable failure) {
    lastFailureAt = now;
    ruleOf(call).failed();
    Failures.Kind kind = Failures.kindOf(failure);
    if (kind == Failures.Kind.FATAL || (kind == Failures.Kind.OUTAGE && !call.isFedBack)) {
      throw target.fail(call, failure);
    }
    return kind;
  }

  private void readClock() {
    now = Math.max(now, context.time().clock().ticks());
    rules.values().forEach(rule -> rule.advanceTo(now));
  }

  private PoisonRule ruleOf(Call<InputT> call) {
    if (call.kind == FailedCall.Kind.ELEMENT) {
      return elementRule;
    }
    return ruleOf(
        call.kind == FailedCall.Kind.TIMER ? call.timer().name().storedId() : call.kind.name());
  }

  private PoisonRule ruleOf(String method) {
    PoisonRule rule = rules.get(method);
    if (rule == null) {
      rule = new PoisonRule();
      rule.advanceTo(now);
      rules.put(method, rule);
    }
    return rule;
  }
}
