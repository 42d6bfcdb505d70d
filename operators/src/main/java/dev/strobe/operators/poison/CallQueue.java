package dev.strobe.operators.poison;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.PoisonControl;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts one step's careful calls in order, and tries those that fail until {@link PoisonRule} has
 * decided. Later calls go on meanwhile, except those of the same key and window, but all output
 * leaves in the order of the calls and holds the watermark until then. So a call that passes on a
 * later try is neither overtaken nor late.
 */
public final class CallQueue<InputT> {
  private static final Logger LOG = LoggerFactory.getLogger(CallQueue.class);
  private static final int LARGEST_BUNDLE = 2000;
  private static final int MOST_CALLS = 20_000;
  private static final int MOST_SUSPECTS = 1000;
  private static final long MOST_BYTES = 32 << 20;

  /** With this many calls behind a suspect, no other key is likely to come and decide it. */
  private static final int FOLLOWERS_WORTH_A_TRIAL = 256;

  /** Makes the calls. */
  public interface Target<InputT> {
    /** Whether calls have passed only once their bundle has finished. */
    boolean finishesBundles();

    /**
     * Makes the calls with their effects held back. If all pass and it is no trial, it applies all
     * but their output. Otherwise it leaves no trace of them.
     */
    Try tryOut(List<Call<InputT>> calls, boolean isTrial);

    /** Hands back output that has been passed on, to be filled again. */
    void reuse(HeldOutput empty);

    /** Stops or resumes the timers and the expiry of the call's state row. */
    void suspend(Call<InputT> call, boolean suspended);

    void setAside(Call<InputT> call, Throwable failure);

    /** Fails the task, and returns an exception to throw. */
    RuntimeException fail(Call<InputT> call, Throwable failure);
  }

  /**
   * The result of trying some calls: their output, or a failure.
   *
   * @param returned how many of them returned. If all did, a failure is their bundle's.
   */
  public record Try(@Nullable HeldOutput output, @Nullable Throwable failure, int returned) {}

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
  private final PoisonControl poison;
  private final Target<InputT> target;

  /** One rule for each of the DoFn's methods, since only some may need the system that is down. */
  private final Map<String, PoisonRule> rules = new HashMap<>();

  /** The calls whose output has not left, oldest first. */
  private final Deque<Call<InputT>> calls = new ArrayDeque<>();

  private final Deque<Call<InputT>> untried = new ArrayDeque<>();
  private final List<Suspect> suspects = new ArrayList<>();
  private final Map<Row, Suspect> suspectsByRow = new HashMap<>();
  private final int largestBundle;
  private int bundleSize;
  private long bytes;
  private long hold = NEVER;
  private long now;
  private long lastFailureAt;

  public CallQueue(OperatorContext context, Target<InputT> target) {
    this.context = context;
    this.poison = context.poison();
    this.target = target;
    this.largestBundle = target.finishesBundles() ? LARGEST_BUNDLE : 1;
    this.bundleSize = largestBundle;
    this.now = context.time().clock().ticks();
    this.lastFailureAt = now;
  }

  /** Adds a call, which must be repeatable. It is made in a later {@link #run}. */
  public void add(Call<InputT> call) {
    if (!calls.isEmpty() || largestBundle > 1) {
      call.detach(poison);
    }
    enqueue(call);
    untried.add(call);
  }

  /** Like {@link #add} for the last call before a {@link #run}, but it may make the call now. */
  public void addLast(Call<InputT> call) {
    if (!calls.isEmpty() || largestBundle > 1 || call.isFedBack) {
      add(call);
      return;
    }
    // Nearly every call comes this way, and need not be queued.
    List<Call<InputT>> alone = List.of(call);
    Try result = target.tryOut(alone, false);
    Throwable failure = result.failure();
    if (failure == null) {
      ruleOf(call).passed(1);
      HeldOutput output = requireNonNull(result.output());
      output.emit();
      target.reuse(output);
    } else {
      enqueue(call);
      failed(alone, failure, result.returned());
    }
  }

  private void enqueue(Call<InputT> call) {
    if (calls.isEmpty()) {
      hold = Math.min(context.time().outputWatermark(), END_OF_TIME - 1);
    }
    calls.add(call);
    bytes += call.heapBytes();
  }

  /**
   * Makes the calls that can be made. It blocks while too much waits behind suspects.
   *
   * @param all whether to go on even with too few calls to fill a bundle
   */
  public void run(boolean all) {
    if (calls.isEmpty()) {
      return;
    }
    advance(all || isFull());
    while (isFull()) {
      awaitNextTry();
    }
  }

  /** Tries the suspects whose pause is over. */
  public void retryDue() {
    readClock();
    for (Suspect suspect : List.copyOf(suspects)) {
      if (suspect.evidence.retryAt() <= now) {
        if (!suspect.evidence.isBadData()) {
          tryFollowers(suspect);
        }
        retry(suspect);
      }
    }
    advance(false);
  }

  /** Blocks until every call has passed or is a dead letter. */
  public void settle() {
    advance(true);
    while (!calls.isEmpty()) {
      awaitNextTry();
    }
  }

  public void epochEnded() {
    rules.values().forEach(PoisonRule::epochEnded);
  }

  public boolean isEmpty() {
    return calls.isEmpty();
  }

  public boolean hasSuspects() {
    return !suspects.isEmpty();
  }

  public long hold() {
    return calls.isEmpty() ? NEVER : hold;
  }

