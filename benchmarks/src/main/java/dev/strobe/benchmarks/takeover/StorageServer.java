package dev.strobe.benchmarks.takeover;

import dev.strobe.benchmarks.harness.ChildJvm;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.harness.MeasurementException;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/**
 * The place of one checkpoint: a folder, SeaweedFS or Hadoop's mini cluster. Their ports are fixed,
 * since {@code bin/benchmark} gives them a network of their own.
 */
record StorageServer(Engine engine, ChildJvm<Boolean> server) implements AutoCloseable {
  private static final String S3 = "http://127.0.0.1:8333";
  private static final String HDFS_PORT = "8020";
  private static final String READY_FILE = "ready";
  private static final int HEAP_MEGABYTES = 256;

  static StorageServer start(Harness harness, Engine engine)
      throws IOException, InterruptedException {
    String seaweedFs = System.getenv().getOrDefault("SEAWEEDFS", "");
    if (engine == Engine.STROBE_S3 && seaweedFs.isEmpty()) {
      throw new MeasurementException("SeaweedFS is missing. Run bin/find-seaweedfs --install");
    }
    ChildJvm<Boolean> server = harness.launch(engine, HEAP_MEGABYTES, new Serve(engine, seaweedFs));
    try {
      while (!Files.exists(server.folder().resolve(READY_FILE))) {
        server.requireRunning();
        Thread.sleep(100);
      }
      return new StorageServer(engine, server);
    } catch (InterruptedException | RuntimeException e) {
      server.close();
      throw e;
    }
  }

  String location() {
    return switch (engine) {
      case STROBE_S3 -> "s3://checkpoints/job";
      case STROBE_HDFS -> "hdfs://127.0.0.1:" + HDFS_PORT + "/job";
      default -> server.folder().resolve("checkpoint").toString();
    };
  }

  Map<String, String> properties() {
    return engine == Engine.STROBE_S3
        ? Map.of("aws.endpointUrlS3", S3, "aws.accessKeyId", "test", "aws.secretAccessKey", "test")
        : Map.of();
  }

  @Override
  public void close() {
    server.close();
  }

  private record Serve(Engine engine, String seaweedFs) implements Job<Boolean> {
    @Override
    public Boolean run(Path folder) throws Exception {
      Path ready = folder.resolve(READY_FILE);
      if (engine == Engine.STROBE_HDFS) {
        System.setProperty("test.build.data", folder.toString());
        String[] arguments = {"-format", "-nnport", HDFS_PORT, "-writeDetails", ready.toString()};
        Class.forName("org.apache.hadoop.test.MiniDFSClusterManager")
            .getMethod("main", String[].class)
            .invoke(null, (Object) arguments);
        return false;
      }
      if (engine == Engine.STROBE_S3) {
        serveS3(folder);
      }
      Files.createFile(ready);
      new CountDownLatch(1).await();
      return true;
    }

    private void serveS3(Path folder) throws IOException, InterruptedException {
      Process weed =
          new ProcessBuilder(
                  seaweedFs,
                  "server",
                  "-ip=127.0.0.1",
                  "-dir=" + folder,
                  "-master.peers=none",
                  "-master.volumeSizeLimitMB=256",
                  "-volume.max=32",
                  "-volume.port=8380",
                  "-s3",
                  "-s3.port=" + URI.create(S3).getPort())
              .inheritIO()
              .start();
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> weed.destroyForcibly().onExit().join()));
      while (!createsBucket()) {
        if (!weed.isAlive()) {
          throw new IOException("SeaweedFS exited with status " + weed.exitValue());
        }
        Thread.sleep(200);
      }
    }

    private static boolean createsBucket() throws InterruptedException {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(S3 + "/checkpoints"))
              .version(HttpClient.Version.HTTP_1_1)
              .PUT(HttpRequest.BodyPublishers.noBody())
              .build();
      try {
        var discard = HttpResponse.BodyHandlers.discarding();
        return HttpClient.newHttpClient().send(request, discard).statusCode() == 200;
      } catch (IOException notYetListening) {
        return false;
      }
    }
  }
}
