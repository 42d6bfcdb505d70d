package dev.strobe.runner.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.WorkerValue;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Makes a value from the JSON that {@link JsonDecoder} would show for it. JSON does not say what
 * class a value has, so an example does. The result is a guess, which the caller must check.
 */
final class JsonValues {
  private static final JsonMapper JSON = new JsonMapper();

  private JsonValues() {}

  static @Nullable Object like(@Nullable Object example, JsonNode json)
      throws IOException, ReflectiveOperationException {
    if (json.isNull() || example == null) {
      return JSON.treeToValue(json, Object.class);
    } else if (example instanceof WorkerValue encoded) {
      return new WorkerValue(encoded.encoding(), bytesLike(encoded, json));
    } else if (example instanceof KV<?, ?> pair) {
      return KV.of(
          like(pair.getKey(), json.path("key")), like(pair.getValue(), json.path("value")));
    } else if (example instanceof Iterable<?> items) {
      Iterator<?> examples = items.iterator();
      Object first = examples.hasNext() ? examples.next() : null;
      List<@Nullable Object> list = new ArrayList<>();
      for (JsonNode item : json) {
        list.add(like(first, item));
      }
      return list;
    } else if (example instanceof Map<?, ?> row) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      for (Iterator<String> names = json.fieldNames(); names.hasNext(); ) {
        String name = names.next();
        fields.put(name, like(row.get(name), json.path(name)));
      }
      return fields;
    } else if (example instanceof CharSequence) {
      return json.asText();
    } else if (example instanceof Instant) {
      return Instant.parse(json.asText());
    } else if (example instanceof Duration) {
      return Duration.parse(json.asText());
    } else if (example.getClass().getName().startsWith("org.apache.avro.")) {
      return AvroJson.like(example, json);
    }
    return json.isObject() ? objectLike(example, json) : JSON.treeToValue(json, example.getClass());
  }

  private static byte[] bytesLike(WorkerValue example, JsonNode json)
      throws IOException, ReflectiveOperationException {
    Optional<Encoding> standard = example.standardEncoding();
    if (standard.isEmpty()) {
      return Base64.getDecoder().decode(json.path("base64").asText());
    }
    Coder<@Nullable Object> coder = standard.get().toCoder();
    return CoderUtils.encodeToByteArray(
        coder, like(CoderUtils.decodeFromByteArray(coder, example.bytes()), json));
  }

  /** The example is never changed, since parts of it may be shared with the running job. */
  private static Object objectLike(Object example, JsonNode json)
      throws IOException, ReflectiveOperationException {
    List<Field> fields = fieldsOf(example.getClass());
    @Nullable Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      Field field = fields.get(i);
      Object old = field.get(example);
      JsonNode wanted = json.path(field.getName());
      values[i] =
          old == null || wanted.isArray()
              ? JSON.readerFor(JSON.constructType(field.getGenericType())).readValue(wanted)
              : like(old, wanted);
    }
    Class<?>[] types = fields.stream().map(Field::getType).toArray(Class<?>[]::new);
    for (Constructor<?> each : example.getClass().getDeclaredConstructors()) {
      if (Arrays.equals(each.getParameterTypes(), types) && each.trySetAccessible()) {
        return each.newInstance(values);
      }
    }
    Constructor<?> plain = example.getClass().getDeclaredConstructor();
    plain.setAccessible(true);
    Object made = plain.newInstance();
    for (int i = 0; i < values.length; i++) {
      fields.get(i).set(made, values[i]);
    }
    return made;
  }

  private static List<Field> fieldsOf(@Nullable Class<?> type) {
    if (type == null) {
      return new ArrayList<>();
    }
    List<Field> fields = fieldsOf(type.getSuperclass());
    for (Field field : type.getDeclaredFields()) {
      if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
          && field.trySetAccessible()) {
        fields.add(field);
      }
    }
    return fields;
  }
}
