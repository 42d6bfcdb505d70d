package dev.strobe.operators.copy;

import static java.lang.invoke.MethodType.methodType;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.Codec;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/**
 * Spares the decoding of output that has the user's own coder, if no field holds an object that can
 * change. A value that may be encoded later is also encoded here, since that coder may reject any.
 *
 * <p>Such a coder may decode to a constant whose identity matters. So the copy stands in only for
 * an original that has changed.
 */
final class FlatCopier<T> implements Copier<T> {
  /** A plain class, with a handle that tests whether two of its objects have the same fields. */
  private record Shape(PlainClass plain, MethodHandle comparer, List<Field> references) {
    Shape(PlainClass plain) throws ReflectiveOperationException {
      this(
          plain,
          comparerOf(plain),
          plain.fields().stream().filter(field -> !field.getType().isPrimitive()).toList());
    }

    long bytesOf(Object value) throws IllegalAccessException {
      long bytes = plain.primitiveBytes();
      for (int i = 0; i < references.size(); i++) {
        bytes +=
            OBJECT_BYTES
                + (references.get(i).get(value) instanceof String text ? 2L * text.length() : 0);
      }
      return bytes;
    }
  }

  private static final int OBJECT_BYTES = 40;

  private static final ClassValue<Optional<Shape>> SHAPES =
      new ClassValue<>() {
        @Override
        protected Optional<Shape> computeValue(Class<?> type) {
          PlainClass plain = PlainClass.of(type);
          try {
            return plain == null || !plain.fields().stream().allMatch(FlatCopier::isFlat)
                ? Optional.empty()
                : Optional.of(new Shape(plain));
          } catch (ReflectiveOperationException unfit) {
            return Optional.empty();
          }
        }
      };

  private final Codec<T> codec;
  private final ByteSink trial = new ByteSink(0);
  private final boolean mayBeEncoded;
  private long bytes;

  FlatCopier(Coder<T> coder, boolean mayBeEncoded) {
    this.mayBeEncoded = mayBeEncoded;
    this.codec = Codec.of(coder);
  }

  @Override
  @SuppressWarnings("unchecked") // A copy has its value's class.
  public @Nullable T copy(@Nullable T value) {
    if (value == null) {
      return null;
    }
    bytes = codec.immutableSize(value);
    if (bytes >= 0) {
      return value;
    }
    Shape shape = SHAPES.get(value.getClass()).orElse(null);
    if (shape == null) {
      return null;
    }
    try {
      if (mayBeEncoded) {
        codec.write(value, trial.reset());
      }
      bytes = shape.bytesOf(value);
      return shape.plain().isFinal() ? value : (T) shape.plain().shallowCopy(value);
    } catch (ReflectiveOperationException | RuntimeException rejected) {
      return null;
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A value is its own copy if it cannot change.
  public T choose(T original, T copy) {
    if (original == copy) {
      return original;
    }
    MethodHandle comparer = SHAPES.get(copy.getClass()).orElseThrow().comparer();
    try {
      return (boolean) comparer.invokeExact((Object) original, (Object) copy) ? original : copy;
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public long bytes() {
    return bytes;
  }

  private static boolean isFlat(Field field) {
    Class<?> type = field.getType();
    return type.isPrimitive() || type == String.class || FieldCopier.isImmutable(type);
  }

  private static MethodHandle comparerOf(PlainClass plain) throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle all = always(true);
    for (Field field : plain.fields()) {
      Class<?> type = field.getType();
      boolean isFraction = type == float.class || type == double.class;
      Class<?> wide = !type.isPrimitive() ? Object.class : isFraction ? double.class : long.class;
      MethodHandle getter =
          MethodHandles.explicitCastArguments(
              lookup.unreflectGetter(field), methodType(wide, Object.class));
      MethodHandle same =
          lookup.findStatic(FlatCopier.class, "isSame", methodType(boolean.class, wide, wide));
      all =
          MethodHandles.guardWithTest(
              MethodHandles.filterArguments(same, 0, getter, getter), all, always(false));
    }
    return all;
  }

  private static MethodHandle always(boolean result) {
    return MethodHandles.dropArguments(
        MethodHandles.constant(boolean.class, result), 0, Object.class, Object.class);
  }

  static boolean isSame(long one, long other) {
    return one == other;
  }

  static boolean isSame(double one, double other) {
    return Double.compare(one, other) == 0;
  }

  static boolean isSame(@Nullable Object one, @Nullable Object other) {
    return one == other;
  }
}
