package dev.strobe.runner.replay;

import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.StepException;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.state.Checkpoint;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves the calls that fail a job, and adds to each error where its call is. For one thread. */
public final class FailureSaver implements RunningJob.FailureListener {
  private static final Logger LOG = LoggerFactory.getLogger(FailureSaver.class);

  private record Saved(String step, String description, boolean isExact, String advice) {}

  private final Checkpoint checkpoint;
  private final Launch launch;
  private @Nullable Saved last;

  public FailureSaver(Checkpoint checkpoint, Launch launch) {
    this.checkpoint = checkpoint;
    this.launch = launch;
  }

  /**
   * A call that is not exact is saved only if the job ends on it. After a restart it either passes,
   * or fails again exactly.
   */
  @Override
  public void failed(Throwable failure, boolean endsTheJob) {
    StepException error = StepException.in(failure).orElse(null);
    CallRecord call = error == null ? null : error.call();
    if (error == null || call == null) {
      return;
    }
    // A job that gives up reports its first failure, of which a restart has left a better record.
    if (endsTheJob
        && !call.isExact()
        && last != null
        && last.isExact()
        && last.step().equals(call.step())) {
      error.advise(
          isSaved(call)
              ? last.advice()
              : "After a restart it failed on " + last.description() + ". " + last.advice());
      return;
    }
    if ((call.isExact() || endsTheJob) && !isSaved(call)) {
      try {
        String file =
            checkpoint.saveFailure(
                new SavedFailure(launch.arguments(), FailedCall.parse(call.contents())).encode());
        last = new Saved(call.step(), call.description(), call.isExact(), adviceFor(file));
      } catch (RuntimeException e) {
        LOG.warn("The failed call could not be saved: {}", e.getMessage());
      }
    }
    if (last != null && isSaved(call)) {
      error.advise(last.advice());
    }
  }

  private boolean isSaved(CallRecord call) {
    return last != null
        && last.step().equals(call.step())
        && last.description().equals(call.description())
        && (last.isExact() || !call.isExact());
  }

  private String adviceFor(String file) {
    return "The call is saved in %s. To make it again, run: %s"
        .formatted(file, launch.commandFor(file));
  }
}
