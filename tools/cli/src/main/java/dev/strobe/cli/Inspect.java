package dev.strobe.cli;

import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.operator.Timestamps;
import dev.strobe.execution.task.StepProgress;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.TimerIds;
import dev.strobe.operators.source.UnboundedSplit;
import dev.strobe.runner.upgrade.SavedJob;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.RetainedCommit;
import dev.strobe.state.Stops;
import dev.strobe.state.StoreVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
    name = "inspect",
    description =
        "Shows a checkpoint's commits, and one commit's sizes, watermarks and source positions.",
    footer = {"%nExample:", "  strobe inspect /var/lib/job --json"})
final class Inspect extends CheckpointCommand {
  record Report(
      List<CommitLine> retained,
      String commit,
      boolean draining,
      boolean stopped,
      List<Transform> transforms) {}

  record CommitLine(String name, long epoch, String madeAt) {}

  record Split(String position, long watermark) {}

  /** One step of the commit. Its watermark is the least among its tasks, in milliseconds. */
  record Transform(
      String name,
      String kind,
      long bytes,
      long watermark,
      Map<String, String> state,
      List<String> timers,
      List<Split> splits) {}

  @Override
  int run(CheckpointReader checkpoint) throws IOException {
    RetainedCommit shown = find(checkpoint);
    SavedJob job = SavedJob.of(shown.commit());
    List<Transform> transforms =
        job.layouts().keySet().stream().map(step -> describe(step, job)).toList();
    Report report =
        new Report(
            retained(checkpoint, shown),
            shown.name(),
            job.record().draining(),
            Stops.isStopped(checkpoint),
            transforms);
    report(report, linesOf(report));
    return ExitCode.OK;
  }

  private List<CommitLine> retained(CheckpointReader checkpoint, RetainedCommit shown) {
    List<RetainedCommit> commits;
    try {
      commits = checkpoint.retained();
    } catch (CheckpointException e) {
      warn(requireNonNull(e.getMessage()).lines().findFirst().orElse(""));
      commits = List.of(shown);
    }
    return commits.stream()
        .map(each -> new CommitLine(each.name(), each.commit().epoch(), each.madeAt().toString()))
        .toList();
  }

  private static Transform describe(String name, SavedJob job) {
    Layout layout = job.layoutOf(name).asShown();
    JobRecord.SavedStep step = job.step(name);
    Map<String, String> state = new LinkedHashMap<>();
    layout.slots().forEach((id, field) -> state.put(id, field.toString()));
    boolean unbounded = layout.source().startsWith(Layout.UNBOUNDED);
    return new Transform(
        job.pathOf(name).label(),
        layout.kind().toString(),
        job.commit().storesNamed(name).stream().mapToLong(StoreVersion::sizeInBytes).sum(),
        step.progress().stream()
            .mapToLong(StepProgress::outputWatermark)
            .min()
            .orElse(START_OF_TIME),
        state,
        layout.timers().keySet().stream().map(TimerIds::declared).toList(),
        step.splits().stream()
            .map(
                split ->
                    unbounded
                        ? describe(UnboundedSplit.decode(split))
                        : new Split("not finished", START_OF_TIME))
            .toList());
  }

  private static Split describe(UnboundedSplit split) {
    return new Split(split.position(), split.watermark());
  }

  private static List<String> linesOf(Report report) {
    List<String> lines = new ArrayList<>(List.of("Retained commits:"));
    for (CommitLine each : report.retained()) {
      lines.add("  %s  epoch %d, made at %s".formatted(each.name(), each.epoch(), each.madeAt()));
    }
    if (report.stopped()) {
      lines.add("The job was stopped on purpose, so standbys wait for strobe resume.");
    }
    lines.add("");
    lines.add(
        "In commit %s%s:".formatted(report.commit(), report.draining() ? ", of a drain" : ""));
    for (Transform transform : report.transforms()) {
      lines.add("  " + transform.name());
      lines.add(
          "    %s, %,d bytes stored, watermark %s"
              .formatted(
                  transform.kind(), transform.bytes(), Timestamps.describe(transform.watermark())));
      transform.state().forEach((id, type) -> lines.add("    state " + id + ": " + type));
      transform.timers().forEach(id -> lines.add("    timer " + id));
      for (int i = 0; i < transform.splits().size(); i++) {
        Split split = transform.splits().get(i);
        lines.add(
            "    split %d: %s, watermark %s"
                .formatted(i, split.position(), Timestamps.describe(split.watermark())));
      }
    }
    return lines;
  }
}
