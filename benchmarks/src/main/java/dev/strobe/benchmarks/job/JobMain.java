package dev.strobe.benchmarks.job;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The main class of every engine's JVM. It exchanges the job and its result through files. */
public final class JobMain {
  public static final String JOB_FILE = "job";
  public static final String RESULT_FILE = "result";

  private static final long HARNESS_CHECK_MILLIS = 500;

  private JobMain() {}

  /** Takes the job's folder and the harness's process id. */
  @SuppressWarnings("CatchAndPrintStackTrace") // Standard error is this JVM's log.
  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    var watchdog = new Thread(() -> haltWithout(Long.parseLong(arguments[1])), "harness-watchdog");
    watchdog.setDaemon(true);
    watchdog.start();
    // An explicit exit, because some jobs return while their pipeline is still running.
    try {
      Job<?> job = (Job<?>) read(folder.resolve(JOB_FILE));
      write(folder.resolve(RESULT_FILE), job.run(folder));
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  public static void write(Path file, Object value) throws IOException {
    try (var output = new ObjectOutputStream(Files.newOutputStream(file))) {
      output.writeObject(value);
    }
  }

  public static Object read(Path file) throws IOException {
    try (var input = new ObjectInputStream(Files.newInputStream(file))) {
      return input.readObject();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  /**
   * Polls, because a thread blocked on a pipe would delay every exit and so skew start-up times.
   */
  private static void haltWithout(long harnessId) {
    while (ProcessHandle.current().parent().filter(p -> p.pid() == harnessId).isPresent()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(HARNESS_CHECK_MILLIS));
    }
    Runtime.getRuntime().halt(1);
  }
}
