package dev.strobe.cli;

import dev.strobe.cli.support.BaseCommand;
import dev.strobe.cli.support.JobJars;
import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.Stops;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "resume",
    description = "Lets a standby take over a job that was stopped on purpose.",
    footer = {"%nExample:", "  strobe resume /var/lib/job"})
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class Resume extends BaseCommand {

  @Parameters(paramLabel = "CHECKPOINT", description = "The job's --checkpointLocation.")
  private String location;

  @Mixin JobJars jars = new JobJars();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (jars.needNewProcess()) {
      return jars.runAgain(command);
    }
    try (CheckpointReader checkpoint = CheckpointReader.open(location)) {
      if (Stops.lift(checkpoint)) {
        print("The stop is lifted. A standby takes the job over, now or when it starts.");
      } else if (JobRecord.decode(checkpoint.find(null).commit().metadata()).ended()) {
        throw new IllegalArgumentException(
            "The job at %s was drained or has finished, so it cannot resume.".formatted(location));
      } else {
        print("The job is not stopped, so nothing was changed.");
      }
    }
    out().flush();
    return ExitCode.OK;
  }
}
