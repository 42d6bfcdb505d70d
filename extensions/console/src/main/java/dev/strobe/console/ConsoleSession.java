package dev.strobe.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.console.health.LatestHealth;
import dev.strobe.console.http.Server;
import dev.strobe.console.view.HotKeys;
import dev.strobe.console.view.OptionsInEffect;
import dev.strobe.console.view.Secrets;
import dev.strobe.console.view.StatusCollector;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.operator.Clock;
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

  /** Long enough for an open page to fetch the final figures. */
  private static final long LINGER_MILLIS = 2500;

  private final StrobeOptions options;
  private final LatestHealth health = new LatestHealth(Clock.SYSTEM);
  private final HealthMeters healthMeters;
  private final @Nullable Server server;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new DaemonThreads("strobe-console"));
  private final CompletableFuture<State> end = new CompletableFuture<>();
  private @Nullable Meters meters;
  private @Nullable Overview overview;

  ConsoleSession(StrobeOptions options, @Nullable Server server) {
    this.options = options;
    this.server = server;
    this.healthMeters = new HealthMeters(options.getJobName(), health);
    if (server != null) {
      server.serveProbes(new Probes(health).byPath());
      server.serveWhileStarting(Routes.pageAndMetrics(healthMeters::scrapeAlone));
    }
  }

  @Override
  public synchronized void watch(MonitoredJob job) {
    Secrets secrets = new Secrets(options);
    StatusCollector collector = new StatusCollector(job, options.getJobName(), secrets);
    Meters published = new Meters(collector, job.engine(), healthMeters);
    meters = published;
    Overview watched = new Overview(job, collector, health);
    overview = watched;
    var unused =
        timer.scheduleWithFixedDelay(
            () -> collect(watched::update, published), 0, 1, TimeUnit.SECONDS);
    if (server != null) {
      JsonNode given = secrets.options();
      Actions actions = new Actions(job, options.getCheckpointLocation(), end);
      server.serve(
          new Routes(
                  watched,
                  collector,
                  () -> OptionsInEffect.of(given, job),
                  published,
                  actions,
                  new Scaling(job, secrets),
                  new Letters(job, options.getCheckpointLocation(), secrets),
                  new Routes.Inside(collector.time(), new HotKeys(job), new Inspections(job)),
                  new KeyReads(job.engine(), options.getCheckpointLocation()))
              .byPath());
    }
  }

  private static void collect(Runnable update, Meters meters) {
    try {
      update.run();
      meters.addNewUserMetrics();
    } catch (RuntimeException e) {
      // A scheduled task that throws is never run again.
      LOG.warn("The console could not read the job", e);
    }
  }

  @Override
  public synchronized void close(State outcome) {
    timer.shutdownNow();
    Overview last = overview;
    if (last != null && meters != null) {
      collect(() -> last.end(outcome), meters);
    }
    end.complete(outcome);
    if (last != null && last.isWatched()) {
      linger();
    }
    if (server != null) {
      server.close();
    }
    if (meters != null) {
      meters.close();
    }
  }

  private static void linger() {
    try {
      Thread.sleep(LINGER_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
