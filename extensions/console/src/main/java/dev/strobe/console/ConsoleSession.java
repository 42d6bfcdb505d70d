package dev.strobe.console;

import dev.strobe.console.http.Server;
import dev.strobe.console.view.Secrets;
import dev.strobe.console.view.StatusCollector;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.runner.StrobeOptions;
import dev.strobe.runner.monitor.MonitoredJob;
import dev.strobe.runner.spi.Console;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.PipelineResult.State;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The console of one job. It collects the job's status once a second, and pages and scrapes get the
 * latest one, so they cost the job nothing more.
 */
final class ConsoleSession implements Console.Session {
  private static final Logger LOG = LoggerFactory.getLogger(ConsoleSession.class);

  private final StrobeOptions options;
  private final @Nullable Server server;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new DaemonThreads("strobe-console"));
  private final CompletableFuture<State> end = new CompletableFuture<>();
  private @Nullable Meters meters;

  ConsoleSession(StrobeOptions options, @Nullable Server server) {
    this.options = options;
    this.server = server;
  }

  @Override
  public synchronized void watch(MonitoredJob job) {
    Secrets secrets = new Secrets(options);
    StatusCollector collector = new StatusCollector(job, options.getJobName(), secrets);
    Meters published = new Meters(collector, job.engine().jobStats());
    meters = published;
    var unused =
        timer.scheduleWithFixedDelay(() -> collect(collector, published), 0, 1, TimeUnit.SECONDS);
    if (server != null) {
      Actions actions = new Actions(job, options.getCheckpointLocation(), end);
      server.serve(
          new Routes(
                  collector,
                  secrets,
                  published,
                  actions,
                  new KeyReads(job.engine(), options.getCheckpointLocation()))
              .byPath());
    }
  }

  private static void collect(StatusCollector collector, Meters meters) {
    try {
      collector.collect();
      meters.addNewUserMetrics();
    } catch (RuntimeException e) {
      // A scheduled task that throws is never run again.
      LOG.warn("The console could not read the job", e);
    }
  }

  @Override
  public synchronized void close(State outcome) {
    end.complete(outcome);
    timer.shutdownNow();
    if (server != null) {
      server.close();
    }
    if (meters != null) {
      meters.close();
    }
  }
}
