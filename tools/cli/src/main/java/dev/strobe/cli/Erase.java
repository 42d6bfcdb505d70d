package dev.strobe.cli;

import dev.strobe.cli.support.PythonDryRun;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.repair.Erasure;
import dev.strobe.runner.repair.Findings.Fate;
import dev.strobe.runner.repair.Findings.Finding;
import dev.strobe.state.CheckpointAudit;
import dev.strobe.state.CheckpointReader;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "erase",
    description =
        "Erases one key from a stopped job's state, and deletes all older commits. It writes the whole state anew.",
    footer = {
      "%nExamples:",
      "  strobe erase /var/lib/job --key=alice --jar=job.jar",
      "  strobe erase /var/lib/job --key=alice --python=job.py --apply -- --streaming"
    })
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class Erase extends RepairCommand {
  private static final String OUT_OF_REACH =
      "Out of reach: savepoints and other copies of this folder; old versions of objects, in a bucket that keeps them; what sinks have written or staged; the scratch files of a job that was killed; logs; totals that the key has added to; and the source, whose records bring the key back if they are read.";

  @Mixin private PythonJob python = new PythonJob();

  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description = "The key, as text, or as JSON if it has structure.")
  private String key;

  @Option(
      names = "--transform",
      paramLabel = "NAME",
      description = "Only in this transform, and what is within it. It may be repeated.")
  private List<String> transforms = new ArrayList<>();

  @Option(
      names = "--containing",
      description =
          "Also erase the keys, elements and items of collections that have the key as one of their fields.")
  private boolean containing;

  @Option(
      names = "--break-pins",
      description = "Delete older commits even if readers have pinned them. Those readers fail.")
  private boolean breakPins;

  @Override
  int run(CheckpointReader checkpoint) throws IOException, InterruptedException {
    Erasure.Request request = new Erasure.Request(key, transforms, containing);
    try (PythonDryRun program = python.dryRunIfGiven(arguments)) {
      return run(
          checkpoint,
          program == null
              ? new Erasure(checkpoint, request, Map.of(), WorkerDecoder.NONE)
              : new Erasure(checkpoint, request, program.job().job().layouts(), program));
    }
  }

  private int run(CheckpointReader checkpoint, Erasure erasure)
      throws IOException, InterruptedException {
    CheckpointAudit audit = new CheckpointAudit(checkpoint);
    if (apply) {
      refuseRunningJob(checkpoint);
    }
    Optional<String> pins = describe(audit.pins()).filter(unused -> !breakPins);
    if (apply && pins.isPresent()) {
      throw new IllegalArgumentException(pins.get() + " Nothing was changed.");
    }
    Erasure.Report checked = erasure.check();
    if (!apply) {
      List<String> lines = linesOf(checked, "Would erase");
      pins.ifPresent(lines::add);
      lines.add(
          "Nothing was changed. Add --apply to erase it, and to delete all older commits (%d now)."
              .formatted(checkpoint.retained().size()));
      report(checked, lines);
      return statusOf(checked);
    }
    if (breakPins) {
      audit.breakPins();
    }
    Erasure.Report done = erasure.apply(this::claim);
    List<String> lines = linesOf(done, "Erased");
    lines.add(
        done.leftovers().isEmpty()
            ? "Committed as epoch %d. All older commits and their files are gone."
                .formatted(done.epoch())
            : "Committed as epoch %d, but %d other files remain and may hold the key, such as %s. A reader or a job is using the checkpoint, or storage has failed. Run this again."
                .formatted(done.epoch(), done.leftovers().size(), done.leftovers().get(0)));
    report(done, lines);
    return statusOf(done);
  }

  private static Optional<String> describe(List<Instant> pins) {
    return pins.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Readers hold pins (%d) that keep old commits, until %s at the latest. Wait for them, or give --break-pins."
                .formatted(pins.size(), pins.get(pins.size() - 1)));
  }

  private static int statusOf(Erasure.Report report) {
    return report.leftovers().isEmpty()
            && report.findings().stream().allMatch(each -> each.fate() == Fate.ERASED)
        ? ExitCode.OK
        : INCOMPLETE;
  }

  private static List<String> linesOf(Erasure.Report report, String verb) {
    List<String> lines = new ArrayList<>();
    Fate section = null;
    for (Finding each : report.findings()) {
      if (each.fate() != section) {
        section = each.fate();
        lines.add(
            switch (section) {
              case ERASED -> verb + ":";
              case OPTIONAL -> "Left, unless you give --containing:";
              case LEFT ->
                  "Left, since it may be other keys' data. Erase those keys, edit them with StateIO, discard the letters, or let the job deliver its output:";
            });
      }
      lines.add(
          "  %s: %s: %,d%s"
              .formatted(
                  each.place(),
                  each.what(),
                  each.count(),
                  each.examples().isEmpty() ? "" : " " + each.examples()));
    }
    if (lines.isEmpty()) {
      lines.add(
          "The last commit has nothing of this key. Older commits, and files with deleted entries, may have.");
    }
    lines.add(OUT_OF_REACH);
    return lines;
  }
}
