package dev.strobe.benchmarks.size;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import dev.strobe.benchmarks.job.RecordResults;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;

/** Fills a job's state, and then looks keys up through its console while the job updates others. */
record KeyLookUps(Engine engine, long keys) implements Job<KeyLookUps.Outcome> {
  private static final String TOKEN = "of-the-benchmark";
  private static final int LOOK_UPS = 200;
  private static final int UPDATES_PER_LOOK_UP = 100;
  private static final long PAUSE_MILLIS = 10;

  /** The times of look-ups in milliseconds: the first, later ones, and those beside a ranking. */
  record Outcome(
      double first, List<Double> alone, List<Double> besideRanking, double rankingSeconds)
      implements Serializable {}

  @Override
  public Outcome run(Path folder) throws IOException, InterruptedException {
    int port;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    Pipeline pipeline =
        Pipelines.createStreaming(
            engine, folder, "--consolePort=" + port, "--consoleToken=" + TOKEN);
    RecordResults.ofPairs(
        Numbers.readPairs(
                pipeline, Long.MAX_VALUE, number -> KV.of(Digest.scramble(number % keys), 1L))
            .apply("Total", ParDo.of(new KeyedUpdates.RunningTotal())));
    Numbers.releaseUpTo(keys);
    BackgroundRun running = new BackgroundRun(pipeline);
    running.awaitResults(keys);
    Client console = new Client(port);
    // The epoch that is open now has the last keys, unless an earlier one has.
    long epoch = console.get("job").join().path("epoch").asLong();
    while (console.get("commits").join().path(0).path("epoch").asLong() < epoch) {
      running.requireRunning();
      console.releaseMore();
    }
    double first = console.timeLookUp();
    List<Double> alone = new ArrayList<>();
    while (alone.size() < LOOK_UPS) {
      alone.add(console.timeLookUp());
    }
    long began = System.nanoTime();
    CompletableFuture<JsonNode> ranking = console.get("state/largest?transform=Total");
    List<Double> beside = new ArrayList<>();
    do {
      beside.add(console.timeLookUp());
    } while (!ranking.isDone());
    if (ranking.join().path("keys").isEmpty()) {
      throw new IllegalStateException("No largest keys: " + ranking.join());
    }
    return new Outcome(first, alone, beside, (System.nanoTime() - began) / 1e9);
  }

  private final class Client {
    private final HttpClient http =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final JsonMapper json = new JsonMapper();
    private final Random random = new Random(0);
    private final int port;
    private long released = keys;

    Client(int port) {
      this.port = port;
    }

    void releaseMore() throws InterruptedException {
      released += UPDATES_PER_LOOK_UP;
      Numbers.releaseUpTo(released);
      Thread.sleep(PAUSE_MILLIS);
    }

    double timeLookUp() throws InterruptedException {
      releaseMore();
      long key = Digest.scramble(random.nextLong(keys));
      long began = System.nanoTime();
      JsonNode found = get("state?transform=Total&key=" + key).join();
      double millis = (System.nanoTime() - began) / 1e6;
      // A remark would say that the commit had to be searched.
      if (found.at("/entries/0/key").asLong() != key
          || found.at("/entries/0/value").asLong() < 1
          || !found.path("remarks").isEmpty()) {
        throw new IllegalStateException("A wrong answer for %d: %s".formatted(key, found));
      }
      return millis;
    }

    CompletableFuture<JsonNode> get(String route) {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/api/v1/" + route))
              .header("Authorization", "Bearer " + TOKEN)
              .build();
      return http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
          .thenApply(
              reply -> {
                try {
                  return json.readTree(reply.body());
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
    }
  }
}
