package dev.strobe.benchmarks.takeover;

import dev.strobe.benchmarks.harness.Benchmark;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.harness.MeasurementException;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.report.Formats;
import dev.strobe.benchmarks.report.ReportTable;
import dev.strobe.benchmarks.report.Samples;
import dev.strobe.benchmarks.report.Target;
import dev.strobe.localkafka.LocalKafka;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures how long output stops when a standby takes over, and when Flink stops and restores. */
@Command(
    name = "takeover",
    description = "From an owner's end until a standby's output, with 10 million keys of state.")
public final class TakeoverBenchmark extends Benchmark {
  private static final List<Engine> FLINK = List.of(Engine.FLINK, Engine.FLINK_ROCKSDB);

  @Option(
      names = "--keys",
      paramLabel = "N",
      description = "Default: 10 million, or 50,000 with --quick.")
  @Nullable Long keys;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Records a second. Default: ${DEFAULT-VALUE}.")
  int rate = 1000;

  @Option(
      names = "--events",
      split = ",",
      paramLabel = "EVENT",
      description =
          "Only these, of ${COMPLETION-CANDIDATES}. Flink has only the first, and the last counts requests.")
  List<Event> events = List.of(Event.values());

  @Override
  public List<Engine> engines() {
    return List.of(
        Engine.STROBE, Engine.STROBE_S3, Engine.STROBE_HDFS, Engine.FLINK, Engine.FLINK_ROCKSDB);
  }

  @Override
  public void measure(Harness harness) throws IOException, InterruptedException {
    long size = Math.max(harness.setting(keys, 10_000_000L, 50_000L), Ledger.HOT_KEYS + 1);
    harness.print("## Takeovers, with " + Formats.count(size) + " keys");
    try (LocalKafka kafka = LocalKafka.start()) {
      for (Engine engine : harness.chosen(engines())) {
        for (Event event : events) {
          if (hasRow(engine, event)) {
            Row row = new Row(harness, kafka, engine, event, size, rate);
            harness.attempt(event + " on " + engine, row::measure).ifPresent(harness::print);
          }
        }
      }
    }
  }

  /** A folder's requests cost nothing, and metering it would change a standby's pace. */
  private static boolean hasRow(Engine engine, Event event) {
    return FLINK.contains(engine)
        ? event == Event.SIGTERM
        : event != Event.NONE || engine != Engine.STROBE;
  }

  private record Row(
      Harness harness, LocalKafka kafka, Engine engine, Event event, long keys, int rate) {

    String measure() throws IOException, InterruptedException {
      try (Traffic traffic = new Traffic(kafka, keys, rate)) {
        return FLINK.contains(engine) ? onFlink(traffic) : onStrobe(traffic);
      }
    }

    private int heapMegabytes() {
      return harness.setting(null, Harness.HEAP_MEGABYTES, 768);
    }

    private String onFlink(Traffic traffic) throws IOException, InterruptedException {
      try (var flink = new FlinkRestarts(harness, engine, keys, heapMegabytes(), traffic)) {
        flink.start();
        List<Gap> gaps = repeat(flink::stopAndRestore);
        flink.finish();
        return table("stop and restore", gaps).toString();
      }
    }

    private String onStrobe(Traffic traffic) throws IOException, InterruptedException {
      Path seed = Seed.of(harness, keys);
      boolean metered = event == Event.STORAGE_LOSS || event == Event.NONE;
      try (var storage = StorageServer.start(harness, engine);
          var pair = new StrobePair(harness, storage, metered, seed, heapMegabytes(), traffic)) {
        pair.startOwner();
        if (event == Event.NONE) {
          return "Requests a second on %s:%n%n%s"
              .formatted(engine, pair.countRequests(harness.setting(null, 30, 4)));
        }
        List<Gap> gaps = repeat(() -> pair.takeOver(event));
        pair.finish();
        if (event == Event.SIGTERM && processedTwice(gaps) > 0) {
          throw new MeasurementException(processedTwice(gaps) + " records were processed twice");
        }
        ReportTable table = table(event, gaps);
        return engine == Engine.STROBE
            ? table + "\n" + Phases.table(pair.phases()) + "\n" + target(gaps)
            : table.toString();
      }
    }

    private List<Gap> repeat(Harness.Measurement<Gap> takeover)
        throws IOException, InterruptedException {
      List<Gap> gaps = new ArrayList<>();
      while (gaps.size() < harness.repeats()) {
        gaps.add(takeover.take());
      }
      return gaps;
    }

    private ReportTable table(Object what, List<Gap> gaps) {
      var table =
          new ReportTable(
              "engine",
              "event",
              "seconds until output resumes",
              "longest wait of a record",
              "records processed twice");
      table.addRow(
          engine,
          what,
          Samples.of(gaps, Gap::seconds),
          Samples.of(gaps, gap -> gap.window().longestWaitSeconds()),
          processedTwice(gaps));
      return table;
    }

    private ReportTable target(List<Gap> gaps) {
      double worst = Samples.of(gaps, Gap::seconds).maximum();
      double bound = event == Event.SIGTERM ? 0.5 : 3;
      return Target.table(List.of(Target.atMost(bound, "seconds, worst " + event, worst)));
    }

    private static long processedTwice(List<Gap> gaps) {
      return gaps.stream().mapToLong(gap -> gap.window().processedTwice()).sum();
    }
  }
}
