package dev.strobe.cli;

import dev.strobe.connector.source.SourceMove;
import dev.strobe.runner.repair.SourceRepair;
import dev.strobe.state.CheckpointReader;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "move-source",
    description =
        "Moves a stopped job's Kafka source to a time or to offsets, and keeps all state. It runs the job's main method as far as Pipeline.run(), to learn how the job connects.",
    footer = {
      "%nExamples:",
      "  strobe move-source /var/lib/job --jar=job.jar --to-time=2026-03-01T09:00:00Z",
      "  strobe move-source /var/lib/job --jar=job.jar --to-offset=payments-3=18 --apply"
    })
final class MoveSource extends RepairCommand {
  @Mixin private JobMain job = new JobMain();

  @Option(
      names = "--transform",
      paramLabel = "NAME",
      description = "The source, if the job has several.")
  private @Nullable String transform;

  @Option(
      names = "--to-time",
      paramLabel = "TIME",
      description = "Move every partition to its first record at or after this time.")
  private @Nullable String time;

  @Option(
      names = "--to-offset",
      paramLabel = "PARTITION=OFFSET",
      split = ",",
      description = "The next offset to read in a partition. Others stay where they are.")
  private Map<String, Long> offsets = new LinkedHashMap<>();

  @Option(
      names = "--watermarks",
      paramLabel = "rewind|keep",
      description =
          "When going back: rewind them, so that windows fire again, or keep them, so that old records are late.")
  private SourceRepair.@Nullable Watermarks watermarks;

  @Override
  int run(CheckpointReader checkpoint) throws IOException, InterruptedException {
    var request =
        new SourceRepair.Request(transform, time == null ? null : parse(time), offsets, watermarks);
    var unused = checkpoint.find(null);
    SourceRepair repair =
        new SourceRepair(checkpoint, job.dryRun(jars, arguments).job().plan(), request);
    SourceRepair.Report checked = repair.check();
    if (!apply || checked.needsChoice()) {
      report(
          checked,
          linesOf(
              checked,
              "would move",
              checked.needsChoice()
                  ? "Nothing was changed."
                  : "Nothing was changed. Add --apply to move it."));
      return checked.needsChoice() ? INCOMPLETE : ExitCode.OK;
    }
    refuseRunningJob(checkpoint);
    String before = checkpoint.find(null).name();
    SourceRepair.Report done = repair.apply(this::claim);
    report(
        done,
        linesOf(
            done,
            "has moved",
            "Committed as epoch %d. To undo it, start the job with --restoreCommit=%s."
                .formatted(done.epoch(), before)));
    return ExitCode.OK;
  }

  private static Instant parse(String time) {
    try {
      return OffsetDateTime.parse(time).toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "--to-time=%s is not valid. Give a time with its zone, as in 2026-03-01T09:00:00Z."
              .formatted(time),
          e);
    }
  }

  private static List<String> linesOf(SourceRepair.Report report, String verb, String last) {
    List<String> lines = new ArrayList<>(List.of("\"%s\" %s:".formatted(report.transform(), verb)));
    for (SourceMove.Change each : report.changes()) {
      lines.add(
          "  %s: from offset %d to %d (%+,d)"
              .formatted(each.part(), each.from(), each.to(), each.to() - each.from()));
    }
    lines.addAll(report.notes());
    lines.add(last);
    return lines;
  }
}
