package dev.strobe.iotests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergTest {
  @TempDir Path folder;

  @Test
  void aStreamingAppendIsExactlyOnceThoughTheProcessIsKilledJustAfterEachOfSeveralSnapshots()
      throws Exception {
    Table table =
        IcebergJob.catalog(folder)
            .catalog()
            .createTable(
                IcebergJob.TABLE,
                new org.apache.iceberg.Schema(
                    Types.NestedField.required(1, "number", Types.LongType.get())));
    for (int kill = 0; kill < 3; kill++) {
      int before = snapshotsOf(table);
      try (ChildJvm job = ChildJvm.start(IcebergJob.class, folder.toString())) {
        job.eventually(() -> assertThat(snapshotsOf(table)).isGreaterThan(before + 1));
        job.kill();
      }
    }
    try (Job job = Job.start(IcebergJob.pipeline(folder))) {
      Numbers.assertEachIsWrittenOnce(job, () -> numbersIn(table));
    }
  }

  private static int snapshotsOf(Table table) {
    table.refresh();
    return table.history().size();
  }

  private static List<Long> numbersIn(Table table) throws IOException {
    table.refresh();
    List<Long> numbers = new ArrayList<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      rows.forEach(row -> numbers.add(row.get(0, Long.class)));
    }
    return numbers;
  }
}
