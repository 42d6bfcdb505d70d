package dev.strobe.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.connector.testing.SinkTester;
import dev.strobe.testing.SharedPostgres;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.junit.jupiter.api.Test;

class TableSinkTest {
  private static final Schema NUMBER = Schema.builder().addInt64Field("n").build();

  @Test
  void itPassesTheKit() {
    String url = SharedPostgres.get().urlWithLogin();
    Target table = new Target(url, Map.of(), null, "kit", Duration.ofMinutes(1));
    SinkTester.of(
            new TableSink<>(table, NUMBER, new OutputMode.Append()),
            n -> Row.withSchema(NUMBER).addValue(n).build(),
            TableSinkTest::numbers)
        .run();
  }

  @Test
  void aCheckCreatesNothingAndRefusesRowsThatDoNotFit() throws IOException {
    SharedPostgres.sql("CREATE SCHEMA checked");
    String url = SharedPostgres.get().urlWithLogin();
    Target table = new Target(url, Map.of(), "checked", "numbers", Duration.ofMinutes(1));
    var sink = new TableSink<>(table, NUMBER, new OutputMode.Append());
    String tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'checked'";

    assertThat(sink.check()).isFalse();
    assertThat(SharedPostgres.sql(tables)).isEmpty();

    SharedPostgres.sql("CREATE TABLE checked.numbers (n bigint)");
    assertThat(sink.check()).as("without the table of epochs").isFalse();
    assertThat(SharedPostgres.sql(tables)).containsExactly("numbers");

    sink.initialize();
    assertThat(sink.check()).isTrue();
    Schema other = Schema.builder().addInt64Field("other").build();
    assertThatThrownBy(new TableSink<>(table, other, new OutputMode.Append())::check)
        .hasMessageContaining("there is no column \"other\"");
  }

  private static List<Long> numbers() {
    return SharedPostgres.sql("SELECT n FROM kit").stream().map(Long::valueOf).toList();
  }
}
