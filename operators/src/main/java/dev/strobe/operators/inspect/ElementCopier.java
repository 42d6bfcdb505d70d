package dev.strobe.operators.inspect;

import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.LimitedBytes;
import dev.strobe.operators.secrets.ElementMasks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.jspecify.annotations.Nullable;

/**
 * Copies one element for a sample. Between fused steps nothing else encodes a value, so its coder
 * may throw or hang. It therefore runs on another thread, which the task waits for only briefly.
 */
final class ElementCopier {
  private static final int MOST_BYTES = 32 * 1024;
  private static final int MOST_WINDOWS = 10;
  private static final long MOST_MILLIS = 250;

  private final Element<?> element;
  private final ElementType<Object> type;
  private final ElementMasks masks;

  ElementCopier(Element<?> element, ElementType<Object> type, ElementMasks masks) {
    this.element = element;
    this.type = type;
    this.masks = masks;
  }

  ElementCopy copy(Executor helpers) {
    try {
      // Outside the time limit, which is for the coder.
      masks.prepare();
      Set<String> notes = new LinkedHashSet<>();
      Object value = new Abridger(notes).abridge(element.getValue(), type.coder());
      FutureTask<ElementCopy> work = new FutureTask<>(() -> encode(value, notes));
      helpers.execute(work);
      try {
        return work.get(MOST_MILLIS, TimeUnit.MILLISECONDS);
      } finally {
        work.cancel(true);
      }
    } catch (TimeoutException e) {
      return without("its coder took more than %d ms".formatted(MOST_MILLIS), List.of());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return without("its task was interrupted", List.of());
    } catch (ExecutionException e) {
      return without(describe(e.getCause()), List.of());
    } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
      return without(describe(e), List.of());
    }
  }

  private ElementCopy encode(@Nullable Object value, Set<String> notes)
      throws IOException, IllegalAccessException {
    List<byte[]> windows = new ArrayList<>();
    for (BoundedWindow window : element.getWindows().stream().limit(MOST_WINDOWS).toList()) {
      Optional.ofNullable(LimitedBytes.encode(type.windowCoder(), window, MOST_BYTES))
          .ifPresent(windows::add);
    }
    if (windows.size() < element.getWindows().size()) {
      notes.add("It is in %d windows.".formatted(element.getWindows().size()));
    }
    Optional<String> obstacle = new LazyParts().obstacleIn(value);
    if (obstacle.isPresent()) {
      return without(obstacle.get(), windows);
    }
    try {
      byte[] bytes = LimitedBytes.encode(type.coder(), value, MOST_BYTES);
      return bytes == null
          ? without("it is larger than %d KiB".formatted(MOST_BYTES / 1024), windows)
          : with(masks.hide(type.coder(), bytes), windows, List.copyOf(notes));
    } catch (IOException | RuntimeException e) {
      return without(describe(e), windows);
    }
  }

  /** The message is left out, since making it may run more of the user's code. */
  private static String describe(@Nullable Throwable failure) {
    return "its coder threw " + (failure == null ? "an error" : failure.getClass().getName());
  }

  private ElementCopy without(String reason, List<byte[]> windows) {
    return with(null, windows, List.of("The value is not shown, since " + reason + "."));
  }

  private ElementCopy with(byte @Nullable [] value, List<byte[]> windows, List<String> notes) {
    PaneInfo pane = element.getPaneInfo();
    return new ElementCopy(
        value,
        element.getTimestamp().getMillis(),
        windows,
        new ElementCopy.Pane(
            pane.getTiming().name(), pane.getIndex(), pane.isFirst(), pane.isLast()),
        notes);
  }
}
