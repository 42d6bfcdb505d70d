package dev.strobe.benchmarks.job;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Serializable;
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

/** The REST API of an embedded Flink cluster, to which Beam gives no handle. */
public record FlinkRest(int port) implements Serializable {
  public static FlinkRest onFreePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return new FlinkRest(socket.getLocalPort());
    }
  }

  /** Gives this port to the pipeline that was created in {@code folder}. */
  public void configure(Path folder) throws IOException {
    Files.writeString(
        folder.resolve("config.yaml"), "rest.bind-port: " + port + "\n", StandardOpenOption.APPEND);
  }

  /** Does what {@code flink stop} does, but returns before the savepoint is made. */
  public void stop(Path folder, String format) throws IOException, InterruptedException {
    var json = new ObjectMapper();
    String jobs = "http://127.0.0.1:" + port + "/jobs";
    String id =
        json.readTree(send(HttpRequest.newBuilder(URI.create(jobs)))).at("/jobs/0/id").asText();
    String body =
        json.writeValueAsString(
            Map.of("targetDirectory", "file:" + folder, "drain", false, "formatType", format));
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
