package dev.strobe.flink.beam;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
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

  /** These leave out the user's class, which may have been replaced by one with a newer schema. */
  static final Map<String, Class<?>> FOR_SCHEMAS =
      Map.of(SchemaCoder.class.getName(), Objects.class, RowCoder.class.getName(), Rows.class);

  private StandIns() {}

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

  static final class Rows extends Objects {
    private static final long serialVersionUID = 1L;
  }
}
