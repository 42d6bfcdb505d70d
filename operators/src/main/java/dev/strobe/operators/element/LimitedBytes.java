package dev.strobe.operators.element;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/** Encodes a value, and gives up at a size. */
public final class LimitedBytes extends ByteArrayOutputStream {
  private final int limit;
  private boolean exceeded;

  private LimitedBytes(int limit) {
    this.limit = limit;
  }

  /** Returns null if the value is too large. */
  public static <T> byte @Nullable [] encode(Coder<T> coder, @Nullable T value, int limit)
      throws IOException {
    LimitedBytes out = new LimitedBytes(limit);
    try {
      coder.encode(value, out);
    } catch (IOException | RuntimeException e) {
      if (!out.exceeded) {
        throw e;
      }
    }
    return out.exceeded ? null : out.toByteArray();
  }

  @Override
  public synchronized void write(int one) {
    reserve(1);
    super.write(one);
  }

  @Override
  public synchronized void write(byte[] bytes, int from, int length) {
    reserve(length);
    super.write(bytes, from, length);
  }

  private void reserve(int more) {
    if (more > limit - count) {
      exceeded = true;
      throw new IllegalStateException("The value is too large");
    }
  }
}
