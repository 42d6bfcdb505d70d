package dev.strobe.runner.replay;

import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.runner.upgrade.PlannedJob;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Learns a job's plan within a test. Unlike a {@code DryRun}, it stops only the pipeline that the
 * given code runs, so other tests in the process can still run theirs.
 */
public final class JobCapture {
  private static final InheritableThreadLocal<@Nullable CompletableFuture<PlannedJob>> WAITING =
      new InheritableThreadLocal<>();

  private JobCapture() {}

  /**
   * Runs the code on a daemon thread, as far as {@code Pipeline.run()}.
   *
   * @throws IllegalArgumentException if it does not get there
   */
  public static PlannedJob of(Callable<?> main) {
    CompletableFuture<PlannedJob> planned = new CompletableFuture<>();
    Runnable run =
        () -> {
          WAITING.set(planned);
          try {
            main.call();
            planned.completeExceptionally(
                new IllegalStateException("It ran no pipeline on StrobeRunner."));
          } catch (Throwable t) {
            planned.completeExceptionally(t);
          }
        };
    new DaemonThreads("strobe-replay").newThread(run).start();
    try {
      return planned.join();
    } catch (CompletionException e) {
      throw new IllegalArgumentException(
          "The job did not get as far as running its pipeline.", e.getCause());
    }
  }

  /**
   * Blocks for ever in captured code, since an exception would trigger the job's failure handling.
   */
  public static void stopHereIfCaptured(PlannedJob job) {
    CompletableFuture<PlannedJob> planned = WAITING.get();
    if (planned != null) {
      planned.complete(job);
      new Semaphore(0).acquireUninterruptibly();
    }
  }
}
