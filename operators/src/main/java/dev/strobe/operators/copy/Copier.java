package dev.strobe.operators.copy;

import dev.strobe.operators.element.Codec;
import java.util.function.Function;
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

  /** Returns what to pass on now for a value that was copied earlier. */
  default T choose(T original, T copy) {
    return copy;
  }

  static <T> Copier<T> of(Coder<T> coder) {
    return of(coder, OfImmutables::new);
  }

  /**
   * Takes more values than {@link #of}, but its copies may be used only through {@link #choose}.
   *
   * @param mayBeEncoded false if the next step takes objects, so that no coder can reject them
   */
  static <T> Copier<T> ofOutput(Coder<T> coder, boolean mayBeEncoded) {
    return of(coder, other -> new FlatCopier<>(other, mayBeEncoded));
  }

  @SuppressWarnings("unchecked") // Each copier is made for the coder of its values.
  private static <T> Copier<T> of(Coder<T> coder, Function<Coder<?>, Copier<?>> forOthers) {
    if (coder.getClass() == KvCoder.class) {
      KvCoder<?, ?> pairs = (KvCoder<?, ?>) coder;
      return (Copier<T>)
          new OfPairs<>(of(pairs.getKeyCoder(), forOthers), of(pairs.getValueCoder(), forOthers));
    }
    CoderKind kind = CoderKind.of(coder);
    if (kind != null) {
      return new FieldCopier<>(coder, kind);
    }
    return (Copier<T>) forOthers.apply(coder);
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
    @SuppressWarnings("ReferenceEquality") // Only a part that was not its copy needs a new pair.
    public KV<K, V> choose(KV<K, V> original, KV<K, V> copy) {
      K key = keys.choose(original.getKey(), copy.getKey());
      V value = values.choose(original.getValue(), copy.getValue());
      return key == copy.getKey() && value == copy.getValue() ? copy : KV.of(key, value);
    }

    @Override
    public long bytes() {
      return keys.bytes() + values.bytes();
    }
  }
}
