package dev.strobe.benchmarks.takeover;

import dev.strobe.benchmarks.harness.ChildJvm;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.report.Formats;
import dev.strobe.benchmarks.report.ReportTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** An owner and its standby, with one command line. Each standby is a JVM that has run no job. */
final class StrobePair implements AutoCloseable {
  private static final List<String> REQUESTS = List.of("list", "read", "create", "delete");

  private final Harness harness;
  private final Engine engine;
  private final int heapMegabytes;
  private final Traffic traffic;
  private final StrobeCounting job;

  /** The owner comes first. */
  private final Deque<ChildJvm<String>> processes = new ArrayDeque<>();

  private final List<Phases> phases = new ArrayList<>();
  private final String unmeteredLocation;

  StrobePair(
      Harness harness,
      StorageServer storage,
      boolean metered,
      Path seed,
      int heapMegabytes,
      Traffic traffic) {
    this.harness = harness;
    this.engine = storage.engine();
    this.heapMegabytes = heapMegabytes;
    this.traffic = traffic;
    this.unmeteredLocation = storage.location();
    String location = metered ? MeteredStorage.around(storage.location()) : storage.location();
    this.job =
        new StrobeCounting(
            traffic.job(), seed.toString(), location, List.of("--standby"), storage.properties());
  }

  void startOwner() throws IOException, InterruptedException {
    traffic.start(startProcess());
  }

  Gap takeOver(Event event) throws IOException, InterruptedException {
    ChildJvm<String> standby = startStandby();
    ChildJvm<String> owner = processes.getFirst();
    long eventAt = traffic.watch();
    long eventMillis = System.currentTimeMillis();
    switch (event) {
      case SIGTERM -> owner.handle().destroy();
      case KILL -> owner.handle().destroyForcibly();
      case PAUSE -> signal("STOP", owner);
      case STORAGE_LOSS -> MeteredStorage.cutOff(owner);
      case NONE -> throw new IllegalArgumentException("No takeover follows");
    }
    Gap gap = Gap.since(eventAt, traffic, standby);
    if (engine == Engine.STROBE) {
      phases.add(Phases.of(eventMillis, gap, Path.of(unmeteredLocation), standby));
    }
    // The old owner comes back, and must not disturb the output.
    if (event == Event.PAUSE) {
      signal("CONT", owner);
      Thread.sleep(1000);
    } else if (event == Event.STORAGE_LOSS) {
      MeteredStorage.reconnect(owner);
      Thread.sleep(1000);
    }
    processes.removeFirst().close();
    traffic.awaitCaughtUp(standby);
    return gap;
  }

  /** Those of each takeover so far, if the checkpoint is a folder. */
  List<Phases> phases() {
    return phases;
  }

  /** Counts both processes' requests while the job is busy, and then while it has no input. */
  ReportTable countRequests(int seconds) throws IOException, InterruptedException {
    var table = new ReportTable("process", "input", REQUESTS);
    startStandby();
    addRates(table, "steady", seconds);
    finish();
    Thread.sleep(settlingMillis());
    addRates(table, "none", seconds);
    return table;
  }

  private void addRates(ReportTable table, String input, int seconds)
      throws IOException, InterruptedException {
    Map<String, Long> owner = StrobeCounting.statusOf(processes.getFirst()).requests();
    Map<String, Long> standby = StrobeCounting.statusOf(processes.getLast()).requests();
    Thread.sleep(seconds * 1000L);
    table.addRow("owner", input, rates(owner, processes.getFirst(), seconds));
    table.addRow("standby", input, rates(standby, processes.getLast(), seconds));
  }

  private static List<String> rates(Map<String, Long> before, ChildJvm<?> process, int seconds)
      throws IOException {
    Map<String, Long> after = StrobeCounting.statusOf(process).requests();
    return REQUESTS.stream()
        .map(kind -> after.getOrDefault(kind, 0L) - before.getOrDefault(kind, 0L))
        .map(count -> Formats.number((double) count / seconds))
        .toList();
  }

  void finish() throws InterruptedException {
    traffic.finish(processes.getFirst());
  }

  private ChildJvm<String> startStandby() throws IOException, InterruptedException {
    ChildJvm<String> standby = startProcess();
    Thread.sleep(settlingMillis());
    traffic.awaitCaughtUp(processes.getFirst());
    return standby;
  }

  /** On S3, an owner may take this long to notice a standby and begin to renew its lease. */
  private long settlingMillis() {
    return engine == Engine.STROBE_S3 ? 15_000 : harness.setting(null, 5000, 1000);
  }

  private ChildJvm<String> startProcess() throws IOException, InterruptedException {
    ChildJvm<String> process = harness.launch(engine, heapMegabytes, job);
    processes.add(process);
    StrobeCounting.awaitReady(process);
    return process;
  }

  private static void signal(String name, ChildJvm<?> process)
      throws IOException, InterruptedException {
    String command = "kill -" + name + " " + process.pid();
    if (new ProcessBuilder("sh", "-c", command).start().waitFor() != 0) {
      throw process.failure("did not get SIG" + name);
    }
  }

  @Override
  public void close() {
    processes.descendingIterator().forEachRemaining(ChildJvm::close);
  }
}
