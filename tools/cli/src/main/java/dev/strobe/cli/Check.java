package dev.strobe.cli;

import dev.strobe.runner.upgrade.DryRun;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.runner.upgrade.Resumption;
import dev.strobe.runner.upgrade.Upgrade;
import dev.strobe.state.CheckpointReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description =
        "Says whether a job's new code can resume from a checkpoint, or start from a savepoint of Flink's, and changes nothing. It runs the job's main method as far as Pipeline.run().",
    footer = {
      "%nExamples:",
      "  strobe check /var/lib/job --jar=job-2.jar -- --dropState=Audit",
      "  strobe check /sp/savepoint-5f3a1c-9d2e --jar=job.jar",
      "  strobe check /var/lib/job --python=job.py -- --streaming"
    })
final class Check extends CheckpointCommand {
  record Verdict(
      boolean fits,
      String commit,
      List<String> problems,
      List<String> changes,
      List<String> notes,
      String advice) {}

  private static final int DOES_NOT_FIT = 3;

  @Mixin private JobMain job = new JobMain();

  @Parameters(
      index = "1..*",
      paramLabel = "JOB_OPTION",
      description = "The job's own arguments, after --.")
  private List<String> arguments = new ArrayList<>();

  @Override
  int run(CheckpointReader checkpoint) throws IOException {

    Verdict verdict =
        pinned(
            checkpoint,
            pinned -> {
              checkpoint.requireFiles(pinned);
              Resumption resumption = Resumption.of(pinned.commit(), location, dryRun().job());
              Upgrade upgrade = resumption.upgrade();
              List<String> changes = new ArrayList<>(upgrade.changes());
              if (resumption.goesBack()) {
                changes.add(0, "the last upgrade is undone, since its code has processed nothing");
              }
              return new Verdict(
                  upgrade.problems().isEmpty(),
                  pinned.name(),
                  upgrade.problems(),
                  changes,
                  upgrade.notes(),
                  upgrade.problems().isEmpty() ? "" : upgrade.advice());
            });
    report(verdict, linesOf(verdict));
    return verdict.fits() ? ExitCode.OK : DOES_NOT_FIT;
  }

  @Override
  int runOnFlinkSavepoint() throws IOException {
    FlinkCheck check = FlinkCheck.of(location, dryRun());
    report(check, check.lines());
    return check.fits() ? ExitCode.OK : DOES_NOT_FIT;
  }

  private PlannedJob dryRun() {
    DryRun.setLocation(location);
    try {
      return job.dryRun(jars, arguments);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> linesOf(Verdict verdict) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "The job %s commit %s."
            .formatted(verdict.fits() ? "fits" : "does not fit", verdict.commit()));
    verdict.problems().forEach(problem -> lines.add("  Problem: " + problem));
    verdict.changes().forEach(change -> lines.add("  Change: " + change + "."));
    verdict.notes().forEach(note -> lines.add("  Note: " + note));
    if (!verdict.fits()) {
      lines.add(verdict.advice());
    }
    return lines;
  }
}
