package dev.strobe.clustertests;

import dev.strobe.testing.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * A Spark master and two workers, each a process with a loopback address of its own, for all tests.
 */
final class StandaloneCluster {
  static final String URL = "spark://127.0.0.1:7077";
  static final int CORES_PER_WORKER = 4;

  /** Many JVMs share a few cores here, and none runs for long. */
  static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static final String EXECUTOR_LOGGING =
      """
      rootLogger = warn, console
      appender.console.type = Console
      appender.console.name = console
      appender.console.target = SYSTEM_ERR
      """;

  private static final Path HOME = Path.of("spark-home/target").toAbsolutePath();
  private static final List<Server> WORKERS = new ArrayList<>();
  private static Server master;

  private StandaloneCluster() {}

  static synchronized void start() throws IOException {
    Network.requireLoopbackOnly();
    if (master == null) {
      Files.writeString(HOME.resolve("RELEASE"), "");
      Files.writeString(
          Files.createDirectories(HOME.resolve("conf")).resolve("log4j2.properties"),
          EXECUTOR_LOGGING);
      master =
          launch(
              "master",
              "127.0.0.1",
              "org.apache.spark.deploy.master.Master",
              "--host",
              "127.0.0.1");
      Timeouts.awaitProcesses().until(() -> Network.isListening(7077));
      awaitRegistration(List.of(launchWorker(), launchWorker()));
    }
  }

  /** One more, which the caller closes. */
  static synchronized Server addWorker() throws IOException {
    Server worker = launchWorker();
    awaitRegistration(List.of(worker));
    return worker;
  }

  /** Sends SIGKILL to one executor of the newest application. */
  static synchronized void killAnExecutor() {
    ProcessHandle executor =
        WORKERS.get(0).descendants().stream()
            .filter(
                process ->
                    process
                        .parent()
                        .flatMap(parent -> parent.info().command())
                        .orElse("")
                        .endsWith("/java"))
            .max(Comparator.comparing(process -> process.info().startInstant().orElseThrow()))
            .orElseThrow();
    executor.destroyForcibly();
    executor.onExit().join();
  }

  /** The executors that this cluster's workers have started. */
  static synchronized List<ProcessHandle> executors() {
    return WORKERS.stream()
        .flatMap(worker -> worker.descendants().stream())
        .filter(
            process ->
                process
                    .parent()
                    .flatMap(parent -> parent.info().command())
                    .orElse("")
                    .endsWith("/java"))
        .toList();
  }

  /** What {@code spark-submit} runs. */
  static Server submit(String... arguments) throws IOException {
    return launch("submit", "127.0.0.1", "org.apache.spark.deploy.SparkSubmit", arguments);
  }

  private static Server launchWorker() throws IOException {
    String address = "127.0.0." + (2 + WORKERS.size());
    Server worker =
        launch(
            "worker",
            address,
            "org.apache.spark.deploy.worker.Worker",
            "--host",
            address,
            "--cores",
            String.valueOf(CORES_PER_WORKER),
            "--memory",
            "4g",
            "--work-dir",
            Path.of("target/logs", address).toAbsolutePath().toString(),
            URL);
    WORKERS.add(worker);
    return worker;
  }

  private static void awaitRegistration(List<Server> workers) {
    workers.forEach(
        worker ->
            Timeouts.awaitProcesses()
                .until(() -> worker.log().contains("Successfully registered")));
  }

  private static Server launch(String name, String address, String main, String... arguments)
      throws IOException {
    String javaHome = System.getProperty("java.home");
    Path scratch = Files.createDirectories(Path.of("target/tmp")).toAbsolutePath();
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(javaHome, "bin", "java").toString(),
                "-Xmx1g",
                "-Djava.io.tmpdir=" + scratch,
                "-Dspark.master.rest.enabled=false"));
    command.addAll(List.of(QUICK_START.split(" ", -1)));
    command.addAll(List.of("-cp", HOME + "/jars/*", main));
    command.addAll(List.of(arguments));
    // Executors must learn the S3 endpoint from the driver.
    command.addAll(
        0, List.of("env", "-u", "AWS_ENDPOINT_URL_S3", "AWS_EC2_METADATA_DISABLED=true"));
    return new Server(
        name,
        Map.of(
            "SPARK_HOME",
            HOME.toString(),
            "SPARK_SCALA_VERSION",
            "2.13",
            "SPARK_LOCAL_IP",
            address,
            "JAVA_HOME",
            javaHome),
        command);
  }

  /** For every driver, before it makes its context. */
  static void configureDriver() {
    System.setProperty(
        "spark.executor.extraJavaOptions",
        QUICK_START + " -Djava.io.tmpdir=" + Path.of("target/tmp").toAbsolutePath());
    System.setProperty("spark.authenticate", "false");
    System.setProperty("spark.ui.enabled", "false");
  }
}
