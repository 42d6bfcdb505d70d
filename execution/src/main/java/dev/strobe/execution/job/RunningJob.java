package dev.strobe.execution.job;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.epoch.JobEnd;
import dev.strobe.execution.epoch.JobStats;
import dev.strobe.execution.inspect.Inspection;
import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.ExecutionPolicy;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.scale.AutoscaleStatus;
import dev.strobe.execution.scale.RescaleException;
import dev.strobe.execution.scale.RescaleStatus;
import dev.strobe.execution.scale.Rescaled;
import dev.strobe.execution.scale.Rescaler;
import dev.strobe.execution.standby.RoleStatus;
import dev.strobe.execution.standby.Standby;
import dev.strobe.execution.task.TaskEvent;
import dev.strobe.execution.task.TaskStatus;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.Departure;
import dev.strobe.state.Lease;
import dev.strobe.state.OwnershipLostException;
import dev.strobe.state.StoreQuery;
import dev.strobe.state.scratch.ScratchFolder;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A plan that is running, across its restarts, or that waits as a standby to run. Any thread may
 * call its methods.
 */
public final class RunningJob {
  private static final Logger LOG = LoggerFactory.getLogger(RunningJob.class);

  /** By default, less than the 30 seconds after which Kubernetes kills a process. */
  public static final Duration STOP_TIMEOUT =
      Duration.ofSeconds(Long.getLong("strobe.stopSeconds", 25));

  private static final String STANDS_BY =
      "This process is a standby. Ask the process that runs the job.";

  /** Hears of each failure before it is logged or shown, while the checkpoint is still open. */
  public interface FailureListener {
    void failed(Throwable failure, boolean endsTheJob);
  }

  /** Makes the process forget, between two attempts, what came after a committed epoch. */
  public interface Reset {
    /** After a rescale's stop no work is undone, so workers may stay as they are. */
    void returnTo(long epoch, boolean afterFailure);
  }

  /** One time for which this process owns the checkpoint. */
  private record Tenure(Checkpoint checkpoint, FailureListener failures) {}

  private final Plan plan;
  private final ExecutionPolicy policy;
  private final ExecutionBackend backend;
  private final boolean durable;
  private final @Nullable StandbyDriver standby;
  private final Reset beforeRestart;
  private final Function<Checkpoint, FailureListener> listeners;
  private final ScratchFolder scratch;
  private final Clock clock;
  private final RescaleDriver rescaleDriver;
  private final Rescaler rescaler;
  private final Thread thread = new Thread(this::run, "strobe-coordinator");
  private final CompletableFuture<JobOutcome> outcome = new CompletableFuture<>();
  private final JobStats jobStats = new JobStats(Clock.SYSTEM);
  private RestartStrategy restarts;
  private int attempts;

  /** Null unless the last attempt of this tenure has failed, so that the next is a restart. */
  private @Nullable Throwable lastFailure;

  /** Null while this process stands by. */
  private volatile @Nullable Tenure tenure;

  private volatile boolean cancelled;

  // Guarded by this. Between attempts the field is null, and the thread may be interrupted.
  private @Nullable Attempt attempt;
  private boolean ending;
  private boolean draining;
  private Departure departure = Departure.LET_GO;

  private RunningJob(
      Plan plan,
      ExecutionBackend backend,
      @Nullable Checkpoint checkpoint,
      @Nullable StandbyDriver standby,
      Reset beforeRestart,
      Function<Checkpoint, FailureListener> listeners,
      ScratchFolder scratch,
      Clock clock)
      throws InterruptedException {
    this.plan = plan;
    this.policy = backend.settings().policyFor(plan);
    this.backend = backend;
    this.durable = checkpoint == null || checkpoint.isDurable();
    this.standby = standby;
    this.beforeRestart = beforeRestart;
    this.listeners = listeners;
    this.scratch = scratch;
    this.clock = clock;
    this.rescaleDriver = new RescaleDriver(backend);
    this.rescaler =
        rescaleDriver.newRescaler(plan, () -> runningAttempt().ifPresent(Attempt::wakeUp), clock);
    this.restarts = newRestartStrategy();
    if (checkpoint != null) {
      own(checkpoint);
      this.attempt = newAttempt();
    }
  }

  private RestartStrategy newRestartStrategy() {
    JobSettings.Recovery recovery = backend.settings().recovery();
    return new RestartStrategy(
        canResumeMidway() ? recovery.maxRestarts() : recovery.taskRetries(),
        plan.poison(),
        canResumeMidway());
  }

