package dev.strobe.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.cli.support.BaseCommand;
import dev.strobe.cli.support.JobJars;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointAudit;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * A command that says what it would change in a checkpoint, and with {@code --apply} changes it.
 */
@SuppressWarnings("NullAway.Init") // Set by picocli.
abstract class RepairCommand extends BaseCommand {
  static final int INCOMPLETE = 3;

  @Parameters(
      index = "0",
      paramLabel = "CHECKPOINT",
      description = "A stopped job's --checkpointLocation, or a savepoint.")
  String location;

  @Parameters(
      index = "1..*",
      paramLabel = "JOB_OPTION",
      description = "The job's own arguments, after --.")
  List<String> arguments = new ArrayList<>();

  @Option(names = "--apply", description = "Make the change. Without this, it is only shown.")
  boolean apply;

  @Option(
      names = "--take-over",
      description =
          "Apply it even if a job seems to be running. That job stops at its next commit.")
  private boolean takeOver;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin JobJars jars = new JobJars();

  /** Returns the exit status. */
  abstract int run(CheckpointReader checkpoint) throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    if (jars.needNewProcess()) {
      return jars.runAgain(command);
    }
    try (CheckpointReader checkpoint = CheckpointReader.open(location)) {
      return run(checkpoint);
    } finally {
      out().flush();
    }
  }

  final void refuseRunningJob(CheckpointReader checkpoint) throws InterruptedException {
    Optional<String> sign =
        takeOver
            ? Optional.empty()
            : new CheckpointAudit(checkpoint).signOfJob(CheckpointSettings.Sleeper.SYSTEM);
    if (sign.isPresent()) {
      throw new IllegalArgumentException(
          "A job seems to be running at %s, since %s. Nothing was changed. End it with strobe stop, or give --take-over."
              .formatted(location, sign.get()));
    }
  }

  final Checkpoint claim(CheckpointSettings settings) {
    return CheckpointFactory.open(location, settings, null);
  }

  /** Prints the result as one JSON object, or else as the given lines. */
  final void report(Object result, List<String> lines) throws JsonProcessingException {
    if (json) {
      out().println(new JsonMapper().writeValueAsString(result));
    } else {
      lines.forEach(this::print);
    }
  }
}
