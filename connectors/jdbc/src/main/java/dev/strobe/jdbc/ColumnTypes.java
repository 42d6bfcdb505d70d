package dev.strobe.jdbc;

import dev.strobe.tables.ColumnLimits;
import dev.strobe.tables.Scalar;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Set;
import org.apache.beam.sdk.schemas.Schema;
import org.jspecify.annotations.Nullable;

/** Which columns take which fields without loss. */
final class ColumnTypes {
  private ColumnTypes() {}

  static Scalar scalarOf(Schema.Field field) {
    Scalar scalar = Scalar.of(field.getType());
    if (scalar == null) {
      throw new IllegalArgumentException(
          "The field \"%s\" is of the type %s, which no column takes. Flatten it, or make it a string of JSON."
              .formatted(field.getName(), field.getType()));
    }
    return scalar;
  }

  static String inPostgres(Scalar scalar) {
    return switch (scalar) {
      case BOOLEAN -> "boolean";
      case BYTE, SHORT -> "smallint";
      case INT -> "integer";
      case LONG -> "bigint";
      case FLOAT -> "real";
      case DOUBLE -> "double precision";
      case DECIMAL -> "numeric";
      case STRING -> "text";
      case BYTES -> "bytea";
      case DATE -> "date";
      case TIMESTAMP -> "timestamptz";
      case LOCAL_TIMESTAMP -> "timestamp";
    };
  }

  static boolean takes(Catalog.Column column, Scalar scalar) {
    Set<Integer> types =
        switch (scalar) {
          case BOOLEAN -> Set.of(Types.BOOLEAN, Types.BIT);
          case BYTE ->
              Set.of(
                  Types.TINYINT,
                  Types.SMALLINT,
                  Types.INTEGER,
                  Types.BIGINT,
                  Types.NUMERIC,
                  Types.DECIMAL);
          case SHORT ->
              Set.of(Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.NUMERIC, Types.DECIMAL);
          case INT ->
              Set.of(Types.INTEGER, Types.BIGINT, Types.NUMERIC, Types.DECIMAL, Types.DOUBLE);
          case LONG -> Set.of(Types.BIGINT, Types.NUMERIC, Types.DECIMAL);
          case FLOAT -> Set.of(Types.REAL, Types.FLOAT, Types.DOUBLE, Types.NUMERIC, Types.DECIMAL);
          case DOUBLE -> Set.of(Types.FLOAT, Types.DOUBLE, Types.NUMERIC, Types.DECIMAL);
          case DECIMAL -> Set.of(Types.NUMERIC, Types.DECIMAL);
          case STRING ->
              Set.of(
                  Types.CHAR,
                  Types.VARCHAR,
                  Types.LONGVARCHAR,
                  Types.NCHAR,
                  Types.NVARCHAR,
                  Types.CLOB,
                  Types.OTHER,
                  Types.SQLXML);
          case BYTES -> Set.of(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB);
          case DATE -> Set.of(Types.DATE);
          case TIMESTAMP, LOCAL_TIMESTAMP -> Set.of(Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE);
        };
    return types.contains(column.type()) && !(scalar == Scalar.LOCAL_TIMESTAMP && hasZone(column));
  }

  /** Throws if the column would not keep the value as it is. */
  static void checkFit(Catalog.Column column, Object value) {
    if (column.type() == Types.TIMESTAMP || column.type() == Types.TIMESTAMP_WITH_TIMEZONE) {
      ColumnLimits.checkTime(column.name(), value, column.scale());
    } else if (column.precision() > 0 && isDecimal(column) && isFinite(value)) {
      ColumnLimits.checkNumber(column.name(), decimalOf(value), column.precision(), column.scale());
    } else if (column.precision() > 0 && value instanceof String text) {
      ColumnLimits.checkText(
          column.name(),
          text,
          column.precision(),
          column.type() == Types.CHAR || column.type() == Types.NCHAR);
    }
  }

  static void bind(
      PreparedStatement statement, int index, Catalog.Column column, @Nullable Object value)
      throws SQLException {
    if (value == null) {
      statement.setNull(index, column.type());
    } else if (value instanceof Instant instant) {
      // A column without a zone gets UTC, and never the zone that this machine happens to have.
      statement.setObject(
          index,
          hasZone(column)
              ? instant.atOffset(ZoneOffset.UTC)
              : LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
    } else if (isDecimal(column) && isFinite(value)) {
      // PostgreSQL's own conversion of a double keeps only 15 digits.
      statement.setBigDecimal(index, decimalOf(value));
    } else {
      statement.setObject(index, value);
    }
  }

  private static boolean isDecimal(Catalog.Column column) {
    return column.type() == Types.NUMERIC || column.type() == Types.DECIMAL;
  }

  private static boolean isFinite(Object number) {
    return number instanceof BigDecimal || Double.isFinite(((Number) number).doubleValue());
  }

  private static BigDecimal decimalOf(Object number) {
    return number instanceof BigDecimal decimal ? decimal : new BigDecimal(number.toString());
  }

  private static boolean hasZone(Catalog.Column column) {
    return column.type() == Types.TIMESTAMP_WITH_TIMEZONE
        || column.typeName().equals("timestamptz");
  }
}
