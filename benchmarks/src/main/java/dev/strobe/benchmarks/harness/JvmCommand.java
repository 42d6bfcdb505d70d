package dev.strobe.benchmarks.harness;

import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.JobMain;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command that starts an engine's JVM. Engines differ in classpath, but not in flags. */
record JvmCommand(Path module, Engine engine, int heapMegabytes, List<String> extraFlags) {
  /** Spark and Flink use reflection on these packages. */
  private static final List<String> OPENED_PACKAGES =
      List.of(
          "java.lang",
          "java.lang.invoke",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "sun.nio.ch",
          "sun.util.calendar");

  ProcessBuilder toProcess(Path folder) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Xms" + heapMegabytes + "m");
    command.add("-Xmx" + heapMegabytes + "m");
    // The first touch of a page is slow, above all in a virtual machine. It must not be timed.
    command.add("-XX:+AlwaysPreTouch");
    if (System.getProperty("os.name").equals("Linux")) {
      command.add("-XX:+UseTransparentHugePages");
    }
    command.add("-XX:+ExitOnOutOfMemoryError");
    OPENED_PACKAGES.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    command.add("-Djava.io.tmpdir=" + folder);
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    command.add("-Dspark.ui.enabled=false");
    command.add("-Dspark.driver.host=127.0.0.1");
    command.add("-Dspark.driver.bindAddress=127.0.0.1");
    command.addAll(extraFlags);
    command.add(JobMain.class.getName());
    command.add(folder.toString());
    command.add(Long.toString(ProcessHandle.current().pid()));

    var process = new ProcessBuilder(command);
    // bin/benchmark sets this for the broker. Here it would override the extra flags.
    process.environment().remove("_JAVA_OPTIONS");
    process.environment().put("CLASSPATH", classpath());
    process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    // Keeps any cloud library from probing for a metadata server.
    process.environment().put("NO_GCE_CHECK", "true");
    process.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    return process;
  }

  private String classpath() throws IOException {
    Path owner =
        switch (engine) {
          case STROBE,
              STROBE_MICRO_BATCH,
              STROBE_SLOW_STORAGE,
              STROBE_MICRO_BATCH_SLOW_STORAGE,
              GENERATOR,
              LOOP ->
              module;
          case FLINK, FLINK_ROCKSDB, FLINK_LOW_LATENCY, FLINK_DEFAULT ->
              module.resolve("peers/flink");
          case STROBE_SPARK, STROBE_SPARK_REAL_TIME, STROBE_S3, STROBE_HDFS ->
              module.resolve("strobe-spark");
          case SPARK,
              SPARK_STREAMING,
              SPARK_DATASET,
              NATIVE_SPARK_REAL_TIME,
              NATIVE_SPARK_MICRO_BATCH ->
              module.resolve("peers/spark");
          case DIRECT -> module.resolve("peers/direct");
        };
    Stream<String> classes =
        Stream.of(module, owner)
            .distinct()
            .map(each -> each.resolve("target/classes"))
            .filter(Files::isDirectory)
            .map(Path::toString);
    // Spark's libraries come first, and then what the jobs need.
    List<String> libraries = new ArrayList<>();
    for (Path each : owner.endsWith("strobe-spark") ? List.of(owner, module) : List.of(owner)) {
      libraries.add(Files.readString(each.resolve("target/classpath.txt")).strip());
    }
    return Stream.concat(classes, libraries.stream())
        .collect(Collectors.joining(File.pathSeparator));
  }
}
