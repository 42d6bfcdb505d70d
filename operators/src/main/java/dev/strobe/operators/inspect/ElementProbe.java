package dev.strobe.operators.inspect;

import dev.strobe.execution.operator.Probe;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.LimitedBytes;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.secrets.ElementMasks;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/**
 * The probe of a step that takes and emits {@link Element}s.
 *
 * @param keys set if its input is pairs on their way into a keyed step
 * @param outputs by port; a port that carries only the engine's own records is absent
 * @param collections by port, the ids of the collections that its elements belong to
 */
public record ElementProbe(
    @Nullable Keys keys,
    Map<Integer, Output> outputs,
    Map<Integer, List<String>> collections,
    ElementMasks masks)
    implements Probe {
  private static final int LONGEST_KEY_BYTES = 1024;

  public ElementProbe(@Nullable Keys keys, Map<Integer, Output> outputs) {
    this(keys, outputs, Map.of(), ElementMasks.NONE);
  }

  /** The keys of a keyed step. */
  public record Keys(String step, Coder<?> coder) implements Serializable {}

  /**
   * One output of a step.
   *
   * @param workerEncoding set if another SDK has encoded parts of the values
   */
  public record Output(ElementType<?> type, @Nullable Encoding workerEncoding)
      implements Serializable {
    /** The encoding by which its values are shown. */
    public Encoding encoding() {
      return workerEncoding == null ? Encodings.of(type.coder()) : workerEncoding;
    }
  }

  @Override
  public @Nullable String keyedStep() {
    return keys == null ? null : keys.step();
  }

  @Override
  @SuppressWarnings("unchecked") // The coder is that of these keys.
  public byte @Nullable [] keyOf(Object element) {
    if (keys == null || !(((Element<?>) element).getValue() instanceof KV<?, ?> pair)) {
      return null;
    }
    try {
      return LimitedBytes.encode((Coder<Object>) keys.coder(), pair.getKey(), LONGEST_KEY_BYTES);
    } catch (IOException | RuntimeException e) {
      // The step itself encodes the key next, and reports the failure.
      return null;
    }
  }

  @Override
  @SuppressWarnings("unchecked") // The type is that of this port's elements.
  public @Nullable ElementCopy copy(int port, Object element, Executor helpers) {
    Output output = outputs.get(port);
    return output != null && element instanceof Element<?> windowed
        ? new ElementCopier(windowed, (ElementType<Object>) output.type(), masks).copy(helpers)
        : null;
  }
}
