package dev.strobe.execution.scale;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.plan.ScaleOverride;
import dev.strobe.execution.scale.RescaleStatus.Phase;
import dev.strobe.state.Commit;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes a running job's parallelism or mode. It has the state moved ahead while the job runs,
 * stops the attempt with a commit, and gives the next attempt another {@link #plan}. The new scale
 * counts once that attempt has committed.
 *
 * <p>It starts no thread. The thread that runs the attempts calls {@link #step} after each step of
 * the coordinator, and {@link #afterStop} or {@link #afterFailure} when an attempt has ended. Any
 * thread may call the other methods.
 */
public final class Rescaler {
  private static final Logger LOG = LoggerFactory.getLogger(Rescaler.class);

  /** Causes may form a cycle. */
  private static final int DEEPEST_CAUSE = 20;

  /** Where the job's tasks run. */
  public interface Host {
    /** The parallelism and the mode with which the plan runs. Neither is null. */
    Scale scaleOf(Plan plan);

    /**
     * Begins to prepare for an attempt with the plan, beside the attempt that runs. It is called on
     * that attempt's thread, and must not block. If it throws, the rescale is refused.
     */
    Preparation prepare(Plan plan);
  }

  private static final class Rescale {
    final Scale from;
    final Scale to;
    final Plan plan;
    final long begunAt;
    final CompletableFuture<Rescaled> result = new CompletableFuture<>();
    Phase phase = Phase.PREPARING;
    @Nullable Preparation preparation;
    @Nullable CatchUp catchUp;
    boolean askedForCommit;
    long stoppedAt;
    long resumedAt = NEVER;

    Rescale(Scale from, Scale to, Plan plan, long begunAt) {
      this.from = from;
      this.to = to;
      this.plan = plan;
      this.begunAt = begunAt;
    }
  }

  private final Host host;
  private final Executor background;
  private final Runnable wakeUp;
  private final Clock clock;

  private Plan settled;
  private @Nullable Rescale underWay;
  private @Nullable String refusal;
  private long succeeded;
  private long failed;
  private @Nullable Rescaled last;
  private @Nullable String problem;

  /**
   * Has no rescale under way.
   *
   * @param background runs the calls of a {@link Preparation}, up to two at once
   * @param wakeUp asks for a call to {@link #step}
   */
  public Rescaler(Plan plan, Host host, Executor background, Runnable wakeUp, Clock clock) {
    this.settled = plan;
    this.host = host;
    this.background = background;
    this.wakeUp = wakeUp;
    this.clock = clock;
  }

  /** The plan with the scale that it has if it resumes from the commit. */
  public static Plan resumed(Plan plan, Commit commit) {
    return plan.with(overrideIn(commit).under(plan.scale().options()));
  }

  private static ScaleOverride overrideIn(Commit commit) {
    return JobRecord.decode(commit.metadata()).scale();
  }

  /** Takes the scale from the commit of a checkpoint that this process has just claimed. */
  public synchronized void resumeFrom(Optional<Commit> commit) {
    refusal = null;
    settled = commit.map(found -> resumed(settled, found)).orElse(settled);
    if (!settled.scale().isEmpty()) {
      LOG.warn(
          "Going on with {}, as set while the job ran. That holds until the options give other values.",
          settled.scale().set());
    }
  }

  /** The plan of the attempt that runs, or else of the next. */
  public synchronized Plan plan() {
    return underWay != null && underWay.phase == Phase.STARTING ? underWay.plan : settled;
  }

  /**
   * Begins a rescale. The result completes once the new scale is committed, or fails with a {@link
   * RescaleException}. Whatever depends on it must not block.
   *
   * @throws RescaleException if another is under way, or the job is ending
   */
  public CompletableFuture<Rescaled> request(Scale change) {
    return request(change, /* evenIfSame= */ false);
  }

  /** With {@code evenIfSame}, the tasks start anew at any scale, so that the host can move them. */
  public CompletableFuture<Rescaled> request(Scale change, boolean evenIfSame) {
    CompletableFuture<Rescaled> result = begin(change, evenIfSame);
    wakeUp.run();
    return result;
  }

  private synchronized CompletableFuture<Rescaled> begin(Scale change, boolean evenIfSame) {
    if (refusal != null) {
      throw new RescaleException(refusal);
    }
    if (underWay != null) {
      throw new RescaleException(
          "The job is still changing to %s. Try again when that is done.".formatted(underWay.to));
    }
    Plan plan = settled.with(settled.scale().with(change));
    Scale from = host.scaleOf(settled);
    Scale to = host.scaleOf(plan);
    if (to.equals(from) && !evenIfSame) {
      return CompletableFuture.completedFuture(new Rescaled(from, to, 0, 0));
    }
    LOG.info("Preparing to change from {} to {}", from, to);
    underWay = new Rescale(from, to, plan, clock.ticks());
    return underWay.result;
  }

  /** Advances the rescale, if there is one. It needs no call at a set time. */
  public synchronized void step(Coordinator coordinator, Optional<Commit> latest) {
    Rescale rescale = underWay;
    if (rescale == null) {
      return;
    }
    if (rescale.phase == Phase.PREPARING) {
      prepare(rescale, coordinator, latest);
    } else if (rescale.phase == Phase.STARTING) {
      awaitFirstCommit(rescale, coordinator);
    }
  }

  private void awaitFirstCommit(Rescale rescale, Coordinator coordinator) {
    if (!rescale.askedForCommit) {
      rescale.askedForCommit = true;
      coordinator.commitSoon();
    }
    if (coordinator.hasEndedAnEpoch()) {
      rescale.resumedAt = Math.min(rescale.resumedAt, clock.ticks());
    }
    if (coordinator.commits() > 0) {
      succeed(rescale);
    }
  }

  private void prepare(Rescale rescale, Coordinator coordinator, Optional<Commit> latest) {
    if (coordinator.isDraining()) {
      fail(rescale, "The job is being drained, so it keeps %s.".formatted(rescale.from), null);
      return;
    }
    try {
      if (rescale.catchUp == null) {
        rescale.preparation = host.prepare(rescale.plan);
        rescale.catchUp = new CatchUp(rescale.preparation, background, wakeUp);
      }
      if (rescale.catchUp.step(coordinator, latest, clock.ticks())) {
        rescale.phase = Phase.STOPPING;
        rescale.stoppedAt = clock.ticks();
        coordinator.stop();
      }
    } catch (RuntimeException e) {
      fail(rescale, goesOn(rescale, "The job cannot change to %s", e), e);
    }
  }

  /**
   * Call it when an attempt has stopped with a commit, and nobody has asked the job to end. Returns
   * whether that was the rescale's stop, so that the next attempt is due.
   */
  public synchronized boolean afterStop() {
    if (underWay == null || underWay.phase != Phase.STOPPING) {
      return false;
    }
    underWay.phase = Phase.STARTING;
    return true;
  }

  /**
   * Call it when an attempt has failed, or could not be set up. That ends any rescale. Returns
   * whether the new scale may be to blame, so that the old one should be tried at once.
   */
  public synchronized boolean afterFailure(Throwable failure, Optional<Commit> latest) {
    succeedIfIn(latest);
    Rescale rescale = underWay;
    if (rescale == null) {
      return false;
    }
    if (rescale.phase != Phase.STARTING) {
      fail(rescale, goesOn(rescale, "The job failed before it changed to %s", failure), failure);
      return false;
    }
    fail(rescale, goesOn(rescale, "The job could not start with %s", failure), failure);
    return true;
  }

  /** Gives any rescale up and refuses more, until {@link #resumeFrom}. The reason is a sentence. */
  public synchronized void end(String reason, Optional<Commit> latest) {
    succeedIfIn(latest);
    refusal = reason;
    if (underWay != null) {
      fail(underWay, "%s It has not changed to %s.".formatted(reason, underWay.to), null);
    }
  }

  public synchronized RescaleStatus status() {
    RescaleStatus.Progress progress =
        underWay == null
            ? null
            : new RescaleStatus.Progress(
                underWay.to, underWay.phase, clock.ticks() - underWay.begunAt);
    return new RescaleStatus(progress, succeeded, failed, last, problem);
  }

  /** An attempt may end between its first commit and the step that would have seen that. */
  private void succeedIfIn(Optional<Commit> latest) {
    if (underWay != null
        && !underWay.to.equals(underWay.from)
        && latest.map(Rescaler::overrideIn).equals(Optional.of(underWay.plan.scale()))) {
      succeed(underWay);
    }
  }

  private void succeed(Rescale rescale) {
    long pause = Math.min(rescale.resumedAt, clock.ticks()) - rescale.stoppedAt;
    last = new Rescaled(rescale.from, rescale.to, rescale.stoppedAt - rescale.begunAt, pause);
    LOG.info("Changed from {} to {}, with a pause of {} ms", rescale.from, rescale.to, pause);
    settled = rescale.plan;
    succeeded++;
    problem = null;
    release(rescale);
    rescale.result.complete(requireNonNull(last));
  }

  private void fail(Rescale rescale, String message, @Nullable Throwable cause) {
    LOG.warn(message, cause);
    failed++;
    problem = message;
    release(rescale);
    rescale.result.completeExceptionally(new RescaleException(message, cause));
  }

  private void release(Rescale rescale) {
    underWay = null;
    Preparation preparation = rescale.preparation;
    if (preparation != null) {
      background.execute(preparation::close);
    }
  }

  private static String goesOn(Rescale rescale, String what, Throwable cause) {
    return "%s, and keeps %s. %s"
        .formatted(what.formatted(rescale.to), rescale.from, reasonOf(cause));
  }

  static String reasonOf(Throwable failure) {
    if (failure instanceof StepException) {
      Throwable root = failure;
      for (int depth = 0; root.getCause() != null && depth < DEEPEST_CAUSE; depth++) {
        root = root.getCause();
      }
      return failure.getMessage() + ": " + root;
    }
    return failure instanceof Error
        ? failure.toString()
        : requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
