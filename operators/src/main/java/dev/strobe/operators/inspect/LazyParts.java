package dev.strobe.operators.inspect;

import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Enumeration;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.BaseStream;
import org.apache.beam.sdk.schemas.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Searches a value for parts that a coder would use up, such as an iterator. It reads fields, and
 * calls only the JDK's own collections.
 */
final class LazyParts {
  private static final int MOST_OBJECTS = 20_000;

  /** Iterables that are plain data, and types that only describe data. */
  private static final List<String> HARMLESS =
      List.of(
          "org.joda.time.",
          "org.apache.avro.Schema",
          "com.fasterxml.jackson.databind.node.",
          "com.google.protobuf.",
          "org.apache.beam.vendor.grpc.",
          Schema.class.getName());

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Object> waiting = new ArrayDeque<>();

  /** Says why the value must not be encoded, if there is a reason. */
  Optional<String> obstacleIn(@Nullable Object value) throws IllegalAccessException {
    add(value);
    while (!waiting.isEmpty()) {
      if (seen.size() > MOST_OBJECTS) {
        return Optional.of("it has too many parts");
      }
      Object next = waiting.remove();
      if (isLazy(next)) {
        return Optional.of("it holds an iterable or a stream that reading might use up");
      }
      addPartsOf(next);
    }
    return Optional.empty();
  }

  private static boolean isLazy(Object value) {
    return (value instanceof Iterable && !(value instanceof Collection))
        || value instanceof Iterator
        || value instanceof Enumeration
        || value instanceof BaseStream
        || value instanceof InputStream
        || value instanceof Reader;
  }

  private void addPartsOf(Object value) throws IllegalAccessException {
    boolean isJdks = value.getClass().getName().startsWith("java.");
    if (value instanceof Object[] array) {
      addAll(Arrays.asList(array));
    } else if (isJdks && value instanceof Collection<?> items) {
      addAll(items);
    } else if (isJdks && value instanceof Map<?, ?> map) {
      addAll(map.keySet());
      addAll(map.values());
    } else if (value instanceof Optional<?> optional) {
      optional.ifPresent(this::add);
    } else {
      for (Class<?> type = value.getClass();
          type != null && !type.getName().startsWith("java.");
          type = type.getSuperclass()) {
        for (Field field : type.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())
              && !field.getType().isPrimitive()
              && field.trySetAccessible()) {
            add(field.get(value));
          }
        }
      }
    }
  }

  private void addAll(Collection<?> items) {
    for (Iterator<?> each = items.iterator(); each.hasNext() && seen.size() <= MOST_OBJECTS; ) {
      add(each.next());
    }
  }

  private void add(@Nullable Object part) {
    if (part != null
        && HARMLESS.stream().noneMatch(part.getClass().getName()::startsWith)
        && seen.add(part)) {
      waiting.add(part);
    }
  }
}
