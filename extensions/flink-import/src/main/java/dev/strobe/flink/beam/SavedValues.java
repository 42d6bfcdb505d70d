package dev.strobe.flink.beam;

import dev.strobe.flink.format.SavepointException;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values of one saved state, checks them, and gives them in the nested encoding of the
 * new job's coder. Get one from {@link SavedCoders}. Threads may share it.
 */
public final class SavedValues<T> {
  private final String label;
  private final Coder<T> coder;
  private final Codec<T> codec;
  private final Codec<?> savedCodec;
  private final @Nullable UnaryOperator<byte[]> evolution;

  /** Whether a value is a length and then any bytes, which need no decoding. */
  private final boolean isSized;

  SavedValues(
      String label,
      Coder<T> coder,
      Coder<?> savedCoder,
      @Nullable UnaryOperator<byte[]> evolution) {
    this.label = label;
    this.coder = coder;
    this.codec = Codec.of(coder);
    this.savedCodec = Codec.of(savedCoder);
    this.evolution = evolution;
    this.isSized = savedCoder instanceof StringUtf8Coder || savedCoder instanceof ByteArrayCoder;
  }

  /** For values whose coder cannot have changed, such as a pane's. The label is for errors. */
  public static <T> SavedValues<T> unchanged(String label, Coder<T> coder) {
    return new SavedValues<>(label, coder, coder, null);
  }

  /** Converts bytes that hold exactly one value. The result may be the same array. */
  public byte[] convert(byte[] saved) {
    ByteSource in = new ByteSource(saved);
    skip(in);
    requireEnd(in);
    return evolve(saved);
  }

  /** Converts the next value. */
  public byte[] convertNext(ByteSource in) {
    int start = in.position();
    skip(in);
    return evolve(Arrays.copyOfRange(in.array(), start, in.position()));
  }

  /** Decodes bytes that hold exactly one value. */
  public T decode(byte[] saved) {
    ByteSource in = new ByteSource(saved);
    T value = decodeNext(in);
    requireEnd(in);
    return value;
  }

  public T decodeNext(ByteSource in) {
    return read(codec, evolution == null ? in : new ByteSource(convertNext(in)));
  }

  Coder<T> coder() {
    return coder;
  }

  boolean changesBytes() {
    return evolution != null;
  }

  private void skip(ByteSource in) {
    if (!isSized) {
      read(savedCodec, in);
      return;
    }
    try {
      in.take(in.readLength());
    } catch (RuntimeException e) {
      throw unreadable(e);
    }
  }

  private <V> V read(Codec<V> reader, ByteSource in) {
    try {
      return reader.read(in);
    } catch (RuntimeException | OutOfMemoryError e) {
      // Beam's coders allocate whatever length they read.
      throw unreadable(e);
    }
  }

  private byte[] evolve(byte[] saved) {
    try {
      return evolution == null ? saved : evolution.apply(saved);
    } catch (RuntimeException e) {
      throw unreadable(e);
    }
  }

  private void requireEnd(ByteSource in) {
    if (in.hasMore()) {
      throw unreadable(new IllegalStateException("bytes are left over"));
    }
  }

  SavepointException unreadable(Throwable cause) {
    return new SavepointException(
        ("The savepoint has a value of %s that %s cannot read (%s). Either the savepoint is damaged,"
                + " or the coder or its class has changed. Use the ones that the job had on Flink,"
                + " or drop the state with --dropState.")
            .formatted(label, coder, cause.getMessage()),
        cause);
  }
}
