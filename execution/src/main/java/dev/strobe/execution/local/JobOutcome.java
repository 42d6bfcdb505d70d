package dev.strobe.execution.local;

/** How a job ended. */
public sealed interface JobOutcome {
  /** All input was processed and committed, or all that was read before a drain. */
  record Finished() implements JobOutcome {}

  record Cancelled() implements JobOutcome {}

  record Failed(Throwable cause) implements JobOutcome {}
}
