package dev.strobe.testing;

import static dev.strobe.testing.Timeouts.awaitProcesses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.localkafka.broker.Folders;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;

/** A main class in a process of its own, which a test can watch, interrupt or kill. */
public final class ChildJvm implements AutoCloseable {
  private final Process process;
  private final Path scratch;

  private ChildJvm(Process process, Path scratch) {
    this.process = process;
    this.scratch = scratch;
  }

  public static ChildJvm start(Class<?> main, String... args) throws IOException {
    return startOn(System.getProperty("java.class.path"), main, args);
  }

  /** Starts the class with a jar in front of this JVM's class path. */
  public static ChildJvm startWith(String jar, Class<?> main, String... args) throws IOException {
    return startOn(jar + File.pathSeparator + System.getProperty("java.class.path"), main, args);
  }

  private static ChildJvm startOn(String classPath, Class<?> main, String... args)
      throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return launch(List.of(java), classPath, List.of(main.getName()), args);
  }

  /**
   * Starts any program on any JVM.
   *
   * @param java the command that starts a JVM
   * @param program a main class, or {@code -jar} and a file, after any flags for the JVM
   */
  public static ChildJvm launch(
      List<String> java, String classPath, List<String> program, String... args)
      throws IOException {
    Path scratch = Files.createTempDirectory("child-jvm-");
    var builder = new ProcessBuilder(new ArrayList<>(java));
    Collections.addAll(
        builder.command(),
        "-Xmx1g",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Djava.io.tmpdir=" + Files.createDirectory(scratch.resolve("tmp")),
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    builder.command().addAll(program);
    builder.command().addAll(List.of(args));
    builder.environment().put("CLASSPATH", classPath);
    builder.redirectErrorStream(true).redirectOutput(scratch.resolve("output").toFile());
    return new ChildJvm(builder.start(), scratch);
  }

  /** All that the process has printed so far, on either stream. */
  public String output() {
    try {
      return new String(Files.readAllBytes(scratch.resolve("output")), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path temporaryFolder() {
    return scratch.resolve("tmp");
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public List<ProcessHandle> children() {
    return process.children().toList();
  }

  /** Waits for an assertion to hold, and fails at once if the process ends first. */
  public void eventually(ThrowingRunnable assertion) {
    awaitProcesses().failFast(this::assertAlive).untilAsserted(assertion);
  }

  public int awaitExit() {
    awaitProcesses().untilAsserted(() -> assertThat(process.isAlive()).as(this::output).isFalse());
    return process.exitValue();
  }

  /** Sends SIGTERM, which a JVM handles just as it does Ctrl-C. */
  public void interrupt() {
    // Process.destroy would also close the child's input.
    process.toHandle().destroy();
  }

  /** Sends a signal, such as STOP or CONT. */
  public void signal(String name) throws IOException, InterruptedException {
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
    assertThat(kill.waitFor()).isZero();
  }

  /** Sends SIGKILL to a process that must still be running. */
  public void kill() {
    assertAlive();
    process.destroyForcibly().onExit().join();
  }

  private void assertAlive() {
    assertThat(process.isAlive()).as(() -> "running, after printing:\n" + output()).isTrue();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    System.out.print(output());
    Folders.delete(scratch);
  }
}
