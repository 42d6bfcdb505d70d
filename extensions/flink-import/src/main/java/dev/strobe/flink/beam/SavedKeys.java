package dev.strobe.flink.beam;

import dev.strobe.flink.format.SavepointException;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.Codec;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/**
 * Checks keys. Flink's runner and Strobe both store a key's nested encoding, so a key moves as it
 * is, unless the fields of its schema are now in another order. One thread uses it.
 */
public final class SavedKeys<K> {
  private static final int SHOWN_BYTES = 32;

  private final SavedValues<K> keys;
  private final Coder<K> coder;
  private final Codec<K> codec;
  private final ByteSink buffer = new ByteSink();

  public SavedKeys(Coder<K> coder) {
    this(SavedValues.unchanged("a key", coder));
  }

  /** Takes the result of {@link SavedCoders#keys}. */
  public SavedKeys(SavedValues<K> keys) {
    this.keys = keys;
    this.coder = keys.coder();
    this.codec = Codec.of(coder);
  }

  /** Returns the bytes that a new element with this key gives. It may be the same array. */
  public byte[] convert(byte[] saved) {
    byte[] key = keys.changesBytes() ? keys.convert(saved) : saved;
    var unused = check(key);
    return key;
  }

  /**
   * Decodes a key that needs no conversion, or has had it.
   *
   * @throws SavepointException if no new element's key would have these bytes
   */
  public K check(byte[] saved) {
    K key;
    try {
      key = codec.fromBytes(saved);
      codec.write(key, buffer.reset());
    } catch (RuntimeException | OutOfMemoryError e) {
      // Beam's coders allocate whatever length they read.
      throw foreign(saved, e);
    }
    if (!Arrays.equals(saved, 0, saved.length, buffer.array(), 0, buffer.size())) {
      throw foreign(saved, null);
    }
    return key;
  }

  private SavepointException foreign(byte[] key, @Nullable Throwable cause) {
    return new SavepointException(
        ("The savepoint has a key (hex %s) that this job's key coder, %s, cannot have written."
                + " Use the key coder that the job had on Flink, or drop the state with --dropState.")
            .formatted(HexFormat.of().formatHex(key, 0, Math.min(key.length, SHOWN_BYTES)), coder),
        cause);
  }
}
