package dev.strobe.examples;

import dev.strobe.examples.cli.CommandLine;
import dev.strobe.examples.cli.Example;
import dev.strobe.examples.cli.Help;
import dev.strobe.examples.cli.UsageException;
import dev.strobe.examples.dashboard.Dashboard;
import dev.strobe.examples.etl.Etl;
import dev.strobe.examples.fraud.demo.FraudExample;
import dev.strobe.examples.sessions.UserSessions;
import dev.strobe.examples.wordcount.WordCount;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.apache.beam.sdk.options.PipelineOptions;

/** Runs the example that the first argument names. */
public final class Launcher {
  private static final int USAGE_STATUS = 2;

  private Launcher() {}

  public static void main(String[] args) {
    int status = 1;
    try {
      status = run(List.of(args), System.out, System.err);
    } catch (IOException | RuntimeException e) {
      e.printStackTrace(System.err);
    }
    // Some of KafkaIO's threads are not daemons, and would keep a failed job's process alive.
    System.exit(status);
  }

  /** Returns the exit status. A user's mistake is one message; any other failure is thrown. */
  public static int run(List<String> args, PrintStream out, PrintStream err) throws IOException {
    try {
      String name = args.isEmpty() ? "" : args.get(0);
      run(name, example(name), args.subList(1, args.size()), out);
      return 0;
    } catch (RuntimeException e) {
      err.println("strobe: " + UsageException.behind(e).orElseThrow(() -> e).getMessage());
      return USAGE_STATUS;
    }
  }

  private static <O extends PipelineOptions> void run(
      String name, Example<O> example, List<String> args, PrintStream out) throws IOException {
    if (args.contains("--help") || args.contains("-h")) {
      Help.print(name, example, out);
    } else {
      O options = CommandLine.parse(args, example.optionsType());
      if (args.stream().noneMatch(arg -> arg.startsWith("--jobName="))) {
        options.setJobName(name);
      }
      example.run(options, out);
    }
  }

  private static Example<?> example(String name) {
    return switch (name) {
      case "fraud" -> new FraudExample();
      case "wordcount" -> new WordCount();
      case "etl" -> new Etl();
      case "dashboard" -> new Dashboard();
      case "sessions" -> new UserSessions();
      default ->
          throw new UsageException(
              "there is no example '%s'. Choose fraud, wordcount, etl, dashboard or sessions.",
              name);
    };
  }
}
