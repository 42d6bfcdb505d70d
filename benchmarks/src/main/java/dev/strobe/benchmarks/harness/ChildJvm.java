package dev.strobe.benchmarks.harness;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.JobMain;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A job in a JVM of its own. Closing it ends the JVM and deletes its files, except for the log. */
public final class ChildJvm<T> implements AutoCloseable {
  /** Time for shutdown hooks, such as the one that writes a flight recording. */
  private static final int GRACE_SECONDS = 10;

  private final Process process;
  private final Path folder;
  private final long deadlineNanos;
  private final Thread onHarnessExit = new Thread(this::end);

  /** Starts the JVM. */
  ChildJvm(JvmCommand command, Job<T> job, Path folder, long timeoutNanos) throws IOException {
    this.folder = Files.createDirectories(folder);
    JobMain.write(folder.resolve(JobMain.JOB_FILE), job);
    this.process =
        command
            .toProcess(folder)
            .redirectErrorStream(true)
            .redirectOutput(logFile().toFile())
            .start();
    this.deadlineNanos = System.nanoTime() + timeoutNanos;
    Runtime.getRuntime().addShutdownHook(onHarnessExit);
  }

  @SuppressWarnings("unchecked") // The file holds what a Job<T> returned.
  public T awaitResult() throws IOException, InterruptedException {
    if (!process.waitFor(deadlineNanos - System.nanoTime(), NANOSECONDS)) {
      throw failure("timed out");
    }
    if (process.exitValue() != 0) {
      throw failure("exited with status " + process.exitValue());
    }
    return (T) JobMain.read(folder.resolve(JobMain.RESULT_FILE));
  }

  /** Throws if the JVM has exited or timed out. Use it for jobs that never end by themselves. */
  public void requireRunning() {
    if (!process.isAlive()) {
      throw failure("exited with status " + process.exitValue());
    }
    if (System.nanoTime() - deadlineNanos > 0) {
      throw failure("timed out");
    }
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public long pid() {
    return process.pid();
  }

  /** The folder that the job is given. */
  public Path folder() {
    return folder;
  }

  /** The processor time of all the JVM's threads so far. */
  public long cpuNanos() {
    requireRunning();
    return process
        .info()
        .totalCpuDuration()
        .orElseThrow(() -> failure("has no readable processor time"))
        .toNanos();
  }

  /** An exception that points to this JVM's log. */
  public MeasurementException failure(String what) {
    return new MeasurementException(what + "; see " + logFile());
  }

  @Override
  public void close() {
    end();
    Runtime.getRuntime().removeShutdownHook(onHarnessExit);
  }

  private synchronized void end() {
    process.destroy();
    process.onExit().completeOnTimeout(process, GRACE_SECONDS, SECONDS).join();
    process.destroyForcibly().onExit().join();
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private Path logFile() {
    return folder.resolveSibling(folder.getFileName() + ".log");
  }
}
