package dev.strobe.cli.support;

import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.upgrade.PlannedJob;
import java.io.IOException;
import java.util.List;

/**
 * A Python or YAML job's program, stopped where it would run its pipeline. It decodes values with
 * the job's own coders until it is closed. The job server's module implements this, so that the
 * commands need none of its libraries for a Java job.
 */
public interface PythonDryRun extends WorkerDecoder, AutoCloseable {
  /** Starts dry runs. It is found through {@link java.util.ServiceLoader}. */
  interface Starter {
    /** The program is "python" or "yaml", then the job's file, and then the job's arguments. */
    PythonDryRun start(List<String> program) throws IOException;
  }

  PlannedJob job();

  @Override
  void close();
}
