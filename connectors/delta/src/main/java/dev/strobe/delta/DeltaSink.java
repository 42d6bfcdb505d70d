package dev.strobe.delta;

import dev.strobe.execution.operator.LastingFailure;
import dev.strobe.operators.sink.EpochSink;
import dev.strobe.tables.Columns;
import dev.strobe.tables.RowCheck;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** A Delta table as an {@link EpochSink}. */
record DeltaSink<T>(Location location, WriteSettings settings, Schema schema, WriteMode<T> mode)
    implements EpochSink<T> {
  /** Kernel can neither remove rows from the first nor write the second's change files. */
  private static final List<String> ONLY_FOR_APPENDS =
      List.of("delta.appendOnly", "delta.enableChangeDataFeed");

  DeltaSink {
    StructType unusedButValid = DeltaTypes.columnsFor(schema);
  }

  @Override
  public Style style() {
    return new Style(/* parallel= */ false, /* mergesEpochs= */ true, settings.intervalMillis());
  }

  @Override
  public void prepare() throws IOException {
    try {
      TableLog log = new TableLog(location);
      Snapshot snapshot =
          log.createIfMissing(DeltaTypes.columnsFor(schema), settings.partitionColumns());
      ToColumns unusedButFitting = converterFor(snapshot);
      new FileWriter(log, snapshot).rehearse();
    } catch (LastingFailure e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw explain(e);
    }
  }

  ToColumns converterFor(Snapshot snapshot) {
    List<String> problems = new ArrayList<>();
    List<String> partitioning = snapshot.getPartitionColumnNames();
    if (!settings.partitionColumns().isEmpty()
        && !settings.partitionColumns().equals(partitioning)) {
      problems.add(
          "it is partitioned by %s, and not by %s"
              .formatted(partitioning, settings.partitionColumns()));
    }
    for (String property : ONLY_FOR_APPENDS) {
      if (!(mode instanceof WriteMode.Append)
          && Boolean.parseBoolean(snapshot.getTableProperties().get(property))) {
        problems.add("it has %s, so rows can only be appended".formatted(property));
      }
    }
    Columns.refuse(location, problems);
    return new ToColumns(schema, snapshot.getSchema(), location);
  }

  IOException explain(Exception failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return new IOException(
        "Cannot write to the Delta table %s. Any output that is committed waits in the checkpoint until that is mended. (%s)"
            .formatted(location, cause),
        failure);
  }

  RowCheck rowCheck() {
    return new FitsTable(this);
  }

  @Override
  public Session<T> open(String writer) {
    return new DeltaSession<>(this, "strobe-" + writer);
  }

  /** Converts each row on trial, for the table as it is when the task sees its first. */
  private static final class FitsTable implements RowCheck {
    private static final long serialVersionUID = 1L;

    private final DeltaSink<?> sink;
    private transient @Nullable RowCheck check;

    FitsTable(DeltaSink<?> sink) {
      this.sink = sink;
    }

    @Override
    public void check(Row row) {
      if (check == null) {
        Snapshot snapshot = new TableLog(sink.location).latest();
        ToColumns toColumns = sink.converterFor(snapshot);
        Partitions partitions =
            new Partitions(snapshot.getSchema(), snapshot.getPartitionColumnNames(), sink.location);
        check = each -> partitions.check(toColumns.apply(each));
      }
      check.check(row);
    }
  }
}
