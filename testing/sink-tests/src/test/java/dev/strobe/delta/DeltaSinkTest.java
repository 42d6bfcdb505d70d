package dev.strobe.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.connector.testing.SinkTester;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeltaSinkTest {
  private static final Schema NUMBER = Schema.builder().addInt64Field("n").build();

  @Test
  void itPassesTheKit(@TempDir Path folder) {
    Location table = new Location(folder.toString(), Map.of());
    WriteSettings settings = new WriteSettings(List.of(), 0, false);
    SinkTester.of(
            new DeltaSink<>(table, settings, NUMBER, new WriteMode.Append()),
            n -> Row.withSchema(NUMBER).addValue(n).build(),
            () -> numbersIn(new TableLog(table)))
        .run();
  }

  @Test
  void aCheckCreatesNothingAndRefusesRowsThatDoNotFit(@TempDir Path folder) throws IOException {
    Location table = new Location(folder.resolve("table").toString(), Map.of());
    WriteSettings settings = new WriteSettings(List.of(), 0, false);
    var sink = new DeltaSink<>(table, settings, NUMBER, new WriteMode.Append());

    assertThat(sink.check()).isFalse();
    assertThat(folder).isEmptyDirectory();

    sink.initialize();
    assertThat(sink.check()).isTrue();
    Schema other = Schema.builder().addInt64Field("other").build();
    assertThatThrownBy(new DeltaSink<>(table, settings, other, new WriteMode.Append())::check)
        .hasMessageContaining("\"other\"");
  }

  private static List<Long> numbersIn(TableLog log) {
    Snapshot latest = log.latest();
    return new FileReader(log.engine(), latest, latest.getSchema())
        .read(DataFile.allIn(latest, log.engine()))
        .map(values -> (Long) values.get(0))
        .toInMemoryList();
  }
}