  /**
   * Starts the job from the checkpoint's last commit, which must fit the plan. The job owns the
   * backend and the checkpoint from here on, even if this throws.
   *
   * @throws IllegalArgumentException if a source has too many splits, or the backend cannot run the
   *     job
   * @throws StepException if a source fails to split
   */
  public static RunningJob start(
      Plan plan,
      ExecutionBackend backend,
      Checkpoint checkpoint,
      Reset beforeRestart,
      FailureListener failures)
      throws InterruptedException {
    return start(plan, backend, checkpoint, beforeRestart, failures, Clock.SYSTEM);
  }

  static RunningJob start(
      Plan plan,
      ExecutionBackend backend,
      Checkpoint checkpoint,
      Reset beforeRestart,
      FailureListener failures,
      Clock clock)
      throws InterruptedException {
    return start(plan, backend, checkpoint, null, beforeRestart, owned -> failures, clock);
  }

  /**
   * As {@link #start}, but it first waits until the standby has taken over, and waits again if it
   * loses the checkpoint. The job owns the standby from here on, even if this throws.
   *
   * @param listeners makes the listener for each checkpoint that is taken over
   */
  public static RunningJob standBy(
      Plan plan,
      ExecutionBackend backend,
      StandbyDriver standby,
      Reset beforeRestart,
      Function<Checkpoint, FailureListener> listeners)
      throws InterruptedException {
    Checkpoint claimed = standby.standby().claimed().orElse(null);
    return start(plan, backend, claimed, standby, beforeRestart, listeners, Clock.SYSTEM);
  }

  private static RunningJob start(
      Plan plan,
      ExecutionBackend backend,
      @Nullable Checkpoint checkpoint,
      @Nullable StandbyDriver standby,
      Reset beforeRestart,
      Function<Checkpoint, FailureListener> listeners,
      Clock clock)
      throws InterruptedException {
    ScratchFolder scratch = null;
    try {
      scratch = ScratchFolder.create();
      RunningJob job =
          new RunningJob(
              plan, backend, checkpoint, standby, beforeRestart, listeners, scratch, clock);
      backend.supervise(job);
      // Not a daemon: a job that was started without waiting keeps its process alive.
      job.thread.setDaemon(false);
      job.thread.start();
      return job;
    } catch (InterruptedException | RuntimeException | Error e) {
      try (backend;
          ScratchFolder unused = scratch;
          standby;
          checkpoint) {
        throw e;
      }
    }
  }

  /** Completes once the job has ended and released its threads, memory and files. */
  public CompletableFuture<JobOutcome> outcome() {
    return outcome;
  }

  /** Whether it is a streaming job with a checkpoint, so that it can restart and {@link #stop}. */
  public boolean canResumeMidway() {
    return policy.endsEpochsByClock() && durable;
  }

  /** The settings, as the backend and rescales have adjusted them. */
  public JobSettings settings() {
    Optional<Commit> followed = tenure == null ? lastCommit() : Optional.empty();
    return backend.settingsFor(
        followed.map(commit -> Rescaler.resumed(plan, commit)).orElseGet(rescaler::plan));
  }

  /**
   * Changes the parallelism or the mode. The result completes once that is committed, or fails with
   * a {@link RescaleException}. Whatever depends on it must not block.
   *
   * @throws RescaleException if the job cannot be scaled, or not now
   */
  public CompletableFuture<Rescaled> scale(Scale change) {
    requireScalable();
    return rescaler.request(change);
  }

  /**
   * Like {@link #scale}, but the tasks start anew even at the same scale, wherever they now belong.
   */
  public CompletableFuture<Rescaled> redeploy(Scale change) {
    requireScalable();
    return rescaler.request(change, /* evenIfSame= */ true);
  }

  public Optional<AutoscaleStatus> autoscaling() {
    return backend.autoscaling();
  }

  private void requireScalable() {
    if (!policy.endsEpochsByClock()) {
      throw new RescaleException(
          "A batch job cannot be scaled while it runs. Start it with another --parallelism.");
    }
    if (!durable) {
      throw new RescaleException(
          "A job without a --checkpointLocation cannot be scaled, since its state moves through the checkpoint.");
    }
    if (tenure == null) {
      throw new RescaleException(STANDS_BY);
    }
    if (isDraining()) {
      throw new RescaleException("The job is being drained, so it cannot be scaled.");
    }
  }

