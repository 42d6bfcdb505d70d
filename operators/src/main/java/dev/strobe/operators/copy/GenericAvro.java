package dev.strobe.operators.copy;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Access to the classes in Avro's {@code GenericData}, which are not on every job's class path. */
record GenericAvro(
    Method schemaGetter, Field values, Constructor<?> records, Constructor<?> arrays) {
  private static final String PACKAGE = "org.apache.avro.";
  private static final String PREFIX = PACKAGE + "generic.GenericData$";

  /** Returns null unless the type is one of these classes, in a version of Avro that fits. */
  static @Nullable GenericAvro around(Class<?> type) {
    if (!type.getName().startsWith(PREFIX)) {
      return null;
    }
    try {
      ClassLoader loader = type.getClassLoader();
      Class<?> schema = Class.forName(PACKAGE + "Schema", false, loader);
      Class<?> record = Class.forName(PREFIX + "Record", false, loader);
      Field values = record.getDeclaredField("values");
      return values.getType() == Object[].class && values.trySetAccessible()
          ? new GenericAvro(
              Class.forName(PACKAGE + "generic.GenericContainer", false, loader)
                  .getMethod("getSchema"),
              values,
              record.getConstructor(schema),
              Class.forName(PREFIX + "Array", false, loader).getConstructor(int.class, schema))
          : null;
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  Object schemaOf(Object container) throws ReflectiveOperationException {
    return schemaGetter.invoke(container);
  }

  Object newRecord(Object schema) throws ReflectiveOperationException {
    return records.newInstance(schema);
  }

  /** The record's own array. */
  @Nullable Object[] fieldsOf(Object record) throws IllegalAccessException {
    return (Object[]) values.get(record);
  }

  @SuppressWarnings("unchecked") // A new array takes anything.
  List<@Nullable Object> emptyArrayLike(List<?> array) throws ReflectiveOperationException {
    return (List<@Nullable Object>) arrays.newInstance(array.size(), schemaOf(array));
  }
}
