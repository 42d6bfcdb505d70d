package dev.strobe.operators.stored;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.plan.Step;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.splittable.SplittableSpec;
import dev.strobe.operators.state.KeySpace;

/** Tells how far an entry of a step's store holds back the step's output watermark. */
public interface StoredHolds {
  /** Returns {@code NEVER} for an entry that holds nothing. */
  long holdOf(byte[] key, byte[] value);

  /** One thread uses the result. Whatever it does not know holds at the start of time. */
  static StoredHolds of(Step step) {
    Layout layout = Layout.parse(requireNonNull(step.stateLayout()));
    if (layout.hasRows()) {
      return ofRows();
    } else if (layout.kind() == Layout.Kind.WAITING) {
      return (key, value) -> new ByteSource(value).readLong();
    } else if (step.factory() instanceof SplittableSpec<?> spec) {
      ElementCodec<?> work = new ElementCodec<>(spec.work());
      return (key, value) -> {
        ByteSource residual = new ByteSource(value);
        var unused = work.read(residual);
        return residual.readLong();
      };
    }
    return (key, value) -> START_OF_TIME;
  }

  private static StoredHolds ofRows() {
    byte eventTimes = KeySpace.EVENT_TIMES.prefix()[0];
    byte holds = KeySpace.HOLDS.prefix()[0];
    byte records = KeySpace.RECORDS.prefix()[0];
    return (key, value) -> {
      if (key[0] == eventTimes || key[0] == holds) {
        return new ByteSource(key, 1, key.length).readSortableLong();
      }
      return key[0] == records ? START_OF_TIME : NEVER;
    };
  }
}
