package dev.strobe.examples.fraud.demo;

import dev.strobe.examples.cli.CtrlC;
import dev.strobe.examples.cli.UsageException;
import dev.strobe.examples.fraud.FraudOptions;
import dev.strobe.localkafka.LocalKafka;
import dev.strobe.runner.StrobeOptions;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Runs the fraud job with a local broker, a payment generator and an alert printer. */
final class Demo {
  private static final int PARTITIONS = 2;
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final FraudOptions options;
  private final CtrlC ctrlC;
  private final PrintStream out;
  private boolean drained;

  Demo(FraudOptions options, CtrlC ctrlC, PrintStream out) {
    this.options = options;
    this.ctrlC = ctrlC;
    this.out = out;
  }

  void run(Duration duration) throws IOException {
    Optional<Path> brokerFolder = CheckpointFolder.of(options).map(CheckpointFolder::brokerFolder);
    if (options.as(StrobeOptions.class).getFromSavepoint() != null
        && brokerFolder.filter(Files::exists).isEmpty()) {
      throw new UsageException(
          "a savepoint's offsets mean nothing to a new broker. Give --checkpointLocation=NEW, and first copy the old run's folder OLD-kafka to NEW-kafka.");
    }
    TotalsFolder totals = TotalsFolder.prepare(options);

    out.println("Starting a Kafka broker...");
    try (LocalKafka kafka = brokerFolder.map(Demo::startIn).orElseGet(LocalKafka::start)) {
      options.setBootstrapServers(kafka.bootstrapServers());
      boolean firstRun = Topics.createForDemo(kafka, options, PARTITIONS);
      out.printf(
          "Kafka is on %s. %s the job...%n",
          kafka.bootstrapServers(), firstRun ? "Starting" : "Resuming");
      runJob(duration, firstRun, totals);
    } catch (UncheckedIOException e) {
      // A Ctrl-C that reaches the broker while it starts makes it fail, which needs no report.
      if (!ctrlC.pressed()) {
        throw e;
      }
    }
    totals.printSummary(out);
    brokerFolder.ifPresent(
        folder ->
            out.printf(
                "%s Kafka's data stays in %s%n",
                drained ? "The job is drained, so it cannot resume." : "Run this again to resume.",
                folder));
  }

  private void runJob(Duration duration, boolean firstRun, TotalsFolder totals) throws IOException {
    if (ctrlC.pressed()) {
      return;
    }
    try (var payments = new PaymentGenerator(options);
        var alerts = new AlertPrinter(options, out)) {
      if (firstRun) {
        // Whole minutes to total at once, so that nobody has to wait for the clock.
        payments.sendHistory(Duration.ofMinutes(2));
      }
      try (FraudJob job = new FraudJob(options, ctrlC)) {
        job.runUntil(totals::hasFiles, TIMEOUT);
        out.printf(
            "Sending %d payments a second for %d s; Ctrl-C stops sooner. Totals go to %s%n%n",
            options.getPaymentsPerSecond(), duration.toSeconds(), totals);
        alerts.start();
        payments.start();
        if (firstRun && options.isPoison()) {
          payments.sendPoison();
        }
        job.runFor(duration);
        payments.stop();
        job.runUntil(() -> alerts.hasPrinted(payments.frauds()), TIMEOUT);
        job.stop();
        drained = job.hasReachedItsEnd();
        alerts.stop();

        out.println();
        job.printCounts(out);
        alerts.printSummary(payments.frauds());
      }
    }
  }

  private static LocalKafka startIn(Path folder) {
    try {
      return LocalKafka.startIn(folder);
    } catch (UncheckedIOException e) {
      throw new UsageException(
          "cannot keep the demo's Kafka data beside the checkpoint: %s",
          String.valueOf(e.getMessage()));
    }
  }
}
