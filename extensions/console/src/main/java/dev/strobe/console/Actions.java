package dev.strobe.console;

import dev.strobe.console.http.Query;
import dev.strobe.runner.inspect.Savepoints;
import dev.strobe.runner.monitor.MonitoredJob;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.PinnedCommit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.apache.beam.sdk.PipelineResult.State;
import org.jspecify.annotations.Nullable;

/** The API's calls that make a savepoint or end the job. All need the token. */
final class Actions {
  record Outcome(String state, boolean resumable) {}

  private final MonitoredJob job;
  private final @Nullable String location;
  private final CompletableFuture<State> end;
  private final AtomicInteger savepoints = new AtomicInteger();

  Actions(MonitoredJob job, @Nullable String location, CompletableFuture<State> end) {
    this.job = job;
    this.location = location;
    this.end = end;
  }

  Savepoints.Made savepoint(Query query) {
    String folder = query.required("folder");
    savepoints.incrementAndGet();
    try {
      return withLastCommit(
          (reader, pinned) -> Savepoints.copy(reader, pinned, folder, (bytes, total) -> {}));
    } catch (CheckpointException e) {
      throw new IllegalArgumentException(
          "The savepoint was not made. %s".formatted(e.getMessage()), e);
    } finally {
      savepoints.decrementAndGet();
    }
  }

  Outcome drain(Query query) {
    refuseInStandby();
    refuseDuringSavepoint();
    job.engine().drain();
    return outcome(query);
  }

  /** A job that could not resume from the middle has nothing to commit first. */
  Outcome stop(Query query) {
    refuseInStandby();
    refuseDuringSavepoint();
    if (job.engine().canResumeMidway()) {
      job.engine().stop();
    } else {
      job.engine().cancel();
    }
    return outcome(query);
  }

  /** Behind a load balancer, the caller would believe that the job has ended. */
  private void refuseInStandby() {
    if (job.engine().role().isStandby()) {
      throw new IllegalArgumentException(
          "This process is a standby. Ask the process that runs the job, or end this one with SIGTERM.");
    }
  }

  private void refuseDuringSavepoint() {
    if (savepoints.get() > 0) {
      throw new IllegalArgumentException(
          "A savepoint is being copied, and would end with the job. Try again when it is done.");
    }
  }

  private Outcome outcome(Query query) {
    boolean wait = query.optional("wait", "false").equals("true");
    State state = wait ? end.join() : end.getNow(job.result().getState());
    return new Outcome(state.name(), Overview.isResumable(job, state));
  }

  /** Reads the last commit. Copies take turns, so that two cannot go into one folder. */
  private synchronized <T> T withLastCommit(BiFunction<CheckpointReader, PinnedCommit, T> work) {
    if (location == null) {
      throw new IllegalArgumentException(
          "This takes a commit, and the job keeps none. Start it with --checkpointLocation.");
    }
    if (job.engine().lastCommit().isEmpty()) {
      throw new IllegalArgumentException("The job has not committed yet. Try again when it has.");
    }
    try (CheckpointReader reader = CheckpointReader.open(location);
        PinnedCommit pinned = reader.pin(null)) {
      return work.apply(reader, pinned);
    }
  }
}
