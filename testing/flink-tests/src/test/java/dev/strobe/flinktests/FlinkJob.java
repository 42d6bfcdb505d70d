package dev.strobe.flinktests;

import dev.strobe.flinktests.ScenarioOptions.Stop;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A scenario that runs on a {@link FlinkCluster}. Closing it cancels the job. */
final class FlinkJob implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("flink.seconds", 60));

  private final Setup setup;
  private final RunFolder run;
  private final SocketChannel channel;
  private final ObjectOutputStream out;
  private final ObjectInputStream in;

  FlinkJob(Setup setup, RunFolder run) throws IOException, InterruptedException {
    this.setup = setup;
    this.run = run;
    channel = SocketChannel.open(UnixDomainSocketAddress.of(FlinkCluster.socketOf(setup.line())));
    out = new ObjectOutputStream(Channels.newOutputStream(channel));
    in = new ObjectInputStream(Channels.newInputStream(channel));
  }

  void submit(Stop stop, Path files, @Nullable Path savepoint)
      throws IOException, InterruptedException {
    Files.write(run.path().resolve("config.yaml"), configuration());
    List<String> request = new ArrayList<>();
    request.add("submit");
    request.add(Fixtures.CLASSES.toString());
    request.add(savepoint == null ? "" : savepoint.toString());
    request.addAll(
        List.of(
            "--runner=FlinkRunner",
            "--flinkMaster=[local]",
            "--streaming=true",
            "--flinkConfDir=" + run.path(),
            "--parallelism=" + setup.parallelism(),
            "--checkpointingInterval=3600000",
            "--maxBundleTimeMills=50",
            "--autoWatermarkInterval=10"));
    if (stop == Stop.NEVER) {
      request.add("--shutdownSourcesAfterIdleMs=0");
      request.add("--enableStableInputDrain=true");
    }
    request.addAll(setup.scenarioOptions(stop, run, files));
    request.addAll(setup.flinkOptions());
    ask(request.toArray(String[]::new));
    while (ask("status").equals("starting")) {
      Thread.sleep(30);
    }
    run.signal(RunFolder.STARTED);
  }

  private List<String> configuration() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "state.backend.type: " + (setup.backend() == Setup.Backend.HEAP ? "hashmap" : "rocksdb"));
    lines.add("state.checkpoints.dir: " + run.path().resolve("checkpoints").toUri());
    lines.add("execution.checkpointing.snapshot-compression: " + setup.compressed());
    lines.add("execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION");
    lines.add("execution.buffer-timeout.interval: 5 ms");
    // A restart would repeat results.
    lines.add("restart-strategy.type: none");
    // Without it, Beam collects garbage to find a size.
    lines.add("taskmanager.memory.managed.size: 1g");
    lines.addAll(setup.flinkSettings());
    return lines;
  }

  void awaitEnd() throws IOException, InterruptedException {
    await("its end", () -> false);
  }

  /** Stops the job without draining it, and returns the savepoint's folder. */
  Path stop() throws IOException, InterruptedException {
    Scenario scenario = Scenarios.named(setup.scenario());
    if (!await("its stop point", () -> run.allAtStop() && scenario.readyToStop(run.results()))) {
      throw new AssertionError("The job ended before its stop point: " + setup);
    }
    if (setup.stop() == Stop.PAUSED) {
      awaitQuiet();
    }
    return Path.of(URI.create(takeSavepoint()).getPath());
  }

  private String takeSavepoint() throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return ask("stop", setup.kind().name(), run.path().toUri().toString());
      } catch (AssertionError e) {
        // A task that is just finishing declines, and the job runs on.
        if (attempt == 3 || !ask("status").equals("running")) {
          throw e;
        }
      }
    }
  }

  private void awaitQuiet() throws InterruptedException {
    int seen;
    do {
      seen = run.results().size();
      Thread.sleep(250);
    } while (run.results().size() > seen);
  }

  /** Returns false if the job ends first. */
  private boolean await(String what, BooleanSupplier condition)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (ask("status").equals("running")) {
      if (condition.getAsBoolean()) {
        return true;
      }
      if (System.nanoTime() - start > LIMIT.toNanos()) {
        throw new AssertionError("On Flink, the job did not reach " + what + ": " + setup);
      }
      Thread.sleep(20);
    }
    return false;
  }

  private String ask(String... request) throws IOException {
    out.writeObject(request);
    try {
      String[] answer = (String[]) in.readObject();
      if (!answer[0].equals("ok")) {
        String rootCause = answer[1].substring(Math.max(0, answer[1].lastIndexOf("Caused by: ")));
        throw new AssertionError("Flink failed on " + setup + "\n" + rootCause);
      }
      return answer[1];
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
