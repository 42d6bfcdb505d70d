package dev.strobe.benchmarks.takeover;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.benchmarks.harness.ChildJvm;
import dev.strobe.benchmarks.harness.Harness;
import dev.strobe.benchmarks.harness.MeasurementException;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/**
 * The place of one checkpoint: a folder, SeaweedFS or Hadoop's mini cluster. Their ports are fixed,
 * since {@code bin/benchmark} gives them a network of their own.
 */
record StorageServer(Engine engine, ChildJvm<Boolean> server) implements AutoCloseable {
  private static final int S3_PORT = 8433;
  private static final String S3 = "http://127.0.0.1:" + S3_PORT;
  private static final String KEY = "test";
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
        ? Map.of("aws.endpointUrlS3", S3, "aws.accessKeyId", KEY, "aws.secretAccessKey", KEY)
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
      // It names sockets in /tmp after its ports, so these must differ from the tests' ports.
      Process server =
          weed(
              "server",
              "-ip=127.0.0.1",
              "-dir=" + folder,
              "-master.peers=none",
              "-master.port=9433",
              "-master.volumeSizeLimitMB=256",
              "-volume.max=32",
              "-volume.port=8480",
              "-filer.port=8988",
              "-s3",
              "-s3.port=" + S3_PORT);
      while (!isListening()) {
        if (!server.isAlive()) {
          throw new IOException("SeaweedFS exited with status " + server.exitValue());
        }
        Thread.sleep(200);
      }
      Process shell = weed("shell", "-master=127.0.0.1:9433", "-filer=127.0.0.1:8988");
      try (Writer commands = shell.outputWriter(UTF_8)) {
        commands.write("s3.bucket.create -name checkpoints\n");
      }
      if (shell.waitFor() != 0) {
        throw new IOException("SeaweedFS did not create the bucket");
      }
    }

    /** The process ends with this JVM. */
    private Process weed(String... arguments) throws IOException {
      var builder = new ProcessBuilder(seaweedFs).inheritIO().redirectInput(Redirect.PIPE);
      builder.command().addAll(List.of(arguments));
      builder.environment().putAll(Map.of("AWS_ACCESS_KEY_ID", KEY, "AWS_SECRET_ACCESS_KEY", KEY));
      Process process = builder.start();
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> process.destroyForcibly().onExit().join()));
      return process;
    }

    private static boolean isListening() {
      try (var unused = new Socket(InetAddress.getLoopbackAddress(), S3_PORT)) {
        return true;
      } catch (IOException notYet) {
        return false;
      }
    }
  }
}
