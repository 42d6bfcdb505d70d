package dev.strobe.runner.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Base64;
import java.util.function.Function;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Turns Avro's generic values into JSON. It is separate because a job need not have Avro. */
final class AvroJson {
  private AvroJson() {}

  /** Null for a value that needs no knowledge of Avro. */
  static @Nullable JsonNode of(Object value, Function<@Nullable Object, JsonNode> fields) {
    if (value instanceof GenericRecord record) {
      ObjectNode object = JsonNodeFactory.instance.objectNode();
      record
          .getSchema()
          .getFields()
          .forEach(field -> object.set(field.name(), fields.apply(record.get(field.pos()))));
      return object;
    }
    if (value instanceof GenericFixed fixed) {
      return JsonNodeFactory.instance.binaryNode(fixed.bytes());
    }
    return value instanceof GenericEnumSymbol
        ? JsonNodeFactory.instance.textNode(value.toString())
        : null;
  }

  /** The reverse of {@link #of}, for {@link JsonValues}. */
  static Object like(Object example, JsonNode json)
      throws IOException, ReflectiveOperationException {
    if (example instanceof GenericFixed fixed) {
      return new GenericData.Fixed(fixed.getSchema(), Base64.getDecoder().decode(json.asText()));
    }
    if (example instanceof GenericRecord old) {
      GenericRecord made = new GenericData.Record(old.getSchema());
      for (var field : old.getSchema().getFields()) {
        made.put(field.pos(), JsonValues.like(old.get(field.pos()), json.path(field.name())));
      }
      return made;
    }
    return new GenericData.EnumSymbol(((GenericEnumSymbol<?>) example).getSchema(), json.asText());
  }
}