  public RescaleStatus rescales() {
    return rescaler.status();
  }

  public Plan plan() {
    return plan;
  }

  public JobStats jobStats() {
    return jobStats;
  }

  /** Empty without a checkpoint location. A standby gives the newest that it has seen. */
  public Optional<Commit> lastCommit() {
    Tenure owned = tenure;
    return owned == null
        ? requireNonNull(standby).standby().lastCommit()
        : owned.checkpoint().latest();
  }

  public RoleStatus role() {
    return tenure == null ? requireNonNull(standby).standby().status() : RoleStatus.OWNING;
  }

  /** Whether this process owns the job, and a standby has lately asked for its lease. */
  public boolean hasStandby() {
    return lease().filter(Lease::isWatched).isPresent();
  }

  /** Returns each task's latest status, or an empty list between two attempts. */
  public List<TaskStatus> readTasks() {
    return coordinator().map(Coordinator::readTasks).orElse(List.of());
  }

  /** Asks the tasks' stores. Between two attempts there is no answer. */
  public <T extends Serializable> CompletableFuture<List<StoreQuery.Answer<T>>> query(
      StoreQuery<T> query) {
    return runningAttempt()
        .map(running -> running.deployment().query(query))
        .orElseGet(() -> CompletableFuture.completedFuture(List.of()));
  }

  /** Starts or continues an inspection, and returns what the tasks have found meanwhile. */
  public List<Inspection.Findings> inspect(Inspection request) {
    return coordinator().map(running -> running.inspect(request)).orElse(List.of());
  }

  /** A line for each task that is in user code. */
  public String codeLocation() {
    return coordinator().map(Coordinator::codeLocation).orElse("");
  }

  private Optional<Coordinator> coordinator() {
    return runningAttempt().map(Attempt::coordinator);
  }

  private synchronized Optional<Attempt> runningAttempt() {
    return Optional.ofNullable(attempt);
  }

  /** Marks dead letters to be fed back. The result is how many exist, once that is committed. */
  public CompletableFuture<Integer> feedBack(Set<DeadLetter.Id> letters) {
    return editLetters(letters, true);
  }

  /** Discards dead letters. The result is how many existed, once that is committed. */
  public CompletableFuture<Integer> discard(Set<DeadLetter.Id> letters) {
    return editLetters(letters, false);
  }

  private CompletableFuture<Integer> editLetters(Set<DeadLetter.Id> letters, boolean feedBack) {
    return coordinator()
        .map(running -> running.editLetters(letters, feedBack))
        .orElseGet(
            () ->
                CompletableFuture.failedFuture(
                    new IllegalStateException(
                        tenure == null
                            ? STANDS_BY
                            : "The job is restarting or has ended. Try again, or stop it first.")));
  }

  /**
   * Ends the job without a further commit, and keeps standbys waiting. A standby only ends itself.
   */
  public void cancel() {
    cancelled = true;
    end(Departure.STOPPED, Attempt::cancel);
  }

  /**
   * Makes the job commit its open epoch and end, with its windows still open, and keeps standbys
   * waiting. A standby only ends itself.
   */
  public void stop() {
    end(Departure.STOPPED, running -> running.coordinator().stop());
  }

  /** As {@link #stop}, but a standby takes over, even if a stop or a cancel follows. */
  public void handOver() {
    end(Departure.HANDED_OVER, running -> running.coordinator().stop());
  }

  public synchronized boolean isDraining() {
    return draining;
  }

  /**
   * Makes the job stop reading, fire everything that is pending, commit and end.
   *
   * @throws IllegalStateException in a standby
   */
  public synchronized void drain() {
    if (tenure == null) {
      throw new IllegalStateException(STANDS_BY);
    }
    draining = true;
    if (attempt != null) {
      attempt.coordinator().drain();
    }
  }

  private synchronized void end(Departure why, Consumer<Attempt> how) {
    if (!ending && tenure != null) {
      departure = why;
    }
    if (attempt != null) {
      how.accept(attempt);
    } else if (!ending) {
      thread.interrupt();
    }
    ending = true;
  }

