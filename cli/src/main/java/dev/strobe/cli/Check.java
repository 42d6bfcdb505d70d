package dev.strobe.cli;

import dev.strobe.runner.upgrade.NewCode;
import dev.strobe.runner.upgrade.Rehearsal;
import dev.strobe.runner.upgrade.Upgrade;
import dev.strobe.state.CheckpointReader;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description =
        "Says whether a job's new code can resume from a checkpoint, and changes nothing. It runs the job's main method as far as Pipeline.run().",
    footer = {"%nExample:", "  strobe check /var/lib/job --jar=job-2.jar -- --dropState=Audit"})
final class Check extends CheckpointCommand {
  record Verdict(
      boolean fits,
      String commit,
      List<String> problems,
      List<String> changes,
      List<String> notes) {}

  private static final int DOES_NOT_FIT = 3;

  @Mixin private JobJars jars = new JobJars();

  @Option(
      names = "--main",
      paramLabel = "CLASS",
      description = "The job's main class. Default: the first that a jar's manifest names.")
  private @Nullable String mainClass;

  @Parameters(
      index = "1..*",
      paramLabel = "JOB_OPTION",
      description = "The job's own arguments, after --.")
  private List<String> arguments = new ArrayList<>();

  @Override
  JobJars jars() {
    return jars;
  }

  @Override
  int run(CheckpointReader checkpoint) throws IOException {
    String className = mainClass == null ? jars.mainClass() : mainClass;
    Verdict verdict =
        pinned(
            checkpoint,
            pinned -> {
              checkpoint.requireFiles(pinned);
              Upgrade upgrade = new Upgrade(pinned.commit(), rehearse(className));
              return new Verdict(
                  upgrade.problems().isEmpty(),
                  pinned.name(),
                  upgrade.problems(),
                  upgrade.changes(),
                  upgrade.notes());
            });
    report(verdict, linesOf(verdict));
    return verdict.fits() ? ExitCode.OK : DOES_NOT_FIT;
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
      lines.add(Upgrade.LAST_RESORT);
    }
    return lines;
  }

  private NewCode rehearse(String className) {
    Method main = mainOf(className);
    Object jobArguments = onStrobe(arguments);
    // What the job prints must not get into the verdict.
    System.setOut(System.err);
    try {
      return Rehearsal.of(() -> main.invoke(null, jobArguments)).join();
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
          Class.forName(className, false, Check.class.getClassLoader())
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

  /** Any other runner would really run the job. */
  private static String[] onStrobe(List<String> given) {
    return Stream.concat(
            given.stream().filter(argument -> !argument.startsWith("--runner=")),
            Stream.of("--runner=StrobeRunner"))
        .toArray(String[]::new);
  }
}
