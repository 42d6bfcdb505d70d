package dev.strobe.portable.stage;

import static dev.strobe.execution.operator.Time.END_OF_TIME;
import static dev.strobe.execution.operator.Time.NEVER;

import dev.strobe.execution.operator.EpochControl;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorTime;
import dev.strobe.portable.worker.Program;
import dev.strobe.translation.primitives.Writers;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;

/**
 * Holds back the end of a stage's output until the stage's work is committed.
 *
 * <p>A writer may use an empty side input only to say that an earlier step is done, as Python's
 * does once it has deleted old files. With no element to wait for, the next step would act at once,
 * and a crash would repeat the deletion after it.
 */
final class EndHold {
  /** A view of the global window is not yet taken for empty at this watermark. */
  private static final long BEFORE_THE_END = GlobalWindow.INSTANCE.maxTimestamp().getMillis() - 1;

  private final OperatorTime time;
  private final EpochControl epochs;
  private boolean hasEnded;
  private boolean isCommitted;

  EndHold(OperatorContext context) {
    this.time = context.time();
    this.epochs = context.epochs();
  }

  static boolean isNeededBy(Program program) {
    return program.descriptor().getTransformsMap().values().stream()
        .anyMatch(step -> step.containsAnnotations(Writers.MAKES_STABLE_SIDE_INPUT));
  }

  /** Call it whenever the stage has run all of its input so far. */
  void caughtUp() {
    if (!hasEnded && time.inputWatermark() >= END_OF_TIME) {
      hasEnded = true;
      epochs.requestCommit();
      epochs.afterCommit(
          notice -> {
            isCommitted = true;
            epochs.announceWork();
          });
    }
  }

  long eventTime() {
    return isCommitted ? NEVER : BEFORE_THE_END;
  }
}
