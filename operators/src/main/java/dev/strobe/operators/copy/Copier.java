package dev.strobe.operators.copy;

import dev.strobe.operators.element.Codec;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/**
 * Saves values from later changes without encoding them, for one thread. It takes only values that
 * their coder is sure to accept, so that a rejection is still found by whoever encodes the others.
 */
public interface Copier<T> {
  /** Returns a copy, the value itself if it can never change, or null if it must be encoded. */
  @Nullable T copy(@Nullable T value);

  /** About how large the last copy is. */
  long bytes();

  @SuppressWarnings("unchecked") // A KvCoder's values are pairs.
  static <T> Copier<T> of(Coder<T> coder) {
    if (coder.getClass() == KvCoder.class) {
      return (Copier<T>) OfPairs.of((KvCoder<?, ?>) coder);
    }
    CoderKind kind = CoderKind.of(coder);
    return kind == null ? new OfImmutables<>(coder) : new FieldCopier<>(coder, kind);
  }

  /** Takes strings, numbers and the like. */
  final class OfImmutables<T> implements Copier<T> {
    private final Codec<T> codec;
    private int bytes;

    private OfImmutables(Coder<T> coder) {
      this.codec = Codec.of(coder);
    }

    @Override
    public @Nullable T copy(@Nullable T value) {
      bytes = value == null ? -1 : codec.immutableSize(value);
      return bytes < 0 ? null : value;
    }

    @Override
    public long bytes() {
      return bytes;
    }
  }

  /** Takes a pair if it can take both of its parts. */
  record OfPairs<K, V>(Copier<K> keys, Copier<V> values) implements Copier<KV<K, V>> {
    private static <K, V> OfPairs<K, V> of(KvCoder<K, V> coder) {
      return new OfPairs<>(Copier.of(coder.getKeyCoder()), Copier.of(coder.getValueCoder()));
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A part is its own copy if it cannot change.
    public @Nullable KV<K, V> copy(@Nullable KV<K, V> pair) {
      if (pair == null) {
        return null;
      }
      K key = keys.copy(pair.getKey());
      V value = key == null ? null : values.copy(pair.getValue());
      if (key == null || value == null) {
        return null;
      }
      return key == pair.getKey() && value == pair.getValue() ? pair : KV.of(key, value);
    }

    @Override
    public long bytes() {
      return keys.bytes() + values.bytes();
    }
  }
}
