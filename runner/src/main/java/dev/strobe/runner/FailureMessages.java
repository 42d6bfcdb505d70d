package dev.strobe.runner;

import dev.strobe.execution.operator.FailureNote;
import dev.strobe.execution.operator.RecurringException;
import dev.strobe.execution.operator.StepException;
import org.apache.beam.sdk.util.UserCodeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the user why a job failed. */
final class FailureMessages {
  private static final Logger LOG = LoggerFactory.getLogger(StrobeRunner.class);

  private FailureMessages() {}

  /** Logs where the failure happened, and returns the exception that user code itself threw. */
  static Throwable report(Throwable failure) {
    Throwable cause = failure;
    while ((cause instanceof StepException
            || cause instanceof RecurringException
            || cause instanceof UserCodeException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    LOG.error(
        "{}", failure instanceof StepException ? failure.getMessage() : "The job failed", cause);
    if (failure instanceof StepException step && !step.advice().isEmpty()) {
      // A program that only catches the exception must learn of the saved call too.
      cause.addSuppressed(new FailureNote(step.getMessage()));
    }
    return cause;
  }
}