  private void run() {
    JobOutcome result;
    do {
      result = runTenure();
      rescaler.end("The job no longer runs in this process.", lastCommit());
    } while (result instanceof JobOutcome.Failed && standsByAgain());
    refuseInterrupts();
    Tenure last = tenure;
    try (backend;
        scratch;
        standby;
        Checkpoint unused = last == null ? null : last.checkpoint();
        rescaleDriver) {
      if (last != null && result instanceof JobOutcome.Failed failed) {
        last.failures().failed(failed.cause(), /* endsTheJob= */ true);
      }
      leave(result instanceof JobOutcome.Finished ? Departure.FINISHED : departure());
    } catch (RuntimeException e) {
      LOG.warn("Could not clean up after the job", e);
    } catch (Error e) {
      LOG.warn("Could not clean up after the job", e);
      result = result instanceof JobOutcome.Failed ? result : new JobOutcome.Failed(e);
    } finally {
      announce(result);
    }
  }

  private JobOutcome runTenure() {
    try {
      if (tenure == null) {
        Standby.Outcome waited = requireNonNull(standby).stepUntil(() -> false).orElseThrow();
        if (waited instanceof Standby.Outcome.JobEnded ended) {
          return new JobOutcome.Finished(ended.drained());
        }
        own(standby.standby().claimed().orElseThrow());
        standby.awaitStores();
      }
      return runAttempts();
    } catch (InterruptedException e) {
      return isEnding() ? endedBetweenAttempts() : new JobOutcome.Failed(e);
    } catch (Throwable t) {
      return tenure == null && isEnding() ? new JobOutcome.Cancelled() : new JobOutcome.Failed(t);
    }
  }

  private void own(Checkpoint checkpoint) {
    rescaler.resumeFrom(checkpoint.latest());
    tenure = new Tenure(checkpoint, listeners.apply(checkpoint));
    lease().ifPresent(lease -> lease.whenLost(this::interruptForTakeover));
  }

  /** A job that has nothing to do with standbys learns of a takeover as its epoch ends. */
  private void interruptForTakeover(OwnershipLostException lost) {
    if (standby != null || hasStandby()) {
      coordinator().ifPresent(running -> running.post(new TaskEvent.Failed(lost)));
    }
  }

  /** Any failure may be a symptom of a takeover, such as a sink that the new owner has fenced. */
  private boolean standsByAgain() {
    if (standby == null || isEnding() || lease().filter(Lease::isLost).isEmpty()) {
      return false;
    }
    LOG.warn("This process no longer owns the job, and stands by again.");
    Checkpoint lost = tenure().checkpoint();
    try {
      beforeRestart.returnTo(committedEpoch(), /* afterFailure= */ true);
      lost.close();
    } catch (RuntimeException e) {
      LOG.warn("Could not clean up after the job", e);
      return false;
    }
    standby.standby().waitAgain();
    restarts = newRestartStrategy();
    lastFailure = null;
    synchronized (this) {
      tenure = null;
      attempt = null;
      draining = false;
      return !ending;
    }
  }

  private void leave(Departure how) {
    lease().ifPresent(lease -> lease.leave(how));
  }

  private synchronized Departure departure() {
    return departure;
  }

  private Optional<Lease> lease() {
    return Optional.ofNullable(tenure).flatMap(owned -> owned.checkpoint().lease());
  }

  private Tenure tenure() {
    return requireNonNull(tenure);
  }

  private void announce(JobOutcome result) {
    try {
      if (result instanceof JobOutcome.Failed failed) {
        jobStats.failed(failed.cause(), /* restarted= */ false);
      }
    } finally {
      outcome.complete(result);
    }
  }

