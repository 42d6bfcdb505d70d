package dev.strobe.flink.beam;

import static java.util.Objects.requireNonNull;

import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.jspecify.annotations.Nullable;

/**
 * Classes that are deserialized in place of others, and become plain coders. Java skips the fields
 * that they lack, even if the classes of those fields are missing.
 */
final class StandIns {
  private static final String RUNNER = "org.apache.beam.runners.flink.translation.";

  /** By the name of the class that they replace. */
  static final Map<String, Class<?>> FOR_FLINK =
      Map.of(
          RUNNER + "types.CoderTypeSerializer", Serializer.class,
          RUNNER + "wrappers.streaming.SingletonKeyedWorkItemCoder", WorkItems.class);

  /**
   * These leave out the functions between rows and objects. Their lambdas have other names in
   * another Beam, and the user's class may have been replaced by one with a newer schema.
   */
  static final Map<String, Class<?>> FOR_SCHEMAS =
      Map.of(
          SchemaCoder.class.getName(), Objects.class,
          RowCoder.class.getName(), Rows.class,
          SerializedLambda.class.getName(), Lambda.class);

  private static final String FIELD_TYPE = "org.apache.beam.sdk.schemas.AutoValue_Schema_FieldType";

  private StandIns() {}

  /** Beam has changed a field of this class from Boolean to boolean, which Java cannot follow. */
  static @Nullable Class<?> forFieldType(ObjectStreamClass saved) {
    ObjectStreamField nullable = saved.getField("nullable");
    if (!saved.getName().equals(FIELD_TYPE) || nullable == null) {
      return null;
    }
    return nullable.isPrimitive() ? null : BoxedFieldType.class;
  }

  static final class BoxedFieldType implements Serializable {
    private static final long serialVersionUID = 1L;
    Schema.@Nullable TypeName typeName;
    @Nullable Boolean nullable;
    Schema.@Nullable LogicalType<?, ?> logicalType;
    @Nullable FieldType collectionElementType;
    @Nullable FieldType mapKeyType;
    @Nullable FieldType mapValueType;
    @Nullable Schema rowSchema;

    Object readResolve() {
      FieldType type =
          switch (requireNonNull(typeName)) {
            case ARRAY -> FieldType.array(requireNonNull(collectionElementType));
            case ITERABLE -> FieldType.iterable(requireNonNull(collectionElementType));
            case MAP -> FieldType.map(requireNonNull(mapKeyType), requireNonNull(mapValueType));
            case ROW -> FieldType.row(requireNonNull(rowSchema));
            case LOGICAL_TYPE -> FieldType.logicalType(requireNonNull(logicalType));
            default -> FieldType.of(typeName);
          };
      return type.withNullable(requireNonNull(nullable));
    }
  }

  static final class Serializer implements Serializable {
    private static final long serialVersionUID = 1L;
    @Nullable Coder<?> coder;

    Object readResolve() {
      return requireNonNull(coder);
    }
  }

  static final class WorkItems implements Serializable {
    private static final long serialVersionUID = 1L;
    @Nullable Coder<?> keyCoder;
    @Nullable Coder<?> elemCoder;

    Object readResolve() {
      return KvCoder.of(requireNonNull(keyCoder), requireNonNull(elemCoder));
    }
  }

  static class Objects implements Serializable {
    private static final long serialVersionUID = 1L;
    @Nullable Schema schema;

    Object readResolve() {
      return RowCoder.of(requireNonNull(schema));
    }
  }

  static final class Lambda implements Serializable {
    private static final long serialVersionUID = 1L;

    @Nullable Object readResolve() {
      return null;
    }
  }

  static final class Rows extends Objects {
    private static final long serialVersionUID = 1L;
  }
}
