package dev.strobe.operators.element;

import java.util.function.ToIntFunction;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.values.KV;

/** Encodes and hashes one key at a time into a buffer of its own. */
public final class KeyEncoder<K> {
  private final Codec<K> codec;
  private final KeyHasher hasher;
  private final ByteSink buffer = new ByteSink();

  public KeyEncoder(Coder<K> coder) {
    this.codec = Codec.of(coder);
    this.hasher = new KeyHasher(coder);
  }

  /** Returns the key's hash, and leaves its bytes in {@link #encoded}. */
  public int encode(K key) {
    codec.write(key, buffer.reset());
    return hasher.hash(buffer.array(), 0, buffer.size());
  }

  public ByteSink encoded() {
    return buffer;
  }

  /** The function from a key-value element to the hash of its key. */
  @SuppressWarnings("unchecked") // The planner routes by key only where the coder is a KvCoder.
  public static <T> ToIntFunction<T> keyHashOf(Coder<T> pairCoder) {
    KeyEncoder<Object> encoder = new KeyEncoder<>(((KvCoder<Object, ?>) pairCoder).getKeyCoder());
    return pair -> encoder.encode(((KV<Object, ?>) pair).getKey());
  }
}
