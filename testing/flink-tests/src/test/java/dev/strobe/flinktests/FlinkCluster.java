package dev.strobe.flinktests;

import static dev.strobe.testing.Timeouts.awaitProcesses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.localkafka.broker.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The child JVMs that run Flink. Each starts at its first use, and ends with this JVM. */
final class FlinkCluster {
  /** Names a folder with the sockets of clusters that are running already. */
  private static final String RUNNING = "flink.clusters";

  private static final Path CHECKOUT = Fixtures.MODULE.getParent().getParent();
  private static final List<String> OPENED =
      List.of(
          "lang", "util", "util.concurrent", "util.concurrent.atomic", "net", "io", "nio", "time");
  private static final Map<FlinkLine, Path> SOCKETS = new EnumMap<>(FlinkLine.class);

  private FlinkCluster() {}

  static synchronized Path socketOf(FlinkLine line) throws IOException, InterruptedException {
    if (System.getProperty(RUNNING) != null) {
      return Path.of(System.getProperty(RUNNING), line.toString());
    }
    if (!SOCKETS.containsKey(line) || !Files.exists(SOCKETS.get(line))) {
      Path folder = Files.createTempDirectory("flink-");
      Process process = start(line, folder, File.pathSeparator + Fixtures.CLASSES);
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    process.destroyForcibly().onExit().join();
                    Folders.delete(folder);
                  }));
      SOCKETS.put(line, folder.resolve(line.toString()));
    }
    return SOCKETS.get(line);
  }

  /** Starts a cluster that runs until its socket in the folder is deleted. */
  static Process start(FlinkLine line, Path folder, String moreClassPath)
      throws IOException, InterruptedException {
    Path socket = folder.resolve(line.toString());
    Path log = folder.resolve(line + ".log");
    List<String> command = new ArrayList<>();
    // Inside such a network, another would hide the test's own servers.
    if (System.getenv("LOOPBACK_ONLY") == null) {
      command.add(CHECKOUT.resolve("bin/on-loopback").toString());
    }
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-XX:ReservedCodeCacheSize=160m", "-Djava.io.tmpdir=" + folder));
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
    OPENED.forEach(name -> command.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
    command.add(Fixtures.MODULE.resolve("src/test/flink/FlinkServer.java").toString());
    command.add(socket.toString());
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("CLASSPATH", classPath(line) + moreClassPath);
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    awaitProcesses().until(() -> Files.exists(socket) || !process.isAlive());
    assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    return process;
  }

  private static String classPath(FlinkLine line) throws IOException, InterruptedException {
    Process find =
        new ProcessBuilder(CHECKOUT.resolve("bin/find-flink").toString(), line.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(find.getInputStream().readAllBytes(), UTF_8).strip();
    assertThat(find.waitFor()).as(output).isZero();
    return output;
  }
}
