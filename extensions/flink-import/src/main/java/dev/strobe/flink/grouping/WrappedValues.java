package dev.strobe.flink.grouping;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedByteArrays;
import dev.strobe.flink.beam.SavedLists;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.grouping.WindowState;
import java.io.IOException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.util.CoderUtils;

/**
 * The buffers of a GroupByKey of Beam 2.62, whose runner keeps each value as a byte array with its
 * outer encoding. The savepoint then does not tell the values' coder, so each must decode.
 */
final class WrappedValues<T> implements SavedBuffers {
  private final Step step;
  private final Coder<T> coder;
  private final Codec<T> codec;

  WrappedValues(Step step, Coder<T> coder) {
    this.step = step;
    this.coder = coder;
    this.codec = Codec.of(coder);
  }

  /** Values that are byte arrays themselves read the same either way. */
  static boolean areIn(SavedOperator operator, StateInfo buffers) {
    return SavedByteArrays.areWrittenBy(buffers.values())
        && operator.keyedStates().stream()
            .noneMatch(state -> state.name().equals(WindowState.PANE_INFO));
  }

  @Override
  public WindowState.Buffer read(byte[] saved) {
    return action -> SavedLists.forEach(saved, in -> action.accept(unwrap(in)));
  }

  private byte[] unwrap(ByteSource in) {
    try {
      return codec.toBytes(CoderUtils.decodeFromByteArray(coder, in.readSized()));
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // Beam's coders allocate whatever length they read.
      throw new SavepointException(
          ("The savepoint has a value of \"%s\" that %s cannot read (%s). Use the coder that the"
                  + " job had on Flink, or drop the state with --dropState.")
              .formatted(step.path().label(), coder, e.getMessage()),
          e);
    }
  }
}
