package dev.strobe.runner.spi;

import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.state.Checkpoint;
import java.util.List;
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
}
