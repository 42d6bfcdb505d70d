package dev.strobe.operators.element;

import dev.strobe.operators.beam.SerialVersions;
import java.io.IOException;
import java.util.Arrays;
import org.apache.beam.sdk.coders.BooleanCoder;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.DoubleCoder;
import org.apache.beam.sdk.coders.InstantCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.util.UserCodeException;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A Beam coder adapted to {@link ByteSink} and {@link ByteSource}. It writes the coder's nested
 * encoding, and bypasses the coder for the most common types to avoid copies.
 */
public abstract class Codec<T> {

  public abstract void write(T value, ByteSink out);

  public abstract T read(ByteSource in);

  /** About how large a value is, if it can never change and is sure to encode. Otherwise -1. */
  public int immutableSize(T value) {
    return -1;
  }

  @SuppressWarnings("unchecked") // Each branch has checked the coder's class, and so its type.
  public static <T> Codec<T> of(Coder<T> coder) {
    Class<?> type = coder.getClass();
    Codec<?> codec;
    if (type == VarLongCoder.class) {
      codec = new OfLong();
    } else if (type == VarIntCoder.class) {
      codec = new OfInteger();
    } else if (type == StringUtf8Coder.class) {
      codec = new OfString();
    } else if (type == ByteArrayCoder.class) {
      codec = new OfBytes();
    } else if (type == IntervalWindow.IntervalWindowCoder.class) {
      codec = new OfIntervalWindow();
    } else if (type == KvCoder.class) {
      codec = new OfPair<>((KvCoder<?, ?>) coder);
    } else {
      codec = new OfCoder<>(coder);
    }
    return (Codec<T>) codec;
  }

  /** A codec that copies a sized field's bytes. Use {@link #readSized} and {@link #writeSized}. */
  public static Codec<byte[]> undecoded() {
    return new Undecoded();
  }

  public final byte[] toBytes(T value) {
    ByteSink out = new ByteSink(32);
    write(value, out);
    return out.toByteArray();
  }

  public final T fromBytes(byte[] bytes) {
    return read(new ByteSource(bytes));
  }

  /** Writes the length and then the value, so that it can be skipped or copied without decoding. */
  public final void writeSized(T value, ByteSink out) {
    int start = out.beginSized();
    write(value, out);
    out.endSized(start);
  }

  public final T readSized(ByteSource in) {
    int outerLimit = in.enterSized();
    T value = read(in);
    in.leaveSized(outerLimit);
    return value;
  }

  private static <V> V present(@Nullable V value, String type) {
    if (value == null) {
      throw UserCodeException.wrap(
          new CoderException(
              "cannot encode a null " + type + ". To allow nulls, use a NullableCoder."));
    }
    return value;
  }

  private static final class OfCoder<T> extends Codec<T> {
    private final Coder<T> coder;

    private final boolean isOfImmutables;

    OfCoder(Coder<T> coder) {
      this.coder = coder;
      this.isOfImmutables =
          coder instanceof DoubleCoder
              || coder instanceof BooleanCoder
              || coder instanceof InstantCoder;
    }

    @Override
    public int immutableSize(T value) {
      return isOfImmutables && value != null ? Long.BYTES : -1;
    }

    @Override
    public void write(T value, ByteSink out) {
      try {
        coder.encode(value, out);
      } catch (IOException e) {
        throw UserCodeException.wrap(e);
      }
    }

    @Override
    public T read(ByteSource in) {
      int start = in.position();
      try {
        return coder.decode(in);
      } catch (IOException e) {
        return readOfAnotherBeam(in.select(start, in.position() + in.available()), e);
      }
    }

    private T readOfAnotherBeam(ByteSource in, IOException failure) {
      byte[] stored = Arrays.copyOfRange(in.array(), in.position(), in.position() + in.available());
      ByteSource renewed = new ByteSource(SerialVersions.renew(stored));
      if (Arrays.equals(stored, renewed.array())) {
        throw UserCodeException.wrap(failure);
      }
      try {
        T value = coder.decode(renewed);
        in.take(renewed.position());
        return value;
      } catch (IOException e) {
        throw UserCodeException.wrap(e);
      }
    }
  }

  private static final class Undecoded extends Codec<byte[]> {
    @Override
    public void write(byte[] value, ByteSink out) {
      out.write(value);
    }

    @Override
    public byte[] read(ByteSource in) {
      int from = in.take(in.available());
      return Arrays.copyOfRange(in.array(), from, in.position());
    }
  }

  private static final class OfLong extends Codec<Long> {
    @Override
    public int immutableSize(@Nullable Long value) {
      return value == null ? -1 : Long.BYTES;
    }

    @Override
    public void write(Long value, ByteSink out) {
      out.writeVarLong(present(value, "Long"));
    }

    @Override
    public Long read(ByteSource in) {
      return in.readVarLong();
    }
  }

  private static final class OfInteger extends Codec<Integer> {
    @Override
    public int immutableSize(@Nullable Integer value) {
      return value == null ? -1 : Integer.BYTES;
    }

    @Override
    public void write(Integer value, ByteSink out) {
      out.writeVarLong(Integer.toUnsignedLong(present(value, "Integer")));
    }

    @Override
    public Integer read(ByteSource in) {
      return in.readVarInt();
    }
  }

  private static final class OfString extends Codec<String> {
    @Override
    public int immutableSize(@Nullable String value) {
      return value == null ? -1 : value.length();
    }

    @Override
    public void write(String value, ByteSink out) {
      out.writeString(present(value, "String"));
    }

    @Override
    public String read(ByteSource in) {
      return in.readString();
    }
  }

  private static final class OfBytes extends Codec<byte[]> {
    @Override
    public void write(byte[] value, ByteSink out) {
      out.writeSized(present(value, "byte[]"));
    }

    @Override
    public byte[] read(ByteSource in) {
      return in.readSized();
    }
  }

  private static final class OfIntervalWindow extends Codec<IntervalWindow> {
    @Override
    public void write(IntervalWindow window, ByteSink out) {
      long end = window.end().getMillis();
      out.writeSortableLong(end);
      out.writeVarLong(end - window.start().getMillis());
    }

    @Override
    public IntervalWindow read(ByteSource in) {
      long end = in.readSortableLong();
      return new IntervalWindow(
          Instant.ofEpochMilli(end - in.readVarLong()), Instant.ofEpochMilli(end));
    }
  }

  private static final class OfPair<K, V> extends Codec<KV<K, V>> {
    private final Codec<K> keys;
    private final Codec<V> values;

    OfPair(KvCoder<K, V> coder) {
      this.keys = of(coder.getKeyCoder());
      this.values = of(coder.getValueCoder());
    }

    @Override
    public int immutableSize(@Nullable KV<K, V> pair) {
      if (pair == null) {
        return -1;
      }
      int key = keys.immutableSize(pair.getKey());
      int value = values.immutableSize(pair.getValue());
      return key < 0 || value < 0 ? -1 : key + value;
    }

    @Override
    public void write(KV<K, V> pair, ByteSink out) {
      keys.write(present(pair, "KV").getKey(), out);
      values.write(pair.getValue(), out);
    }

    @Override
    public KV<K, V> read(ByteSource in) {
      return KV.of(keys.read(in), values.read(in));
    }
  }
}
