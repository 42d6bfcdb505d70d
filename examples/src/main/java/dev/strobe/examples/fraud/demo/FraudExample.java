package dev.strobe.examples.fraud.demo;

import dev.strobe.examples.cli.CtrlC;
import dev.strobe.examples.cli.Example;
import dev.strobe.examples.cli.UsageException;
import dev.strobe.examples.fraud.FraudOptions;
import dev.strobe.runner.StrobeOptions;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** The {@code fraud} command: the job on the user's Kafka, or else the {@link Demo}. */
public final class FraudExample implements Example<FraudOptions> {
  private static final Duration WATCHED_DEMO_DURATION = Duration.ofMinutes(10);
  private static final Duration DEMO_DURATION = Duration.ofSeconds(20);

  @Override
  public String summary() {
    return "Flags stolen cards in payments from Kafka, and totals them by merchant and minute.";
  }

  @Override
  public Class<FraudOptions> optionsType() {
    return FraudOptions.class;
  }

  @Override
  public void run(FraudOptions options, PrintStream out) throws IOException {
    if (options.getPaymentsPerSecond() < 1) {
      throw new UsageException("--paymentsPerSecond must be at least 1.");
    }
    Topics.checkNames(options);
    // What a failure's message gives as the rest of its replay command.
    System.setProperty(
        "strobe.replayWith", "--example=fraud" + (options.isPoison() ? " -- --poison" : ""));
    try (CtrlC ctrlC = CtrlC.intercept()) {
      if (options.getBootstrapServers() == null) {
        Duration byDefault =
            options.as(StrobeOptions.class).getConsolePort() == null
                ? DEMO_DURATION
                : WATCHED_DEMO_DURATION;
        new Demo(options, ctrlC, out).run(duration(options, byDefault));
      } else {
        runOnUsersKafka(options, duration(options, ChronoUnit.FOREVER.getDuration()), ctrlC, out);
      }
    }
  }

  private static void runOnUsersKafka(
      FraudOptions options, Duration duration, CtrlC ctrlC, PrintStream out) throws IOException {
    Topics.prepare(options);
    TotalsFolder totals = TotalsFolder.prepare(options);
    try (FraudJob job = new FraudJob(options, ctrlC)) {
      out.printf(
          "Screening topic '%s'. Alerts go to '%s', malformed records to '%s', totals to %s.%n",
          options.getPaymentsTopic(), options.getAlertsTopic(), options.getRejectsTopic(), totals);
      job.runFor(duration);
      job.stop();
      job.printCounts(out);
    }
    totals.printSummary(out);
  }

  private static Duration duration(FraudOptions options, Duration byDefault) {
    Integer seconds = options.getDurationSeconds();
    if (seconds != null && seconds < 1) {
      throw new UsageException("--durationSeconds must be at least 1.");
    }
    return seconds == null ? byDefault : Duration.ofSeconds(seconds);
  }
}
