package dev.strobe.operators.poison;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.PoisonControl;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts one step's careful calls in order, and hands those that fail to {@link Suspects}. Later
 * calls go on meanwhile, except those of the same key and window, but all output leaves in the
 * order of the calls and holds the watermark until then. So a call that passes on a later try is
 * neither overtaken nor late.
 */
public final class CallQueue<InputT> {
  private static final int LARGEST_BUNDLE = 2000;
  private static final int MOST_CALLS = 20_000;
  private static final int MOST_SUSPECTS = 1000;
  private static final long MOST_BYTES = 32 << 20;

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

  private final OperatorContext context;
  private final PoisonControl poison;
  private final Target<InputT> target;

  /** The calls whose output has not left, oldest first. */
  private final Deque<Call<InputT>> calls = new ArrayDeque<>();

  private final Deque<Call<InputT>> untried = new ArrayDeque<>();
  private final Suspects<InputT> suspects;
  private final int largestBundle;
  private int bundleSize;
  private long bytes;
  private long hold = NEVER;

  public CallQueue(OperatorContext context, Target<InputT> target) {
    this.context = context;
    this.poison = context.poison();
    this.target = target;
    this.largestBundle = target.finishesBundles() ? LARGEST_BUNDLE : 1;
    this.bundleSize = largestBundle;
    this.suspects = new Suspects<>(context, target, this::passed, this::putBack);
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
      suspects.notePassed(call);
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
    suspects.retryDue();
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
    suspects.epochEnded();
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
    return suspects.nextTryAt();
  }

  /** When a call last failed, or else when the queue was made, in ticks. */
  public long lastFailureAt() {
    return suspects.lastFailureAt();
  }

  private boolean isFull() {
    return calls.size() >= MOST_CALLS || suspects.size() >= MOST_SUSPECTS || bytes >= MOST_BYTES;
  }

  private void awaitNextTry() {
    suspects.awaitNextTry();
    retryDue();
    advance(true);
  }

  private void advance(boolean all) {
    while ((!suspects.isEmpty() && suspects.playRounds())
        || (untried.size() >= (all ? 1 : bundleSize) && runBundle())) {
      emitSettled();
    }
    emitSettled();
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
    Failures.Kind kind =
        suspects.noteFailed(bundle.get(Math.min(returned, bundle.size() - 1)), failure);
    if (bundle.size() == 1) {
      suspects.add(bundle.get(0), failure, kind);
      bundleSize = 1;
    } else {
      putBack(bundle);
      bundleSize = returned < bundle.size() ? Math.max(1, returned) : bundle.size() / 2;
    }
  }

  private List<Call<InputT>> takeBundle() {
    if (largestBundle == 1 && !suspects.blockAnyRow()) {
      return List.of(untried.remove());
    }
    List<Call<InputT>> bundle = new ArrayList<>();
    while (bundle.size() < bundleSize && !untried.isEmpty()) {
      Call<InputT> call = untried.remove();
      if (!suspects.holdBack(call)) {
        bundle.add(call);
      }
    }
    return bundle;
  }

  private void putBack(List<Call<InputT>> some) {
    for (int i = some.size() - 1; i >= 0; i--) {
      untried.addFirst(some.get(i));
    }
  }

  private void passed(List<Call<InputT>> bundle, Try result) {
    for (int i = 0; i < bundle.size(); i++) {
      bundle.get(i).isSettled = true;
      suspects.notePassed(bundle.get(i));
    }
    HeldOutput output = requireNonNull(result.output());
    bundle.get(bundle.size() - 1).output = output;
    bytes += output.heapBytes();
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
