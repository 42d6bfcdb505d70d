package dev.strobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.cli.support.CommandRunner;
import dev.strobe.cli.support.TextTable;
import java.io.PrintWriter;
import java.net.URLEncoder;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code strobe status} that look inside a job, and their output. */
final class InsideViews {
  private static final double LEAST_SHARE = 0.005;

  @Option(names = "--time", description = "Say instead where the time of each stage goes.")
  private boolean time;

  @Option(
      names = "--hot-keys",
      description = "List instead each step's hot keys and skew, and its late elements.")
  private boolean keys;

  @Option(
      names = "--flame",
      description = "Print instead sampled stacks of the job's code, in collapsed form.")
  private boolean flame;

  @Option(
      names = "--sample",
      paramLabel = "TRANSFORM",
      description = "Print instead the next elements that leave this transform or step, as JSON.")
  private @Nullable String sample;

  @Option(names = "--count", description = "How many elements to sample. Default: 10.")
  private @Nullable Integer count;

  @Option(
      names = "--seconds",
      description = "How long to watch. Default: 3 for --flame, and at most 5 for --sample.")
  private @Nullable Integer seconds;

  /** Checks the options, given whether the command was asked for another view too. */
  boolean isWanted(boolean otherView) {
    long views =
        List.of(time, keys, flame, sample != null, otherView).stream().filter(on -> on).count();
    if (views > 1) {
      throw new IllegalArgumentException(
          "Give only one of --why, --transform, --time, --hot-keys, --flame and --sample.");
    }
    if (sample == null && (count != null || (seconds != null && !flame))) {
      throw new IllegalArgumentException(
          "--count goes with --sample, and --seconds with --sample or --flame.");
    }
    return views == 1 && !otherView;
  }

  void print(ConsoleClient console, @Nullable String token, boolean json, PrintWriter out)
      throws InterruptedException {
    JsonNode reply = fetch(console, token);
    if (json) {
      out.println(CommandRunner.printable(reply.toString()));
    } else if (time) {
      printTime(reply, out);
    } else if (keys) {
      printKeys(reply, out);
      printLate(console.get("steps"), out);
    } else if (flame) {
      reply.forEach(stack -> out.println(CommandRunner.printable(collapsed(stack))));
    } else {
      reply.forEach(element -> out.println(CommandRunner.printable(element.toString())));
    }
    out.flush();
  }

  private JsonNode fetch(ConsoleClient console, @Nullable String token)
      throws InterruptedException {
    String limits =
        (seconds == null ? "" : "&seconds=" + seconds) + (count == null ? "" : "&count=" + count);
    if (sample != null) {
      return console.post("sample?step=" + URLEncoder.encode(sample, UTF_8) + limits, token);
    }
    return flame
        ? console.post("flame?" + limits, token)
        : console.get(time ? "time" : "hot-keys", token);
  }

  private static void printTime(JsonNode stages, PrintWriter out) {
    TextTable shares = new TextTable(out, List.of("Stage", "In", "Time, %"), column -> column != 1);
    for (JsonNode stage : stages) {
      for (JsonNode share : stage.path("shares")) {
        if (share.path("share").asDouble() >= LEAST_SHARE) {
          shares.add(
              List.of(
                  stage.path("stage").asText(),
                  share.path("label").asText(),
                  percent(share.path("share"))));
        }
      }
    }
    shares.flush();
    out.println();
    TextTable tasks = new TextTable(out, List.of("Stage", "Task", "Busy, %"), column -> true);
    for (JsonNode stage : stages) {
      for (JsonNode task : stage.path("tasks")) {
        tasks.add(
            List.of(
                stage.path("stage").asText(),
                task.path("task").asText(),
                percent(task.path("busy"))));
      }
    }
    tasks.flush();
  }

  private static void printKeys(JsonNode steps, PrintWriter out) {
    TextTable table =
        new TextTable(
            out,
            List.of("Step", "Skew", "Hot key", "Task", "Elements, %"),
            column -> column != 0 && column != 2);
    for (JsonNode step : steps) {
      String label = step.path("label").asText();
      String skew =
          step.path("skew").isNumber() ? "%.1f".formatted(step.path("skew").asDouble()) : "-";
      if (step.path("keys").isEmpty()) {
        table.add(List.of(label, skew, "-", "-", "-"));
      }
      for (JsonNode key : step.path("keys")) {
        table.add(
            List.of(
                label,
                skew,
                step.path("showsKeys").asBoolean()
                    ? key.path("key").toString()
                    : "(needs the token)",
                key.path("task").asText("-"),
                percent(key.path("share"))));
      }
    }
    table.flush();
  }

  private static void printLate(JsonNode steps, PrintWriter out) {
    out.println();
    TextTable table =
        new TextTable(out, List.of("Step", "Late, but taken", "Dropped"), column -> column > 0);
    boolean any = false;
    for (JsonNode step : steps) {
      long late = step.path("figures").path("lateElements").asLong();
      long dropped = step.path("figures").path("droppedElements").asLong();
      if (late + dropped > 0) {
        any = true;
        table.add(
            List.of(step.path("label").asText(), "%,d".formatted(late), "%,d".formatted(dropped)));
      }
    }
    if (any) {
      table.flush();
    } else {
      out.println("No step has had a late element.");
    }
  }

  /** The form that flame graph tools read: frames between semicolons, and a count. */
  private static String collapsed(JsonNode stack) {
    StringJoiner frames = new StringJoiner(";", "", " " + stack.path("samples").asLong());
    frames.add(stack.path("transform").asText().replaceAll("[;\n]", " "));
    stack.path("frames").forEach(frame -> frames.add(frame.asText()));
    return frames.toString();
  }

  private static String percent(JsonNode share) {
    return "%.0f".formatted(100 * share.asDouble());
  }
}
