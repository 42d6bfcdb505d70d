package dev.strobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.strobe.cli.support.CommandRunner;
import java.io.IOException;
import java.io.InputStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point of the commands that work on checkpoints, jars and consoles. */
@Command(
    name = "strobe",
    subcommands = {
      Check.class,
      Rehearse.class,
      RehearseVersion.class,
      Explain.class,
      Inspect.class,
      PrintState.class,
      Savepoint.class,
      MoveSource.class,
      Erase.class,
      ReplayCall.class,
      DeadLetters.class,
      Status.class,
      ScaleJob.class,
      EndJob.Drain.class,
      EndJob.Stop.class,
      Resume.class
    },
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Done",
      "1:The checkpoint is damaged, storage failed, or the job cannot be reached or has failed",
      "2:A wrong argument",
      "3:The job does not fit the checkpoint, or a repair is incomplete",
      "4:status: the job is failing, stalled or hung",
      "5:status: the job is starting or behind"
    })
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    CommandRunner.runAndExit(new Main(), arguments);
  }

  static CommandLine commandLine() {
    return CommandRunner.commandLine(new Main());
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
      try (InputStream in = requireNonNull(Main.class.getResourceAsStream("version.txt"))) {
        return new String[] {"Strobe " + new String(in.readAllBytes(), UTF_8).strip()};
      }
    }
  }
}
