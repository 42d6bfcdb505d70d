package dev.strobe.operators.element;

import java.io.Serializable;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Instant;

/** How the elements of a collection are encoded and windowed. */
public record ElementType<T>(Coder<T> coder, WindowingStrategy<?, ?> windowing)
    implements Serializable {
  /** No window lives past this. */
  public static final long END_OF_GLOBAL_WINDOW = GlobalWindow.INSTANCE.maxTimestamp().getMillis();

  @SuppressWarnings("unchecked") // It is only given windows that its own WindowFn made.
  public Coder<BoundedWindow> windowCoder() {
    return (Coder<BoundedWindow>) windowing.getWindowFn().windowCoder();
  }

  public <OtherT> ElementType<OtherT> withCoder(Coder<OtherT> other) {
    return new ElementType<>(other, windowing);
  }

  /** The last watermark at which a window with this last timestamp still takes elements. */
  public long expiryOf(long maxTimestamp) {
    return expiryOf(maxTimestamp, windowing.getAllowedLateness().getMillis());
  }

  /** The last watermark at which all windows of an element with this timestamp take it. */
  @SuppressWarnings("unchecked") // It is given no element, and only its windows' ends are read.
  public long expiryAt(long timestamp) {
    WindowFn<Object, BoundedWindow> fn = (WindowFn<Object, BoundedWindow>) windowing.getWindowFn();
    try {
      return expiryOf(
          fn
              .assignWindows(
                  fn.new AssignContext() {
                    @Override
                    public Object element() {
                      throw new UnsupportedOperationException();
                    }

                    @Override
                    public Instant timestamp() {
                      return Instant.ofEpochMilli(timestamp);
                    }

                    @Override
                    public BoundedWindow window() {
                      throw new UnsupportedOperationException();
                    }
                  })
              .stream()
              .mapToLong(window -> window.maxTimestamp().getMillis())
              .min()
              .orElse(timestamp));
    } catch (Exception needsMoreThanTime) {
      // No window ends before its element's timestamp.
      return expiryOf(timestamp);
    }
  }

  public static long expiryOf(long maxTimestamp, long lateness) {
    return lateness > END_OF_GLOBAL_WINDOW - maxTimestamp
        ? END_OF_GLOBAL_WINDOW
        : maxTimestamp + lateness;
  }
}