  /** When the next pause is over, in ticks. */
  public long nextTryAt() {
    return suspects.stream().mapToLong(suspect -> suspect.evidence.retryAt()).min().orElse(NEVER);
  }

  /** When a call last failed, or else when the queue was made, in ticks. */
  public long lastFailureAt() {
    return lastFailureAt;
  }

  private boolean isFull() {
    return calls.size() >= MOST_CALLS || suspects.size() >= MOST_SUSPECTS || bytes >= MOST_BYTES;
  }

  private void awaitNextTry() {
    readClock();
    long until = nextTryAt();
    try {
      context.time().clock().sleep(Math.max(0, until - now));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The job is stopping");
    }
    now = Math.max(now, until);
    retryDue();
    advance(true);
  }

  private void readClock() {
    now = Math.max(now, context.time().clock().ticks());
    rules.values().forEach(rule -> rule.advanceTo(now));
  }

  private PoisonRule ruleOf(Call<InputT> call) {
    String method =
        call.kind == FailedCall.Kind.TIMER ? call.timer().name().storedId() : call.kind.name();
    PoisonRule rule = rules.get(method);
    if (rule == null) {
      rule = new PoisonRule();
      rule.advanceTo(now);
      rules.put(method, rule);
    }
    return rule;
  }

  private void advance(boolean all) {
    while ((!suspects.isEmpty() && playRounds())
        || (untried.size() >= (all ? 1 : bundleSize) && runBundle())) {
      emitSettled();
    }
    emitSettled();
  }

  /** Tries the suspects for which enough calls have passed, and returns whether there were any. */
  private boolean playRounds() {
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

  /** Makes the next calls. A bundle that fails is narrowed down to the call that is to blame. */
  private boolean runBundle() {
    List<Call<InputT>> bundle = takeBundle();
    if (bundle.isEmpty()) {
      return true;
    }
    Try result = target.tryOut(bundle, false);
    Throwable failure = result.failure();
    if (failure == null) {
      passed(bundle, result);
      bundleSize = Math.min(largestBundle, 2 * bundleSize);
    } else {
      failed(bundle, failure, result.returned());
    }
    return true;
  }

  private void failed(List<Call<InputT>> bundle, Throwable failure, int returned) {
    readClock();
    Failures.Kind kind = kindOf(bundle.get(Math.min(returned, bundle.size() - 1)), failure);
    if (bundle.size() == 1) {
      suspect(bundle.get(0), failure, kind);
      bundleSize = 1;
    } else {
      putBack(bundle);
      bundleSize = returned < bundle.size() ? Math.max(1, returned) : bundle.size() / 2;
    }
  }

  private List<Call<InputT>> takeBundle() {
    if (largestBundle == 1 && suspectsByRow.isEmpty()) {
      return List.of(untried.remove());
    }
    List<Call<InputT>> bundle = new ArrayList<>();
    while (bundle.size() < bundleSize && !untried.isEmpty()) {
      Call<InputT> call = untried.remove();
      Suspect ahead = suspectsByRow.isEmpty() ? null : suspectsByRow.get(Row.of(call));
      if (ahead == null) {
        bundle.add(call);
      } else {
        ahead.followers.add(call);
        target.suspend(call, true);
      }
    }
    return bundle;
  }

  private void putBack(List<Call<InputT>> some) {
    for (int i = some.size() - 1; i >= 0; i--) {
      untried.addFirst(some.get(i));
    }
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

  private void passed(List<Call<InputT>> bundle, Try result) {
    for (int i = 0; i < bundle.size(); i++) {
      bundle.get(i).isSettled = true;
      ruleOf(bundle.get(i)).passed(1);
    }
    HeldOutput output = requireNonNull(result.output());
    bundle.get(bundle.size() - 1).output = output;
    bytes += output.heapBytes();
  }

  private void suspect(Call<InputT> call, Throwable failure, Failures.Kind kind) {
    call.detach(poison);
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
    Try result = target.tryOut(alone, false);
    Throwable failure = result.failure();
    if (failure == null) {
      ruleOf(suspect.call).recovered(now);
      passed(alone, result);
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
      case OUTAGE -> {
        LOG.warn(
            "\"{}\" sets nothing aside, since no call passes and this may be an outage",
            context.name());
        throw target.fail(suspect.call, failure);
      }
    }
  }

  private void release(Suspect suspect) {
    suspects.remove(suspect);
    if (suspect.call.hasRow()) {
      suspectsByRow.remove(Row.of(suspect.call));
      target.suspend(suspect.call, false);
      putBack(suspect.followers);
    }
  }

  /** Makes calls that wait behind the suspect, only to see whether they pass. */
  private boolean tryFollowers(Suspect suspect) {
    int from = suspect.followersTried;
    int to = Math.min(suspect.followers.size(), from + suspect.evidence.passesWanted());
    if (to <= from) {
      return false;
    }
    Try result = target.tryOut(suspect.followers.subList(from, to), true);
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

  private void emitSettled() {
    while (!calls.isEmpty() && calls.element().isSettled) {
      Call<InputT> call = calls.remove();
      HeldOutput output = call.output;
      bytes -= call.heapBytes();
      if (output != null) {
        bytes -= output.heapBytes();
        if (call.knowsSource) {
          poison.emitDelayed(output::emit);
        } else {
          output.emit();
        }
        target.reuse(output);
      }
    }
  }
}
