package dev.strobe.benchmarks.takeover;

import dev.strobe.benchmarks.harness.ChildJvm;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.job.Engine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs {@link Counting} on Strobe, and scales it through its console as the command does. */
final class StrobeRescales implements AutoCloseable {
  /** The times are the job's own, and the window is what a consumer saw. */
  record Rescale(double preparingSeconds, double pauseSeconds, Traffic.Window window) {}

  private final HttpClient client = HttpClient.newHttpClient();
  private final String token = UUID.randomUUID().toString();
  private final int port;
  private final Traffic traffic;
  private final ChildJvm<String> process;

  StrobeRescales(
      Harness harness, StorageServer storage, Path seed, int heapMegabytes, Traffic traffic)
      throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    this.traffic = traffic;
    List<String> console = List.of("--consolePort=" + port, "--consoleToken=" + token);
    var job =
        new StrobeCounting(
            traffic.job(), seed.toString(), storage.location(), console, storage.properties());
    this.process = harness.launch(Engine.STROBE, heapMegabytes, job);
  }

  void start() throws IOException, InterruptedException {
    StrobeCounting.awaitReady(process);
    traffic.start(process);
  }

  /** Watches the output from the request until the job has caught up after it. */
  Rescale scale(String query) throws IOException, InterruptedException {
    traffic.awaitCaughtUp(process);
    long unused = traffic.watch();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/api/v1/scale?" + query))
            .header("Authorization", "Bearer " + token)
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    String reply = client.send(request, HttpResponse.BodyHandlers.ofString()).body();
    // The new tasks take their first snapshots next, which belongs to the rescale too.
    Thread.sleep(2000);
    return new Rescale(
        secondsIn(reply, "preparingMillis"),
        secondsIn(reply, "pauseMillis"),
        traffic.awaitCaughtUp(process));
  }

  private double secondsIn(String reply, String field) {
    Matcher millis = Pattern.compile("\"" + field + "\":(\\d+)").matcher(reply);
    if (!millis.find()) {
      throw process.failure("was not scaled: " + reply);
    }
    return Long.parseLong(millis.group(1)) / 1000.0;
  }

  void finish() throws InterruptedException {
    traffic.finish(process);
  }

  @Override
  public void close() {
    process.close();
  }
}
