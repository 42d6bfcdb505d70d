package dev.strobe.sql;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.jspecify.annotations.Nullable;

/** Gives rows the only timestamps that Beam SQL can compute with, which have milliseconds. */
final class SqlTimestamps {
  private SqlTimestamps() {}

  static PCollection<Row> convert(PCollection<Row> rows) {
    Schema schema = convert(rows.getSchema());
    return rows.apply(MapElements.into(TypeDescriptors.rows()).via(row -> convert(row, schema)))
        .setRowSchema(schema);
  }

  private static Schema convert(Schema schema) {
    return schema.getFields().stream()
        .map(field -> field.withType(convert(field.getType())))
        .collect(Schema.toSchema());
  }

  private static Schema.FieldType convert(Schema.FieldType type) {
    Schema.FieldType converted =
        switch (type.getTypeName()) {
          case ROW -> Schema.FieldType.row(convert(requireNonNull(type.getRowSchema())));
          case ARRAY ->
              Schema.FieldType.array(convert(requireNonNull(type.getCollectionElementType())));
          case MAP ->
              Schema.FieldType.map(
                  convert(requireNonNull(type.getMapKeyType())),
                  convert(requireNonNull(type.getMapValueType())));
          default ->
              type.isLogicalType(SqlTypes.TIMESTAMP.getIdentifier())
                  ? Schema.FieldType.DATETIME
                  : type;
        };
    return converted.withNullable(type.getNullable());
  }

  private static Row convert(Row row, Schema target) {
    Row.Builder converted = Row.withSchema(target);
    for (int i = 0; i < target.getFieldCount(); i++) {
      converted.addValue(convert(row.getValue(i), target.getField(i).getType()));
    }
    return converted.build();
  }

  private static @Nullable Object convert(@Nullable Object value, Schema.FieldType target) {
    if (value instanceof Row row) {
      return convert(row, requireNonNull(target.getRowSchema()));
    }
    if (value instanceof List<?> items) {
      Schema.FieldType itemType = requireNonNull(target.getCollectionElementType());
      return items.stream().map(item -> convert(item, itemType)).toList();
    }
    if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      map.forEach(
          (key, each) ->
              converted.put(
                  convert(key, requireNonNull(target.getMapKeyType())),
                  convert(each, requireNonNull(target.getMapValueType()))));
      return converted;
    }
    return value instanceof Instant time
        ? org.joda.time.Instant.ofEpochMilli(time.toEpochMilli())
        : value;
  }
}
