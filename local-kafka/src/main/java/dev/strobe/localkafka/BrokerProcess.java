package dev.strobe.localkafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.strobe.localkafka.broker.BrokerClasspath;
import dev.strobe.localkafka.broker.BrokerCommand;
import dev.strobe.localkafka.broker.Folders;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/** The child JVM that hosts the broker, and the pipes to it. */
final class BrokerProcess implements AutoCloseable {
  static final String HOST = "127.0.0.1";

  private static final int COMMAND_TIMEOUT_SECONDS = 120;
  private static final int LOG_LINES_KEPT = 60;

  private final Process process;
  private final Path folder;
  private final int port;
  private final Deque<String> recentLog = new ArrayDeque<>();
  private final Thread logReader = new Thread(this::keepRecentLog, "local-kafka-log");

  private BrokerProcess(Process process, Path folder, int port) {
    this.process = process;
    this.folder = folder;
    this.port = port;
  }

  /** Starts the JVM. The broker in it waits for {@link BrokerCommand#START}. */
  static BrokerProcess launch() throws IOException {
    String classpath = BrokerClasspath.read();
    int port;
    int controllerPort;
    // Both are open at once, so that the two ports differ.
    try (ServerSocket first = freePort();
        ServerSocket second = freePort()) {
      port = first.getLocalPort();
      controllerPort = second.getLocalPort();
    }
    Path folder = Files.createTempDirectory("local-kafka-");
    var builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx512m",
            // The quick compiler alone starts sooner and leaves the cores to the job.
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            // Nothing is written outside the folder, not even unpacked native libraries.
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=" + folder,
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            BrokerClasspath.MAIN_CLASS,
            folder.toString(),
            Integer.toString(port),
            Integer.toString(controllerPort));
    builder.environment().put("CLASSPATH", classpath);
    try {
      var broker = new BrokerProcess(builder.start(), folder, port);
      broker.logReader.setDaemon(true);
      broker.logReader.start();
      return broker;
    } catch (IOException e) {
      Folders.delete(folder);
      throw e;
    }
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  int port() {
    return port;
  }

  /** Returns once the broker has obeyed. One that takes too long is killed. */
  void execute(BrokerCommand command) throws IOException {
    CompletableFuture<Void> watchdog =
        CompletableFuture.runAsync(
            process::destroyForcibly,
            CompletableFuture.delayedExecutor(COMMAND_TIMEOUT_SECONDS, SECONDS));
    try {
      Writer commands = process.outputWriter(UTF_8);
      commands.write(command + "\n");
      commands.flush();
      awaitEcho(command);
    } catch (IOException e) {
      throw new IOException("Kafka did not obey " + command + ". Its log:\n" + finalLog(), e);
    } finally {
      watchdog.cancel(false);
    }
  }

  private void awaitEcho(BrokerCommand command) throws IOException {
    BufferedReader replies = process.inputReader(UTF_8);
    // The JVM itself may print here too, for instance under JAVA_TOOL_OPTIONS.
    for (String line = replies.readLine(); line != null; line = replies.readLine()) {
      if (line.equals(command.name())) {
        return;
      }
    }
    throw new IOException("The broker's process has ended");
  }

  private void keepRecentLog() {
    try (BufferedReader log = process.errorReader(UTF_8)) {
      for (String line = log.readLine(); line != null; line = log.readLine()) {
        remember(line);
      }
    } catch (IOException e) {
      remember("The log breaks off: " + e);
    }
  }

  private synchronized void remember(String line) {
    if (recentLog.size() == LOG_LINES_KEPT) {
      recentLog.removeFirst();
    }
    recentLog.addLast(line);
  }

  private String finalLog() {
    try {
      logReader.join(SECONDS.toMillis(5));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    synchronized (this) {
      return String.join("\n", recentLog);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    Folders.delete(folder);
  }
}
