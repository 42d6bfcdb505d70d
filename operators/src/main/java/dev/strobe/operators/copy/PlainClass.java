package dev.strobe.operators.copy;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fast access to a class that is nothing but its fields.
 *
 * @param references the fields that are not primitive
 * @param copier null if all fields are final
 */
record PlainClass(
    Class<?> type,
    List<Field> fields,
    List<Part> references,
    int primitiveBytes,
    @Nullable MethodHandle copier) {
  /** A field that holds an object. */
  record Part(Field field, MethodHandle getter) {
    @Nullable Object get(Object owner) throws InvocationTargetException {
      return invoke(getter, owner);
    }
  }

  private static final Set<String> SERIALIZATION_HOOKS =
      Set.of("writeObject", "readObject", "writeReplace", "readResolve");

  /** Each field nests the copying method handle one call deeper. */
  private static final int MOST_FIELDS = 200;

  private static final ClassValue<Optional<PlainClass>> KNOWN =
      new ClassValue<>() {
        @Override
        protected Optional<PlainClass> computeValue(Class<?> type) {
          try {
            return Optional.ofNullable(inspect(type));
          } catch (ReflectiveOperationException | LinkageError unfit) {
            // Reflection loads the types of all members, which the job itself may never need.
            return Optional.empty();
          }
        }
      };

  /** Returns null for any other class, or if it can change and has no constructor to copy with. */
  static @Nullable PlainClass of(Class<?> type) {
    return KNOWN.get(type).orElse(null);
  }

  boolean isFinal() {
    return copier == null;
  }

  Object shallowCopy(Object value) throws InvocationTargetException {
    return invoke(requireNonNull(copier), value);
  }

  private static Object invoke(MethodHandle handle, Object value) throws InvocationTargetException {
    try {
      return (Object) handle.invokeExact(value);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new InvocationTargetException(e);
    }
  }

  private static @Nullable PlainClass inspect(Class<?> type) throws ReflectiveOperationException {
    List<Field> fields = new ArrayList<>();
    for (Class<?> each = type;
        each != Object.class && each != Record.class;
        each = each.getSuperclass()) {
      if (each.isArray()
          || each.getModule().isNamed()
          || Stream.of(each.getDeclaredMethods())
              .anyMatch(method -> SERIALIZATION_HOOKS.contains(method.getName()))) {
        return null;
      }
      Stream.of(each.getDeclaredFields())
          .filter(field -> !Modifier.isStatic(field.getModifiers()))
          .forEach(fields::add);
    }
    if (fields.size() > MOST_FIELDS) {
      return null;
    }
    List<Part> references = new ArrayList<>();
    for (Field field : fields) {
      if (Modifier.isTransient(field.getModifiers()) || !field.trySetAccessible()) {
        return null;
      }
      if (!field.getType().isPrimitive()) {
        MethodHandle getter = MethodHandles.lookup().unreflectGetter(field);
        references.add(new Part(field, getter.asType(methodType(Object.class, Object.class))));
      }
    }
    boolean isFinal = fields.stream().allMatch(field -> Modifier.isFinal(field.getModifiers()));
    return new PlainClass(
        type,
        fields,
        references,
        Long.BYTES * (fields.size() - references.size()),
        isFinal ? null : copierOf(type, fields));
  }

  /** One handle for all fields boxes nothing, unlike reflection. */
  private static MethodHandle copierOf(Class<?> type, List<Field> fields)
      throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    // Each step takes the copy and the original.
    MethodHandle fill =
        MethodHandles.dropArguments(MethodHandles.identity(Object.class), 1, Object.class);
    for (Field field : fields) {
      MethodHandle step =
          MethodHandles.filterArguments(
              lookup.unreflectSetter(field), 1, lookup.unreflectGetter(field));
      fill =
          MethodHandles.foldArguments(
              fill, step.asType(methodType(void.class, Object.class, Object.class)));
    }
    Constructor<?> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return MethodHandles.foldArguments(
        fill, lookup.unreflectConstructor(constructor).asType(methodType(Object.class)));
  }
}
