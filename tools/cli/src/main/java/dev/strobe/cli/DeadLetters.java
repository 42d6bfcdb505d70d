package dev.strobe.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.strobe.cli.support.Csv;
import dev.strobe.cli.support.PythonDryRun;
import dev.strobe.cli.support.TextTable;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.runner.inspect.DecodedCall;
import dev.strobe.runner.inspect.StateEntry;
import dev.strobe.runner.inspect.ValueDecoder;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.letters.CommittedLetters;
import dev.strobe.runner.letters.LetterChoice;
import dev.strobe.runner.letters.ShownLetter;
import dev.strobe.state.CheckpointReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "dead-letters",
    description =
        "Lists, exports, discards and feeds back the calls that a job has set aside under --maxDeadLetters.",
    subcommands = {
      DeadLetters.Listing.class,
      DeadLetters.Export.class,
      EditLetters.Discard.class,
      EditLetters.FeedBack.class
    })
final class DeadLetters {
  private static final JsonMapper JSON = new JsonMapper();

  /** The options that choose letters. */
  static final class Choice {
    @Option(
        names = "--transform",
        paramLabel = "NAME",
        description = "Only the letters of this transform, and of what is within it.")
    @Nullable String transform;

    @Option(names = "--id", paramLabel = "ID", split = ",", description = "Only these letters.")
    List<String> ids = new ArrayList<>();

    LetterChoice parse() {
      return LetterChoice.of(transform, ids);
    }
  }

  /** A command that reads letters, even while their job runs. */
  abstract static class Reading extends CheckpointCommand {
    @Mixin private Choice choice = new Choice();

    @Mixin private PythonJob python = new PythonJob();

    @Parameters(
        index = "1..*",
        paramLabel = "JOB_OPTION",
        description = "A Python or YAML job's own arguments, after --.")
    private List<String> arguments = new ArrayList<>();

    final void forEach(
        CheckpointReader checkpoint, BiConsumer<ShownLetter, Supplier<FailedCall>> action)
        throws IOException {
      try (PythonDryRun program = python.dryRunIfGiven(arguments)) {
        forEach(checkpoint, program == null ? WorkerDecoder.NONE : program, action);
      }
    }

    private void forEach(
        CheckpointReader checkpoint,
        WorkerDecoder worker,
        BiConsumer<ShownLetter, Supplier<FailedCall>> action) {
      ValueDecoder values = new ValueDecoder(worker, this::warn);
      var unused =
          pinned(
              checkpoint,
              pinned -> {
                new CommittedLetters(checkpoint, pinned.commit())
                    .forEach(
                        choice.parse(),
                        (letter, store) ->
                            action.accept(
                                ShownLetter.of(letter, store, values),
                                () -> FailedCall.parse(store.contentsOf(letter))));
                return pinned;
              });
    }
  }

  @Command(name = "list", description = "Shows a line for each dead letter, oldest first.")
  static final class Listing extends Reading {
    private static final int WIDEST_CELL = 60;

    private int count;

    @Override
    int run(CheckpointReader checkpoint) throws IOException {
      if (json) {
        forEach(checkpoint, (letter, call) -> out().println(JSON.<JsonNode>valueToTree(letter)));
        return ExitCode.OK;
      }
      TextTable table =
          new TextTable(
              out(),
              List.of("Id", "Transform", "Timestamp", "Key", "Call", "Exception", "Status"),
              column -> false);
      forEach(
          checkpoint,
          (letter, unused) -> {
            DecodedCall call = letter.call();
            String input =
                call.element().isNull()
                    ? call.call() + " " + requireNonNullElse(call.timer(), "")
                    : call.element().toString();
            table.add(
                List.of(
                    letter.id(),
                    call.transform(),
                    call.timestamp(),
                    cut(StateEntry.textOf(call.key())),
                    cut(input),
                    cut(call.exception().replaceFirst(".*\\.", "") + ": " + call.message()),
                    letter.note().isEmpty()
                        ? letter.status()
                        : letter.status() + ": " + letter.note()));
            count++;
          });
      if (count > 0) {
        table.flush();
      }
      print("%,d dead letter(s).".formatted(count));
      return ExitCode.OK;
    }

    private static String cut(String text) {
      return text.length() <= WIDEST_CELL ? text : text.substring(0, WIDEST_CELL - 3) + "...";
    }
  }

  @Command(
      name = "export",
      description =
          "Prints dead letters in full as JSON Lines, with their stack traces and their elements' bytes.")
  static final class Export extends Reading {
    private static final List<String> COLUMNS =
        List.of(
            "id",
            "status",
            "note",
            "transform",
            "call",
            "failedAt",
            "timestamp",
            "window",
            "source",
            "key",
            "element",
            "timer",
            "exception",
            "message",
            "stackTrace",
            "elementBase64");

    @Option(
        names = "--csv",
        description =
            "Print CSV with a header. A cell that a spreadsheet would take for a formula starts with an added apostrophe.")
    private boolean csv;

    @Override
    int run(CheckpointReader checkpoint) throws IOException {
      if (csv && json) {
        throw new IllegalArgumentException("Give --csv or --json, not both.");
      } else if (csv) {
        out().println(Csv.line(COLUMNS));
      }
      forEach(
          checkpoint,
          (letter, contents) -> {
            FailedCall call = contents.get();
            FailedCall.Input input = call.element();
            ObjectNode all = JSON.valueToTree(letter);
            all.put("stackTrace", call.thrown().stackTrace());
            all.put(
                "elementBase64",
                input == null ? null : Base64.getEncoder().encodeToString(input.value()));
            out()
                .println(
                    csv
                        ? Csv.line(COLUMNS.stream().map(name -> cellOf(all.path(name))).toList())
                        : all);
          });
      return ExitCode.OK;
    }

    private static String cellOf(JsonNode value) {
      String text = StateEntry.textOf(value);
      return !value.isNumber() && text.matches("(?s)([\t\r]|\\s*[-=+@]).*") ? "'" + text : text;
    }
  }
}
