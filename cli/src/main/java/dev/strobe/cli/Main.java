package dev.strobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.strobe.state.CheckpointException;
import dev.strobe.state.OwnershipLostException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point. Results go to standard output; progress and errors to standard error. */
@Command(
    name = "strobe",
    subcommands = {Check.class, Inspect.class, PrintState.class, Savepoint.class},
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Done",
      "1:The checkpoint is damaged, or storage failed",
      "2:A wrong argument",
      "3:The job does not fit the checkpoint"
    })
public final class Main {
  /** What a shell reports for other programs whose reader has left. */
  private static final int KILLED_BY_SIGPIPE = 141;

  private Main() {}

  public static void main(String[] arguments) {
    PrintWriter out = StandardOutput.open();
    int status = commandLine().setOut(out).execute(arguments);
    out.flush();
    System.exit(status);
  }

  static CommandLine commandLine() {
    // A folder's name may start with an at sign.
    return new CommandLine(new Main())
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler((e, command, parsed) -> explain(e, command));
  }

  /** A name must not be able to steer the terminal. */
  static String printable(String text) {
    return text.replaceAll("[\\p{Cc}&&[^\n]]", "?");
  }

  private static int explain(Exception failure, CommandLine command) throws Exception {
    if (StandardOutput.lostItsReader(failure)) {
      return KILLED_BY_SIGPIPE;
    }
    boolean mistake = failure instanceof IllegalArgumentException;
    if (!mistake
        && !(failure instanceof CheckpointException
            || failure instanceof OwnershipLostException
            || failure instanceof UncheckedIOException)) {
      throw failure;
    }
    command.getErr().println(printable("strobe: " + failure.getMessage()));
    return mistake ? ExitCode.USAGE : ExitCode.SOFTWARE;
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
