package dev.strobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.cli.support.BaseCommand;
import dev.strobe.runner.letters.LetterChoice;
import dev.strobe.runner.letters.LetterEdit;
import dev.strobe.state.CheckpointAudit;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointSettings;
import java.net.URLEncoder;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The commands that change dead letters, in a stopped job's checkpoint or through a running job.
 */
abstract class EditLetters extends BaseCommand {
  @Command(
      name = "discard",
      description = "Deletes dead letters for good, in one commit.",
      footer = {"%nExample:", "  strobe dead-letters discard /var/lib/job --id=41-0,41-1 --apply"})
  static final class Discard extends EditLetters {
    Discard() {
      super(LetterEdit.DISCARD);
    }
  }

  @Command(
      name = "feed-back",
      description =
          "Has the job make the calls of dead letters again, exactly once. A stopped job does so when it next starts. A call that fails again becomes a new letter.",
      footer = {
        "%nExamples:",
        "  strobe dead-letters feed-back /var/lib/job --all --apply",
        "  strobe dead-letters feed-back --console=4040 --transform=Parse --apply"
      })
  static final class FeedBack extends EditLetters {
    FeedBack() {
      super(LetterEdit.FEED_BACK);
    }
  }

  private final LetterEdit edit;

  @Parameters(
      arity = "0..1",
      paramLabel = "CHECKPOINT",
      description = "A stopped job's --checkpointLocation.")
  private @Nullable String location;

  @Option(
      names = "--console",
      paramLabel = "CONSOLE",
      description =
          "In place of CHECKPOINT: a running job's --consolePort, HOST:PORT, or its console's URL.")
  private @Nullable String console;

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description =
          "Default: STROBE_CONSOLE_TOKEN, or the one that a job of yours on this machine has made up.")
  private @Nullable String token;

  @Option(names = "--all", description = "All of the job's letters.")
  private boolean all;

  @Mixin private DeadLetters.Choice choice = new DeadLetters.Choice();

  @Option(
      names = "--apply",
      description = "Make the change. Without this, it is only checked and shown.")
  private boolean apply;

  @Option(
      names = "--take-over",
      description =
          "Change the checkpoint even if a job seems to be running. That job stops at its next commit.")
  private boolean takesOver;

  EditLetters(LetterEdit edit) {
    this.edit = edit;
  }

  @Override
  public Integer call() throws InterruptedException {
    LetterChoice chosen = choice.parse();
    if (all != chosen.equals(LetterChoice.ALL)) {
      throw new IllegalArgumentException(
          "Choose letters either with --all, or with --transform or --id.");
    } else if ((location == null) == (console == null)) {
      throw new IllegalArgumentException(
          "Give either a stopped job's checkpoint, or a running job's --console.");
    }
    int count =
        location == null ? throughConsole(requireNonNull(console)) : inCheckpoint(location, chosen);
    String outcome =
        !apply
            ? "This would "
                + command.name().replace('-', ' ')
                + " %,d dead letter(s). Add --apply to do so."
            : edit == LetterEdit.DISCARD
                ? "Discarded %,d dead letter(s)."
                : "Marked %,d dead letter(s). The job feeds them back "
                    + (location == null ? "now." : "when it next starts.");
    print(count == 0 ? "There are no dead letters." : outcome.formatted(count));
    out().flush();
    return ExitCode.OK;
  }

  private int inCheckpoint(String checkpoint, LetterChoice chosen) throws InterruptedException {
    try (CheckpointReader reader = CheckpointReader.open(checkpoint)) {
      int count = edit.check(reader, chosen);
      if (!apply || count == 0) {
        return count;
      }
      Optional<String> sign =
          takesOver
              ? Optional.empty()
              : new CheckpointAudit(reader).signOfJob(CheckpointSettings.Sleeper.SYSTEM);
      if (sign.isPresent()) {
        throw new IllegalArgumentException(
            "A job seems to be running at %s, since %s. Nothing was changed. Give its --console in place of the checkpoint, end it with strobe stop, or give --take-over."
                .formatted(checkpoint, sign.get()));
      }
    }
    return edit.commit(checkpoint, chosen);
  }

  private int throughConsole(String address) throws InterruptedException {
    ConsoleClient client = ConsoleClient.at(address);
    // Ask for the job first, so that a missing job is not reported as a missing token.
    JsonNode unused = client.get("job");
    String route =
        "dead-letters/%s?all=%s&dryRun=%s&id=%s%s"
            .formatted(
                command.name(),
                all,
                !apply,
                String.join(",", choice.ids),
                choice.transform == null
                    ? ""
                    : "&transform=" + URLEncoder.encode(choice.transform, UTF_8));
    return client.post(route, token).path("letters").asInt();
  }
}
