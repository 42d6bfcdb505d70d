package dev.strobe.operators.element;

import java.io.Serializable;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.WindowingStrategy;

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

  public static long expiryOf(long maxTimestamp, long lateness) {
    return lateness > END_OF_GLOBAL_WINDOW - maxTimestamp
        ? END_OF_GLOBAL_WINDOW
        : maxTimestamp + lateness;
  }
}
