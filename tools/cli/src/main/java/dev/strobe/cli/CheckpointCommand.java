package dev.strobe.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.cli.support.BaseCommand;
import dev.strobe.cli.support.JobJars;
import dev.strobe.flink.format.Savepoints;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.PinnedCommit;
import dev.strobe.state.RetainedCommit;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that reads one commit of a checkpoint. */
@SuppressWarnings("NullAway.Init") // Set by picocli.
abstract class CheckpointCommand extends BaseCommand {

  @Parameters(
      index = "0",
      paramLabel = "CHECKPOINT",
      description = "A job's --checkpointLocation, or a savepoint.")
  String location;

  @Option(
      names = "--commit",
      paramLabel = "NAME",
      description =
          "A retained commit's name or epoch, as inspect lists them. Default: the newest.")
  private @Nullable String commit;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Mixin JobJars jars = new JobJars();

  /** Returns the exit status. */
  abstract int run(CheckpointReader checkpoint) throws IOException;

  /** Takes the place of {@link #run} if the location is a savepoint of Flink's. */
  int runOnFlinkSavepoint() throws IOException {
    throw new IllegalArgumentException(
        "%s is a savepoint of Flink's, which this command cannot read. See what it holds with: strobe check %<s --jar=JAR. Or import it by starting the job with --savepointPath, and give this command the job's --checkpointLocation."
            .formatted(location));
  }

  @Override
  public final Integer call() throws IOException, InterruptedException {
    if (jars.needNewProcess()) {
      return jars.runAgain(command);
    }
    int status = Savepoints.isAt(location) ? runOnFlinkSavepoint() : runOnCheckpoint();
    out().flush();
    return status;
  }

  private int runOnCheckpoint() throws IOException {
    try (CheckpointReader checkpoint = CheckpointReader.open(location)) {
      return run(checkpoint);
    }
  }

  final RetainedCommit find(CheckpointReader checkpoint) {
    return checkpoint.find(commit);
  }

  /** Pins the commit while the work runs, and unpins it afterwards or on Ctrl-C. */
  final <T> T pinned(CheckpointReader checkpoint, Function<PinnedCommit, T> work) {
    try (PinnedCommit pinned = checkpoint.pin(commit)) {
      Runtime.getRuntime().addShutdownHook(new Thread(pinned::close));
      return work.apply(pinned);
    }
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