  private JobOutcome runAttempts() throws InterruptedException {
    while (true) {
      long epochBefore = committedEpoch();
      Attempt current = null;
      Throwable failure;
      try {
        current = currentOrNextAttempt();
        JobOutcome result = current.run(this::stepRescale, this::leaveIfEnding);
        if (result instanceof JobOutcome.Cancelled && goesOnAtAnotherScale()) {
          continue;
        }
        if (result instanceof JobOutcome.Finished) {
          JobEnd.record(tenure().checkpoint());
        }
        if (!(result instanceof JobOutcome.Failed failed)) {
          return result;
        }
        failure = failed.cause();
      } catch (RuntimeException e) {
        failure = e;
      } catch (OutOfMemoryError e) {
        // The channels of too many tasks may not fit, which is no reason to lose the job.
        if (current != null || rescales().underWay() == null) {
          throw e;
        }
        failure = e;
      }
      if (!clearAttempt()) {
        if (RestartStrategy.isNonRetryable(failure)) {
          return new JobOutcome.Failed(failure);
        }
        // With no attempt running, the interrupt itself caused the failure.
        return current == null ? endedBetweenAttempts() : failedWhileEnding(failure);
      }
      lastFailure = failure;
      if (rescaler.afterFailure(failure, lastCommit())
          && (current == null || !current.isStillCommitting())) {
        jobStats.failed(failure, /* restarted= */ true);
        continue;
      }
      boolean hasCommitted = committedEpoch() > epochBefore;
      if ((current == null || !current.isStillCommitting())
          && restarts.restartsCarefully(failure, hasCommitted, committingMillis(current))) {
        jobStats.failed(failure, /* restarted= */ true);
        continue;
      }
      // A batch job's tasks have had their retries, unless they failed after a commit.
      boolean batchHasCommitted = policy.hasOneLongEpoch() && hasCommitted;
      boolean batchLostExecutor = durable && failure instanceof ExecutorLostException;
      if (!canResumeMidway() && !batchHasCommitted && !batchLostExecutor) {
        return new JobOutcome.Failed(failure);
      }
      tenure().failures().failed(failure, /* endsTheJob= */ false);
      long delay = delayAfter(current, failure);
      lastFailure = restarts.cause();
      if (delay == NEVER) {
        return new JobOutcome.Failed(restarts.cause());
      }
      jobStats.failed(failure, /* restarted= */ true);
      Thread.sleep(delay);
    }
  }

  private void stepRescale(Coordinator coordinator) {
    rescaler.step(coordinator, lastCommit());
  }

  /** The stop of a rescale keeps the lease. */
  private void leaveIfEnding() {
    if (isEnding()) {
      leave(departure());
    }
  }

  private boolean goesOnAtAnotherScale() {
    if (!clearAttempt() || !rescaler.afterStop()) {
      return false;
    }
    lastFailure = null;
    beforeRestart.returnTo(committedEpoch(), /* afterFailure= */ false);
    return true;
  }

  /** A stop promises to commit what was read, which a job that has just failed cannot do. */
  private JobOutcome endedBetweenAttempts() {
    return cancelled || lastFailure == null
        ? new JobOutcome.Cancelled()
        : new JobOutcome.Failed(lastFailure);
  }

  /** A cancel just before the pause between attempts has the same outcome as one during it. */
  private JobOutcome failedWhileEnding(Throwable failure) {
    if (cancelled && canResumeMidway()) {
      LOG.warn("The job was cancelled as it failed", failure);
      return new JobOutcome.Cancelled();
    }
    return new JobOutcome.Failed(failure);
  }

  /** There is no attempt if the failure came while one was being prepared. */
  private long delayAfter(@Nullable Attempt failed, Throwable failure) {
    long delay = restarts.delayAfter(failure, committingMillis(failed));
    if (failed != null && failed.isStillCommitting()) {
      LOG.warn("The job cannot restart while a write to its checkpoint hangs");
      return NEVER;
    }
    return delay;
  }

  private long committingMillis(@Nullable Attempt failed) {
    return failed == null || !canResumeMidway() ? 0 : failed.coordinator().committingMillis();
  }

  private Attempt currentOrNextAttempt() throws InterruptedException {
    synchronized (this) {
      if (attempt != null) {
        return attempt;
      }
    }
    if (lastFailure != null) {
      // The failure may have been only a symptom of a takeover.
      tenure().checkpoint().confirmOwnership();
      beforeRestart.returnTo(committedEpoch(), /* afterFailure= */ true);
    }
    Attempt next = newAttempt();
    synchronized (this) {
      attempt = next;
      if (ending) {
        Thread.interrupted();
        next.coordinator().stop();
      }
      if (cancelled) {
        // The attempt still runs, but only to release its resources.
        next.cancel();
      }
      if (draining) {
        next.coordinator().drain();
      }
    }
    return next;
  }

  /** Each attempt has its own folder, since threads of an earlier attempt may still be running. */
  private Attempt newAttempt() throws InterruptedException {
    return new Attempt(
        rescaler.plan().with(restarts.poison()),
        backend,
        tenure().checkpoint(),
        scratch.path().resolve("attempt-" + attempts++),
        jobStats,
        clock);
  }

  /** Returns whether another attempt may follow. */
  private synchronized boolean clearAttempt() {
    attempt = null;
    return !ending;
  }

  private synchronized boolean isEnding() {
    return ending;
  }

  private synchronized void refuseInterrupts() {
    ending = true;
    Thread.interrupted();
  }

  private long committedEpoch() {
    return lastCommit().map(Commit::epoch).orElse(0L);
  }
}
