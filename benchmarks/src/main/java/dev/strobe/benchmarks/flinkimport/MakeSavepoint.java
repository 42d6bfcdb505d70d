package dev.strobe.benchmarks.flinkimport;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import dev.strobe.benchmarks.size.Numbers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;

/** Fills the state on Flink, and stops the job with a canonical savepoint in {@code target}. */
record MakeSavepoint(Profiles job, String target) implements Job<Boolean> {
  private static final long POLL_MILLIS = 200;

  @Override
  public Boolean run(Path folder) throws Exception {
    Numbers.releaseUpTo(job.keys());
    Pipeline pipeline =
        Pipelines.createStreaming(
            Engine.FLINK_ROCKSDB,
            folder,
            "--checkpointTimeoutMillis=36000000",
            "--minPauseBetweenCheckpoints=36000000");
    int port = freePort();
    Files.writeString(
        folder.resolve("config.yaml"), "rest.bind-port: " + port, StandardOpenOption.APPEND);
    job.addTo(pipeline);
    Future<?> run = CompletableFuture.runAsync(() -> Pipelines.runToEnd(pipeline));
    while (Profiles.filled.get() < job.keys()) {
      if (run.isDone()) {
        run.get();
        throw new IllegalStateException("The job ended before it had filled its state");
      }
      Thread.sleep(POLL_MILLIS);
    }
    // The savepoint gets its name only when it is whole, since a later run may take it.
    Path pending = Files.createTempDirectory(Path.of(target).getParent(), "pending");
    stop(port, pending);
    run.get();
    try (Stream<Path> made = Files.list(pending)) {
      Files.move(made.findAny().orElseThrow(), Path.of(target));
    }
    Files.delete(pending);
    return true;
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Does what {@code flink stop} does, since Beam gives no handle to an embedded cluster. */
  private static void stop(int port, Path folder) throws IOException, InterruptedException {
    var json = new ObjectMapper();
    String jobs = "http://127.0.0.1:" + port + "/jobs";
    String id =
        json.readTree(send(HttpRequest.newBuilder(URI.create(jobs)))).at("/jobs/0/id").asText();
    String body =
        json.writeValueAsString(
            Map.of("targetDirectory", "file:" + folder, "drain", false, "formatType", "CANONICAL"));
    send(
        HttpRequest.newBuilder(URI.create(jobs + "/" + id + "/stop"))
            .POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  private static String send(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<String> response =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .build()
            .send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() >= 300) {
      throw new IOException("Flink answered " + response.body());
    }
    return response.body();
  }
}
