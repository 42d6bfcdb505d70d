package dev.strobe.clustertests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.SharedKafka;
import dev.strobe.testing.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Runs drivers of one {@link CountingJob} as processes, under steady traffic. */
final class CountingDrivers implements AutoCloseable {
  private final Path folder;
  private final Topic input = Topic.create(1);
  private final Topic output = Topic.create(1);
  private final Traffic traffic = new Traffic(input);

  CountingDrivers(Path folder) throws IOException {
    this.folder = folder;
    Files.createFile(folder.resolve("calls"));
    setDelay(0);
  }

  /** Takes the broker, the two topics, the folder, and options among Spark's settings. */
  public static void main(String[] arguments) {
    StandaloneCluster.configureDriver();
    String folder = arguments[3];
    System.setProperty(
        "spark.executor.extraJavaOptions",
        StandaloneCluster.QUICK_START + " -Djava.io.tmpdir=" + folder);
    Arrays.stream(arguments)
        .filter(argument -> argument.startsWith("spark."))
        .map(setting -> setting.split("=", 2))
        .forEach(setting -> System.setProperty(setting[0], setting[1]));
    Pipeline pipeline =
        Pipeline.create(
            PipelineOptionsFactory.fromArgs(
                    Arrays.stream(arguments)
                        .filter(each -> each.startsWith("--"))
                        .toArray(String[]::new))
                .create());
    CountingJob.addTo(
        pipeline,
        arguments[0],
        arguments[1],
        arguments[2],
        () -> {
          Files.write(Path.of(folder, "calls"), new byte[1], StandardOpenOption.APPEND);
          Thread.sleep(Files.size(Path.of(folder, "delay")));
        });
    pipeline.run();
  }

  ChildJvm start(String... options) throws IOException {
    return ChildJvm.start(
        CountingDrivers.class,
        Stream.concat(
                Stream.of(
                    SharedKafka.KAFKA.bootstrapServers(),
                    input.name(),
                    output.name(),
                    folder.toString(),
                    "--runner=StrobeRunner",
                    "--maxRestarts=0",
                    "--checkpointLocation=" + folder.resolve("checkpoint")),
                Stream.of(options))
            .toArray(String[]::new));
  }

  /** How long each record waits, as if for a service. */
  void setDelay(int millis) throws IOException {
    Files.write(folder.resolve("delay"), new byte[millis]);
  }

  /**
   * Waits for a count of each key from numbers that are not yet sent, and returns who made them.
   */
  Set<String> awaitNewOutput(ChildJvm driver) {
    int first = traffic.sent() + CountingJob.KEYS;
    Supplier<List<CountingJob.Count>> fresh =
        () ->
            output.values().stream()
                .map(CountingJob.Count::parse)
                .filter(
                    count -> count.number() >= first && count.number() < first + CountingJob.KEYS)
                .toList();
    driver.eventually(() -> assertThat(fresh.get()).hasSize(CountingJob.KEYS));
    return fresh.get().stream().map(CountingJob.Count::executor).collect(Collectors.toSet());
  }

  /** The folders of the stores that were, or are, warm copies on a cluster's executors. */
  Set<Path> warmStores() throws IOException {
    Set<Path> stores = new HashSet<>();
    for (Path scratch : list(folder, "strobe-job-")) {
      for (Path replica : list(scratch, "replica")) {
        for (Path job : list(replica, "strobe-job-")) {
          list(job, "").stream().filter(Files::isDirectory).forEach(stores::add);
        }
      }
    }
    return stores;
  }

  private static List<Path> list(Path parent, String prefix) {
    java.io.File[] files = parent.toFile().listFiles((unused, name) -> name.startsWith(prefix));
    return files == null ? List.of() : Arrays.stream(files).map(java.io.File::toPath).toList();
  }

  /** Ends the traffic, and waits until each number is counted once. */
  void assertExact(ChildJvm driver) {
    traffic.close();
    driver.eventually(() -> CountingJob.assertExact(output, traffic.sent()));
  }

  void assertNothingWasProcessedTwice(ChildJvm driver) throws IOException {
    assertExact(driver);
    assertThat(Files.size(folder.resolve("calls"))).isEqualTo(traffic.sent());
  }

  @Override
  public void close() {
    traffic.close();
  }
}
