package dev.strobe.execution.local;

import dev.strobe.execution.operator.Services;
import dev.strobe.execution.plan.Plan;
import dev.strobe.state.Checkpoint;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A plan running on threads of this JVM. Any thread may call its methods. */
public final class LocalJob {
  private static final Logger LOG = LoggerFactory.getLogger(LocalJob.class);

  private final Checkpoint checkpoint;
  private final ScratchFolder scratch;
  private final Attempt attempt;
  private final CompletableFuture<JobOutcome> outcome = new CompletableFuture<>();

  private LocalJob(Checkpoint checkpoint, ScratchFolder scratch, Attempt attempt) {
    this.checkpoint = checkpoint;
    this.scratch = scratch;
    this.attempt = attempt;
  }

  /**
   * Starts the job from the checkpoint's last commit. The job owns the checkpoint from here on,
   * even if this throws.
   *
   * @throws IllegalArgumentException if the checkpoint does not fit the plan
   * @throws StepFailure if a source fails to split
   */
  public static LocalJob start(
      Plan plan, JobSettings settings, Checkpoint checkpoint, Services services) {
    ScratchFolder scratch = null;
    try {
      scratch = ScratchFolder.create();
      LocalJob job =
          new LocalJob(
              checkpoint,
              scratch,
              new Attempt(plan, settings, checkpoint, services, scratch.path()));
      // Not a daemon: a job that was started without waiting keeps its process alive.
      Thread coordinator = new Thread(job::run, "strobe-coordinator");
      coordinator.setDaemon(false);
      coordinator.start();
      return job;
    } catch (RuntimeException | Error e) {
      checkpoint.close();
      if (scratch != null) {
        scratch.close();
      }
      throw e;
    }
  }

  /** Completes once the job has ended and released its threads, memory and files. */
  public CompletableFuture<JobOutcome> outcome() {
    return outcome;
  }

  /** Stops the job without a further commit. */
  public void cancel() {
    attempt.cancel();
  }

  /** Has the job stop reading, fire everything that is pending, commit and end. */
  public void drain() {
    attempt.drain();
  }

  private void run() {
    JobOutcome result;
    try {
      result = attempt.run();
    } catch (Throwable t) {
      result = new JobOutcome.Failed(t);
    }
    try {
      checkpoint.close();
      scratch.close();
    } catch (RuntimeException e) {
      LOG.warn("Could not clean up after the job", e);
    } finally {
      outcome.complete(result);
    }
  }
}
