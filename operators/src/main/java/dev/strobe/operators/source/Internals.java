package dev.strobe.operators.source;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reaches what Beam's sources keep private. A missing member is an error, and never ignored. */
final class Internals {
  private Internals() {}

  static <T> T field(Object owner, String name, Class<T> type) {
    return type.cast(requireNonNull(nullableField(owner, name), name));
  }

  static @Nullable Object nullableField(Object owner, String name) {
    return valueOf(fieldNamed(owner, name), owner);
  }

  /** The value of the first field that holds an object of the type. */
  static Object fieldOfType(Object owner, Class<?> type) {
    for (Field field : fieldsOf(owner)) {
      Object value = valueOf(field, owner);
      if (value != null && type.isInstance(value)) {
        return value;
      }
    }
    throw unsupported(owner, "a " + type.getSimpleName(), new NoSuchFieldException());
  }

  static void setField(Object owner, String name, Object value) {
    try {
      fieldNamed(owner, name).set(owner, value);
    } catch (IllegalAccessException e) {
      throw unsupported(owner, name, e);
    }
  }

  /** Calls the only method that has this name and this many parameters. */
  static Object call(Object owner, String name, Object... arguments) {
    try {
      for (Method method : owner.getClass().getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
          method.setAccessible(true);
          return method.invoke(owner, arguments);
        }
      }
      throw new NoSuchMethodException(name);
    } catch (ReflectiveOperationException e) {
      throw unsupported(owner, name, e);
    }
  }

  /** The object's own and inherited fields, as far as they are open to reflection. */
  static List<Field> fieldsOf(Object owner) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      Collections.addAll(fields, type.getDeclaredFields());
    }
    fields.removeIf(field -> Modifier.isStatic(field.getModifiers()) || !field.trySetAccessible());
    return fields;
  }

  static @Nullable Object valueOf(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw unsupported(owner, field.getName(), e);
    }
  }

  /** The first object that passes the test, among those that are serialized with the root. */
  static @Nullable Object find(Object root, Predicate<Object> test) {
    List<Object> found = new ArrayList<>();
    try (ObjectOutputStream out =
        new ObjectOutputStream(OutputStream.nullOutputStream()) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object object) {
            if (found.isEmpty() && test.test(object)) {
              found.add(object);
            }
            return object;
          }
        }) {
      out.writeObject(root);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found.isEmpty() ? null : found.get(0);
  }

  static LinkageError unsupported(Object owner, String member, Exception cause) {
    return new LinkageError(
        "Strobe cannot reach %s in this version of %s. Use the version of Beam that Strobe was built with."
            .formatted(member, owner.getClass().getName()),
        cause);
  }

  private static Field fieldNamed(Object owner, String name) {
    return fieldsOf(owner).stream()
        .filter(field -> field.getName().equals(name))
        .findFirst()
        .orElseThrow(() -> unsupported(owner, name, new NoSuchFieldException(name)));
  }
}
