package dev.strobe.flink.waiting;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedElements;
import dev.strobe.flink.beam.SavedTimer;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.util.CoderUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lists in which Flink's runner keeps the calls of a DoFn that requires stable input,
 * until a checkpoint completes. Threads may share it.
 *
 * <pre>
 * byte 0, element
 * byte 1, string id, string family, window, long time, long output time, byte time domain
 * </pre>
 */
final class StableBuffer<T> {
  static final String PREFIX = "stable-input-buffer";

  private static final List<TimeDomain> DOMAINS =
      List.of(
          TimeDomain.EVENT_TIME,
          TimeDomain.PROCESSING_TIME,
          TimeDomain.SYNCHRONIZED_PROCESSING_TIME);

  private final String label;
  private final Coder<BoundedWindow> windowCoder;
  private final SavedElements<T> elements;

  StableBuffer(Step step, ElementType<T> type, SavedElements<T> elements) {
    this.label = step.path().label();
    this.windowCoder = type.windowCoder();
    this.elements = elements;
  }

  void readNext(ByteSource in, Consumer<Element<T>> onElement, Consumer<SavedTimer> onTimer) {
    switch (in.read()) {
      case 0 -> onElement.accept(elements.decodeNext(in));
      case 1 -> onTimer.accept(readTimer(in));
      default -> throw damaged(null);
    }
  }

  private SavedTimer readTimer(ByteSource in) {
    try {
      return new SavedTimer(
          in.readString(),
          in.readString(),
          "/" + CoderUtils.encodeToBase64(windowCoder, windowCoder.decode(in)) + "/",
          in.readSortableLong(),
          in.readSortableLong(),
          DOMAINS.get(in.read()));
    } catch (IOException | RuntimeException e) {
      throw damaged(e);
    }
  }

  private SavepointException damaged(@Nullable Exception cause) {
    return new SavepointException(
        "The input that waits for \"%s\" cannot be read. Either the savepoint is damaged, or a coder has changed. Use the ones that the job had on Flink."
            .formatted(label),
        cause);
  }
}
