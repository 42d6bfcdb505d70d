package dev.strobe.examples.standby;

import static dev.strobe.testing.Timeouts.awaitProcesses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.connector.sink.Sink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The sink of {@link VersionedJob}. Each delivery is a file that starts with its epoch. */
record Ledger(String folder) implements Sink<String> {
  /** A number, how many the state had counted before it, and the version that processed it. */
  private record Entry(long number, long before, VersionedJob version) {
    static Entry parse(String line) {
      String[] parts = line.split(" ", -1);
      return new Entry(
          Long.parseLong(parts[0]), Long.parseLong(parts[1]), VersionedJob.valueOf(parts[2]));
    }
  }

  static Ledger in(Path folder) {
    return new Ledger(folder.toString());
  }

  /** So a start with stored output makes a commit before it delivers. */
  @Override
  public boolean isParallel() {
    return true;
  }

  @Override
  public Session<String> open(String writer) {
    return new Session<>() {
      @Override
      public long lastEpoch() throws IOException {
        long epoch = 0;
        while (Files.exists(successorOf(writer, epoch))) {
          epoch = Long.parseLong(Files.readAllLines(successorOf(writer, epoch)).get(0));
        }
        return epoch;
      }

      @Override
      public void deliver(Delivery<String> delivery) throws IOException {
        List<String> lines = new ArrayList<>(List.of(Long.toString(delivery.epoch())));
        delivery.elements().forEach(lines::add);
        Path draft = Files.write(Files.createTempFile(Path.of(folder), "", ".draft"), lines);
        Files.createLink(successorOf(writer, delivery.previous()), draft);
      }
    };
  }

  private Path successorOf(String writer, long epoch) {
    return Path.of(folder, writer + "-" + epoch + ".txt");
  }

  /** Waits for more output from the version, and checks that nothing is lost or repeated. */
  void awaitOutputOf(VersionedJob version) throws IOException {
    int size = entries().size();
    awaitProcesses()
        .until(() -> entries().stream().skip(size + 5).anyMatch(each -> each.version() == version));
    // A listing may miss a file that is made meanwhile, so the newest entries are left out.
    int settled = entries().size();
    List<Entry> all = entries();
    for (int i = 0; i < settled; i++) {
      assertThat(all.get(i).number()).as("the number at %d", i).isEqualTo(i);
      assertThat(all.get(i).before()).as("the count before %d", i).isEqualTo(i);
    }
  }

  private List<Entry> entries() throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (Stream<Path> files = Files.list(Path.of(folder))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".txt")).toList()) {
        Files.readAllLines(file).stream().skip(1).map(Entry::parse).forEach(entries::add);
      }
    }
    entries.sort(Comparator.comparingLong(Entry::number));
    return entries;
  }
}
