package dev.strobe.cli;

import dev.strobe.cli.support.JobJars;
import dev.strobe.cli.support.PythonDryRun;
import dev.strobe.runner.upgrade.DryRun;
import dev.strobe.runner.upgrade.PlannedJob;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A job's main method or Python program, which a command runs as far as {@code Pipeline.run()}. */
final class JobMain {

  @Option(
      names = "--main",
      paramLabel = "CLASS",
      description = "The job's main class. Default: the first that a jar's manifest names.")
  private @Nullable String mainClass;

  @Mixin private PythonJob python = new PythonJob();

  PlannedJob dryRun(JobJars jars, List<String> arguments) throws IOException {
    if (!python.isGiven()) {
      return dryRun(mainClassName(jars), arguments);
    }
    if (mainClass != null) {
      throw new IllegalArgumentException(
          "--main names a Java job. Leave it out for a Python or YAML job.");
    }
    try (PythonDryRun program = python.dryRun(arguments)) {
      return program.job();
    }
  }

  /** Returns null for a Java job. The program runs until the result is closed. */
  @Nullable PythonDryRun dryRunIfPython(List<String> arguments) throws IOException {
    return python.isGiven() && mainClass == null ? python.dryRun(arguments) : null;
  }

  Class<?> mainClass(JobJars jars) throws IOException {
    return mainOf(mainClassName(jars)).getDeclaringClass();
  }

  private String mainClassName(JobJars jars) throws IOException {
    return mainClass == null ? jars.mainClass() : mainClass;
  }

  private static PlannedJob dryRun(String className, List<String> arguments) {
    Method main = mainOf(className);
    Object jobArguments = onStrobe(arguments);
    // What the job prints must not get into the command's output.
    System.setOut(System.err);
    try {
      return DryRun.of(() -> main.invoke(null, jobArguments)).join();
    } catch (CompletionException e) {
      Throwable cause =
          e.getCause() instanceof InvocationTargetException thrown
              ? thrown.getCause()
              : e.getCause();
      throw new IllegalArgumentException(
          "%s did not get as far as running its pipeline: %s. Give each of its libraries with --jar, and its arguments after --."
              .formatted(className, cause),
          e);
    }
  }

  private static Method mainOf(String className) {
    try {
      Method main =
          Class.forName(className, false, JobMain.class.getClassLoader())
              .getMethod("main", String[].class);
      main.setAccessible(true);
      return main;
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new IllegalArgumentException(
          "Cannot find the main method of %s (%s). Check --main, and give each of the job's jars with --jar."
              .formatted(className, e),
          e);
    }
  }

  /** Replaces any --runner, since Beam's parser refuses a runner that is not on the class path. */
  static String[] onStrobe(List<String> given) {
    return Stream.concat(
            given.stream().filter(argument -> !argument.startsWith("--runner=")),
            Stream.of("--runner=StrobeRunner"))
        .toArray(String[]::new);
  }
}
