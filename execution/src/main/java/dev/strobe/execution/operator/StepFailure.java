package dev.strobe.execution.operator;

/** An exception from an operator, with the name of its step. */
public final class StepFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public StepFailure(String step, int partition, long epoch, Throwable cause) {
    super("Transform \"%s\" failed in task %d, epoch %d".formatted(step, partition, epoch), cause);
  }
}
