package dev.strobe.runner.spi;

import dev.strobe.execution.plan.Plan;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.state.Checkpoint;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * Carries the state in a savepoint of Flink's over to a job. {@code strobe-flink-import} provides
 * it, through {@link ServiceLoader}.
 */
public interface SavepointImporter {
  /** An open savepoint that has been compared with a job. */
  interface Import extends AutoCloseable {
    /** Why the job cannot start from the savepoint. Each gives its mend. */
    List<String> problems();

    /** What the user should know, although the job can start. */
    List<String> notes();

    /** Makes the first commit of an empty checkpoint. If it throws, there is none or all of it. */
    void writeTo(Checkpoint checkpoint, int parallelism);

    @Override
    void close();
  }

  /**
   * Compares the savepoint with the job, and changes nothing.
   *
   * @throws IllegalArgumentException if the savepoint is missing, damaged or of another kind
   */
  Import open(String location, PlannedJob job);

  /** What tells the savepoint from any other. Empty if it is gone or cannot be read. */
  Optional<String> digestOf(String location);

  /** Throws if the job is of a kind that can start from no savepoint of Flink's. */
  static void refuseUnsuitable(PlannedJob job) {
    if (job.portable()) {
      throw new IllegalArgumentException(
          "A savepoint of Flink's cannot be imported into a portable job, such as one in Python, YAML or Go, or with a cross-language transform. Leave --savepointPath out, which starts afresh. docs/migration.md has other ways to move.");
    }
    if (job.job().plan().kind() == Plan.Kind.BATCH) {
      throw new IllegalArgumentException(
          "A savepoint of Flink's cannot be imported into a batch job. If the job ran with --streaming on Flink, add that option. Otherwise leave --savepointPath out, and the job reads all of its input.");
    }
  }
}
