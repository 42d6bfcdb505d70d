package dev.strobe.cli;

import dev.strobe.cli.support.PythonDryRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a Python or YAML job, which a command runs as far as its pipeline. */
final class PythonJob {
  @Option(
      names = "--python",
      paramLabel = "FILE",
      description = "A Python job's script, or its module.")
  private @Nullable String script;

  @Option(names = "--yaml", paramLabel = "FILE", description = "A Beam YAML job's file.")
  private @Nullable String yaml;

  boolean isGiven() {
    return script != null || yaml != null;
  }

  /** Returns null if no job is named, and then refuses arguments. */
  @Nullable PythonDryRun dryRunIfGiven(List<String> arguments) throws IOException {
    if (!isGiven() && !arguments.isEmpty()) {
      throw new IllegalArgumentException(
          "The arguments %s are for a job. Name it with --python or --yaml.".formatted(arguments));
    }
    return isGiven() ? dryRun(arguments) : null;
  }

  PythonDryRun dryRun(List<String> arguments) throws IOException {
    List<String> program = new ArrayList<>();
    if (script != null && yaml != null) {
      throw new IllegalArgumentException("Give --python or --yaml, not both.");
    } else if (script != null) {
      program.addAll(List.of("python", script.endsWith(".py") ? existing(script) : script));
    } else if (yaml != null) {
      program.addAll(List.of("yaml", yaml.contains("://") ? yaml : existing(yaml)));
    }
    program.addAll(arguments);
    return ServiceLoader.load(PythonDryRun.Starter.class)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "--python and --yaml need the job server's libraries. Run this command through strobe."))
        .start(program);
  }

  private static String existing(String file) {
    if (!Files.isRegularFile(Path.of(file))) {
      throw new IllegalArgumentException("There is no file " + file + ".");
    }
    return file;
  }
}
