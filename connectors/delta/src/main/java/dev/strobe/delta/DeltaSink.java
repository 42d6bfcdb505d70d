package dev.strobe.delta;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.connector.sink.Sink;
import dev.strobe.tables.ColumnLimits;
import dev.strobe.tables.Columns;
import dev.strobe.tables.RowCheck;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.base.Throwables;
import org.jspecify.annotations.Nullable;

/** A Delta table as a {@link Sink}. */
record DeltaSink<T>(Location location, WriteSettings settings, Schema schema, WriteMode<T> mode)
    implements Sink<T> {
  DeltaSink {
    StructType unusedButValid = DeltaTypes.columnsFor(schema);
  }

  @Override
  public Duration interval() {
    return Duration.ofMillis(settings.intervalMillis());
  }

  @Override
  public void initialize() throws IOException {
    try {
      location.requireExclusiveCommits();
      TableLog log = new TableLog(location);
      requireFit(
          log, log.createIfMissing(DeltaTypes.columnsFor(schema), settings.partitionColumns()));
    } catch (NonRetryableException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw explain(e);
    }
  }

  @Override
  public boolean check() throws IOException {
    try {
      location.requireExclusiveCommits();
      TableLog log = new TableLog(location);
      Optional<Snapshot> found =
          log.find(DeltaTypes.columnsFor(schema), settings.partitionColumns());
      if (found.isPresent()) {
        requireFit(log, found.get());
      }
      return found.isPresent();
    } catch (NonRetryableException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw explain(e);
    }
  }

  private void requireFit(TableLog log, Snapshot snapshot) throws IOException {
    BeamToDelta unusedButFitting = converterFor(snapshot);
    new FileWriter(log, snapshot).checkWritable();
    if (settings.compacts()) {
      new TableRules(location, snapshot).checkCompaction();
    }
  }

  /** Returns a converter for committed rows, whose values were checked as they arrived. */
  BeamToDelta converterFor(Snapshot snapshot) {
    return converterFor(snapshot, (name, column) -> value -> {});
  }

  private BeamToDelta converterFor(Snapshot snapshot, BeamToDelta.ValueChecks checks) {
    new TableRules(location, snapshot).checkWrite(mode);
    List<String> partitioning = snapshot.getPartitionColumnNames();
    if (!settings.partitionColumns().isEmpty()
        && !settings.partitionColumns().equals(partitioning)) {
      String problem =
          "it is partitioned by %s, and not by %s"
              .formatted(partitioning, settings.partitionColumns());
      Columns.refuse(location, List.of(problem));
    }
    return new BeamToDelta(schema, snapshot.getSchema(), location, checks);
  }

  IOException explain(Exception failure) {

    return new IOException(
        "Cannot write to the Delta table %s. Any output that is committed waits in the checkpoint until that is mended. (%s)"
            .formatted(location, Throwables.getRootCause(failure)),
        failure);
  }

  RowCheck rowCheck() {
    return new DeltaRowCheck(this);
  }

  @Override
  public Session<T> open(String writer) {
    return new DeltaSession<>(this, "strobe-" + writer);
  }

  /** Checks each row by converting it. Each task reads the table's columns at its first row. */
  private static final class DeltaRowCheck implements RowCheck {
    private static final Pattern SIZED_TEXT = Pattern.compile("(var)?char\\((\\d+)\\)");

    private final DeltaSink<?> sink;
    private transient @Nullable RowCheck check;

    DeltaRowCheck(DeltaSink<?> sink) {
      this.sink = sink;
    }

    @Override
    public void check(Row row) {
      if (check == null) {
        Snapshot snapshot = new TableLog(sink.location).latest();
        BeamToDelta converter = sink.converterFor(snapshot, this::limitsOf);
        Partitions partitions =
            new Partitions(snapshot.getSchema(), snapshot.getPartitionColumnNames(), sink.location);
        check = each -> partitions.check(converter.apply(each));
      }
      check.check(row);
    }

    private Consumer<Object> limitsOf(String name, StructField column) {
      DataType type = column.getDataType();
      if (type instanceof DecimalType decimal) {
        return value ->
            ColumnLimits.checkNumber(
                name, (BigDecimal) value, decimal.getPrecision(), decimal.getScale());
      }
      if (type instanceof TimestampType || type instanceof TimestampNTZType) {
        return value -> ColumnLimits.checkTime(name, value, ColumnLimits.MAX_DIGITS_OF_SECOND);
      }
      Matcher text = SIZED_TEXT.matcher(DeltaTypes.sparkTypeOf(column));
      if (text.matches()) {
        int length = Integer.parseInt(text.group(2));
        boolean padded = text.group(1) == null;
        // Text that was read from a char column comes padded. Only a key must have one spelling.
        boolean isKey =
            (WriteMode<?>) sink.mode instanceof WriteMode.Upsert upsert
                && upsert.key().columns().contains(name);
        return value -> {
          if (value instanceof String string && isKey) {
            ColumnLimits.checkText(name, string, length, padded);
          } else if (value instanceof String string) {
            ColumnLimits.checkLength(name, string, length, padded);
          }
        };
      }
      return value -> {};
    }
  }
}
