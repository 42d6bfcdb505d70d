package dev.strobe.runner.upgrade;

import dev.strobe.execution.job.DaemonThreads;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job's main method as far as {@code Pipeline.run()}, to learn its plan. Once it has begun,
 * this process starts no job.
 */
public final class DryRun {
  private static volatile @Nullable CompletableFuture<PlannedJob> outcome;

  private static volatile @Nullable String location;
  private static volatile boolean stepsApart;

  private DryRun() {}

  /** Names the checkpoint or savepoint that the plan will be compared with. */
  public static void setLocation(String compared) {
    location = compared;
  }

  /** Keeps workers from fusing steps, so that each step can be watched or switched off. */
  public static void keepStepsApart() {
    stepsApart = true;
  }

  public static boolean keepsStepsApart() {
    return stepsApart;
  }

  public static Optional<String> location() {
    return Optional.ofNullable(location);
  }

  /** The result fails if the main method does, or returns without running a pipeline on Strobe. */
  public static CompletableFuture<PlannedJob> of(Callable<?> main) {
    CompletableFuture<PlannedJob> result = new CompletableFuture<>();
    outcome = result;
    Runnable run =
        () -> {
          try {
            main.call();
            result.completeExceptionally(
                new IllegalArgumentException(
                    "It ended without running a pipeline on StrobeRunner."));
          } catch (Throwable t) {
            result.completeExceptionally(t);
          }
        };
    new DaemonThreads("main").newThread(run).start();
    return result;
  }

  public static boolean isUnderWay() {
    return outcome != null;
  }

  /** Blocks for ever in a dry run, since an exception would trigger the job's failure handling. */
  public static void stopHereIfUnderWay(PlannedJob job) {
    CompletableFuture<PlannedJob> result = outcome;
    if (result != null) {
      result.complete(job);
      new Semaphore(0).acquireUninterruptibly();
    }
  }
}
