package dev.strobe.runner;

import dev.strobe.execution.plan.Plan;
import dev.strobe.runner.monitor.MonitoredJob;
import dev.strobe.runner.monitor.ProgressLine;
import dev.strobe.runner.spi.Console;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.beam.sdk.PipelineResult.State;

/** The observers of one job: its console, and a batch job's progress line. Thread-safe. */
final class JobObservers {
  private final Optional<Console.Session> console;
  private Optional<ProgressLine> progress = Optional.empty();
  private boolean closed;

  JobObservers(StrobeOptions options) {
    Optional<Console> found = ServiceLoader.load(Console.class).findFirst();
    if (found.isEmpty() && options.getConsolePort() != null) {
      throw new IllegalArgumentException(
          "--consolePort needs dev.strobe:strobe-console. Add that dependency, and in a shaded jar keep its META-INF/services.");
    }
    this.console = found.flatMap(provider -> provider.open(options));
  }

  /** Only a console looks into tasks. */
  Plan adapt(Plan plan) {
    return console.isPresent() ? plan : plan.withoutProbes();
  }

  synchronized void watch(MonitoredJob job) {
    if (closed) {
      return;
    }
    console.ifPresent(session -> session.watch(job));
    if (job.plan().kind() == Plan.Kind.BATCH) {
      progress = ProgressLine.start(job.transformGraph(), job.engine()::readTasks);
    }
  }

  synchronized void close(State outcome) {
    closed = true;
    progress.ifPresent(ProgressLine::close);
    console.ifPresent(session -> session.close(outcome));
  }
}
