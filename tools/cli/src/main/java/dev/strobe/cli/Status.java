package dev.strobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.cli.support.BaseCommand;
import dev.strobe.cli.support.TextTable;
import java.net.URLEncoder;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Shows how a running job is doing.",
    footer = {"%nExample:", "  strobe status 4040 --why='Count orders'"})
final class Status extends BaseCommand {
  private static final int SICK = 4;
  private static final int NOT_CAUGHT_UP = 5;

  @Mixin private ConsoleClient console = new ConsoleClient();
  @Mixin private KeyStatus keys = new KeyStatus();
  @Mixin private InsideViews inside = new InsideViews();

  @Option(
      names = "--why",
      paramLabel = "TRANSFORM",
      description = "Say instead what holds this transform's watermark.")
  private @Nullable String why;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description =
          "To see errors. Default: STROBE_CONSOLE_TOKEN, or the one that a job of yours on this machine has made up.")
  private @Nullable String token;

  @Override
  public Integer call() throws InterruptedException {
    if (inside.isWanted(why != null || keys.isAsked())) {
      inside.print(console, token, json, out());
      return ExitCode.OK;
    }
    if (keys.isAsked()) {
      JsonNode found = keys.ask(console, token);
      (json ? List.of(found.toString()) : KeyStatus.linesOf(found)).forEach(this::print);
      out().flush();
      return ExitCode.OK;
    }
    JsonNode reply =
        why == null
            ? console.get("job")
            : console.get("watermark?step=" + URLEncoder.encode(why, UTF_8), token);
    if (json) {
      out().println(reply);
    } else if (why == null) {
      printOverview(reply);
    } else {
      printChain(reply.path("chain"));
    }
    if (!json) {
      try {
        printLastError(console.get("errors", token).path(0));
      } catch (ConsoleClient.Unauthorized e) {
        print("");
        print("Errors are not shown. " + e.getMessage());
      }
    }
    out().flush();
    return why == null ? exitStatusOf(reply) : ExitCode.OK;
  }

  private static int exitStatusOf(JsonNode job) {
    return switch (job.path("health").path("condition").asText("HEALTHY")) {
      case "HEALTHY", "STANDBY" -> ExitCode.OK;
      case "ENDED" -> job.path("state").asText().equals("FAILED") ? ExitCode.SOFTWARE : ExitCode.OK;
      case "STARTING", "BEHIND", "WARMING" -> NOT_CAUGHT_UP;
      default -> SICK;
    };
  }

  /** Prints the chain of steps that hold a watermark, less those that only wait for the next. */
  private void printChain(JsonNode chain) {
    int passedOver = 0;
    for (int i = 0; i < chain.size(); i++) {
      JsonNode link = chain.path(i);
      String reason = link.path("reason").asText();
      if (i > 0
          && reason.equals("It waits for \"" + chain.path(i + 1).path("label").asText() + "\".")) {
        passedOver++;
        continue;
      }
      if (passedOver > 0) {
        print("  (and so on, through " + passedOver + " more)");
        passedOver = 0;
      }
      print(
          "%s is at %s. %s"
              .formatted(link.path("label").asText(), link.path("watermark").asText(), reason));
    }
  }

  private void printLastError(JsonNode error) {
    if (error.has("message")) {
      print("");
      print(
          "The last error, at %s: %s"
              .formatted(error.path("at").asText(), error.path("message").asText()));
    }
  }

  private void printOverview(JsonNode job) {
    JsonNode summary = job.path("health").path("summary");
    if (summary.isTextual()) {
      print(summary.asText());
      print("");
    }
    JsonNode standby = job.path("standby");
    if (standby.isObject()) {
      print(
          "A standby for %s, since %s. Newest commit: epoch %d. Lag: %d commits, %s s."
              .formatted(
                  job.path("name").asText(),
                  job.path("startedAt").asText(),
                  job.path("epoch").asLong(),
                  standby.path("lagCommits").asLong(),
                  scaled(standby.path("lagMillis"), 1000)));
      return;
    }
    print(
        "%s is %s, in %s mode at parallelism %d, since %s."
            .formatted(
                job.path("name").asText(),
                job.path("state").asText(),
                job.path("mode").asText(),
                job.path("parallelism").asInt(),
                job.path("startedAt").asText()));
    print(
        "Epoch %d. Last commit: %s. Restarts: %d."
            .formatted(
                job.path("epoch").asLong(),
                job.path("lastCommitAt").asText("none yet"),
                job.path("restarts").asLong()));
    JsonNode autoscale = job.path("scaling").path("autoscale");
    if (autoscale.isObject()) {
      print(
          "Executors: %d of %d wanted. Last decision: %s."
              .formatted(
                  autoscale.path("executors").asInt(),
                  autoscale.path("wanted").asInt(),
                  autoscale.path("lastDecision").asText("none yet")));
    }
    JsonNode rescale = job.path("scaling").path("underWay");
    if (rescale.isObject()) {
      print(
          "Changing to %s, for %s s so far."
              .formatted(
                  ScaleJob.describe(rescale.path("to")), scaled(rescale.path("millis"), 1000)));
    }
    if (job.path("deadLetters").asInt() > 0) {
      StringJoiner where = new StringJoiner(", ", " (", ")").setEmptyValue("");
      for (JsonNode transform : job.path("transforms")) {
        if (transform.path("deadLetters").asInt() > 0) {
          where.add(
              "%s in \"%s\""
                  .formatted(transform.path("deadLetters"), transform.path("name").asText()));
        }
      }
      print(
          "Dead letters: %s%s. strobe dead-letters lists them."
              .formatted(job.path("deadLetters"), where));
    }
    print("");
    TextTable table =
        new TextTable(
            out(),
            List.of(
                "Transform",
                "Elements/s",
                "Time, %",
                "Back-pressure, %",
                "Backlog, kB",
                "State, kB",
                "Lag, s"),
            column -> column > 0);
    for (JsonNode transform : job.path("transforms")) {
      JsonNode stats = transform.path("figures");
      table.add(
          List.of(
              transform.path("name").asText(),
              scaled(stats.path("elementsPerSecond"), 1),
              scaled(stats.path("timeShare"), 0.01),
              scaled(stats.path("backPressure"), 0.01),
              scaled(stats.path("backlogBytes"), 1000),
              scaled(stats.path("stateBytes"), 1000),
              scaled(stats.path("watermarkLagMillis"), 1000)));
    }
    table.flush();
  }

  private static String scaled(JsonNode number, double unit) {
    return number.isNumber() ? "%,.1f".formatted(number.asDouble() / unit) : "-";
  }
}
