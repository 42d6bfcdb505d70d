package dev.strobe.operators.mutation;

import dev.strobe.operators.element.LimitedBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/** A value and its earlier encoding, for detecting mutation. An unclear result means no change. */
public final class EncodedValue<T> {
  /** A group may be larger than the heap, so encoding is given up at this size. */
  private static final int MAX_BYTES = 1 << 18;

  private final T value;
  private final Coder<T> coder;
  private final byte[] before;

  private EncodedValue(T value, Coder<T> coder) throws IOException {
    this.value = value;
    this.coder = coder;
    this.before = encode(value);
  }

  static <T> @Nullable EncodedValue<T> of(T value, Coder<T> coder) {
    try {
      EncodedValue<T> snapshot = new EncodedValue<>(value, coder);
      // A coder may itself change the value, as one that compresses a sketch does.
      return Arrays.equals(snapshot.before, snapshot.encode(value)) ? snapshot : null;
    } catch (IOException | RuntimeException cannotTell) {
      // Between fused steps nothing else encodes a value, so its coder need not work.
      return null;
    }
  }

  boolean hasChanged() {
    try {
      byte[] after = encode(value);
      return !Arrays.equals(before, after) && decodesDifferently(after);
    } catch (IOException | RuntimeException cannotTell) {
      return false;
    }
  }

  /** Different bytes prove nothing: a coder may write a cache, a salt, or a set in any order. */
  private boolean decodesDifferently(byte[] after) throws IOException {
    T old = decode(before);
    T oldAgain = decode(before);
    T current = decode(after);
    if (Objects.deepEquals(old, oldAgain)) {
      return !Objects.deepEquals(old, current);
    }
    // The class has no equals method, so only a repeatable encoding can show a change.
    byte[] canonical = encode(old);
    return Arrays.equals(canonical, encode(oldAgain)) && !Arrays.equals(canonical, encode(current));
  }

  private byte[] encode(T some) throws IOException {
    byte[] bytes = LimitedBytes.encode(coder, some, MAX_BYTES);
    if (bytes == null) {
      throw new IOException("The value is too large to be checked for changes");
    }
    return bytes;
  }

  private T decode(byte[] bytes) throws IOException {
    return coder.decode(new ByteArrayInputStream(bytes));
  }
}
