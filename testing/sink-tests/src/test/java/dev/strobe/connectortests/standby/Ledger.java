package dev.strobe.connectortests.standby;

import static dev.strobe.testing.SharedKafka.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.testing.DeltaRs;
import dev.strobe.testing.SharedPostgres;
import dev.strobe.testing.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Checks the output of {@link TotalsJob}. Each of Kafka's rows is checked as it arrives, against
 * totals that are worked out here. The tables must then hold the very same rows.
 */
final class Ledger implements AutoCloseable {
  private final Path deltaTable;
  private final KafkaConsumer<String, String> consumer =
      new KafkaConsumer<>(
          Map.of(
              "bootstrap.servers", KAFKA.bootstrapServers(), "isolation.level", "read_committed"),
          new StringDeserializer(),
          new StringDeserializer());
  private final long[] counts = new long[TotalsJob.KEYS];
  private final long[] totals = new long[TotalsJob.KEYS];

  /** By their numbers, and null where one has yet to come. */
  private final List<String> rows = new ArrayList<>();

  private final BitSet seen = new BitSet();

  Ledger(Topic output, Path deltaTable) {
    this.deltaTable = deltaTable;
    List<TopicPartition> partitions =
        IntStream.range(0, output.partitions())
            .mapToObj(index -> new TopicPartition(output.name(), index))
            .toList();
    consumer.assign(partitions);
    consumer.seekToBeginning(partitions);
  }

  /** Checks Kafka's new rows, and returns the first number that has none. */
  int readKafka() {
    consumer.poll(Duration.ofMillis(20)).forEach(record -> check(record.value()));
    return seen.nextClearBit(0);
  }

  private void check(String row) {
    int number = numberOf(row);
    int key = number % TotalsJob.KEYS;
    assertThat(seen.get(number)).as("Kafka repeats %s", row).isFalse();
    counts[key]++;
    totals[key] += number;
    assertThat(row).startsWith(number + "," + counts[key] + "," + totals[key] + ",");
    seen.set(number);
    while (rows.size() <= number) {
      rows.add(null);
    }
    rows.set(number, row);
  }

  /** Checks the database's rows with numbers in a range, and returns whether it has them all. */
  boolean databaseHas(int from, int to) {
    return !SharedPostgres.sql(
                "SELECT 1 FROM pg_tables WHERE tablename = '" + TotalsJob.TABLE + "'")
            .isEmpty()
        && holdsAll(
            "The database", SharedPostgres.sql(query(TotalsJob.TABLE, from, to)), to - from);
  }

  /** As {@link #databaseHas}, and with a client that shares no code with the sink. */
  boolean deltaHas(int from, int to) {
    return holdsAll("Delta", DeltaRs.sql(query("t", from, to), deltaTable), to - from);
  }

  private static String query(String table, int from, int to) {
    return "SELECT %s FROM %s WHERE number >= %d AND number < %d"
        .formatted(TotalsJob.COLUMNS, table, from, to);
  }

  private boolean holdsAll(String sink, List<String> found, int expected) {
    BitSet numbers = new BitSet();
    for (String row : found) {
      int number = numberOf(row);
      if (numbers.get(number) || !row.equals(rows.get(number))) {
        throw new AssertionError(
            numbers.get(number)
                ? "%s repeats %s".formatted(sink, row)
                : "%s has %s, but Kafka has %s".formatted(sink, row, rows.get(number)));
      }
      numbers.set(number);
    }
    return found.size() == expected;
  }

  private static int numberOf(String row) {
    return Integer.parseInt(row, 0, row.indexOf(','), 10);
  }

  @Override
  public void close() {
    consumer.close();
  }
}
