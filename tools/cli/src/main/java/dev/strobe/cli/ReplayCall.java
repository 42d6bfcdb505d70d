package dev.strobe.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strobe.cli.support.BaseCommand;
import dev.strobe.cli.support.JobJars;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.runner.inspect.ValueDecoder;
import dev.strobe.runner.letters.CommittedLetters;
import dev.strobe.runner.letters.LetterChoice;
import dev.strobe.runner.replay.Case;
import dev.strobe.runner.replay.CaseConverter;
import dev.strobe.runner.replay.DoFnStep;
import dev.strobe.runner.replay.SavedFailure;
import dev.strobe.runner.replay.TestWriter;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.FailureFiles;
import dev.strobe.state.PinnedCommit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.io.FileSystems;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description =
        "Makes a failed call again, with the job's old or mended code, and prints what it throws, or else its outputs and its changes to state and timers. It changes no checkpoint, but the DoFn's own side effects do happen. It runs the job's main method as far as Pipeline.run().",
    footer = {
      "%nExamples:",
      "  strobe replay /var/lib/job --jar=job.jar --debug",
      "  strobe replay /var/lib/job --jar=job.jar --junit=src/test/java/com/example/BadOrderTest.java",
      "  strobe replay /var/lib/job --letter=41-0 --jar=mended.jar -- --topic=orders"
    })
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class ReplayCall extends BaseCommand {
  private static final int HIGHEST_PORT = 0xFFFF;

  @Parameters(
      index = "0",
      paramLabel = "FAILURE",
      description = "A saved failure's file, or a job's --checkpointLocation for its newest one.")
  private String location;

  @Option(
      names = "--letter",
      paramLabel = "ID",
      description = "Replay this dead letter of the checkpoint.")
  private @Nullable String letter;

  @Option(
      names = "--transform",
      paramLabel = "NAME",
      description = "The transform's present name, if it was renamed.")
  private @Nullable String transform;

  @Option(
      names = "--debug",
      paramLabel = "PORT",
      arity = "0..1",
      fallbackValue = "5005",
      description = "First wait for a debugger on 127.0.0.1. Default: 5005.")
  private @Nullable Integer debugPort;

  @Option(
      names = "--junit",
      paramLabel = "FILE",
      description = "Write the call to this new file as a JUnit test, and do not make it.")
  private @Nullable Path test;

  @Mixin private JobJars jars = new JobJars();
  @Mixin private JobMain job = new JobMain();

  @Parameters(
      index = "1..*",
      paramLabel = "JOB_OPTION",
      description = "The job's own arguments, after --. They replace saved ones of the same name.")
  private List<String> given = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkOptions();
    if (debugPort != null && !JobJars.isNewProcess()) {
      // Nobody should attach a debugger only to learn of a wrong path.
      SavedFailure unused = read();
      warn("Waiting for a debugger on 127.0.0.1. Set a breakpoint in the DoFn, and attach.");
      return jars.runAgainWith(
          command,
          "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:" + debugPort);
    } else if (jars.needNewProcess()) {
      return jars.runAgain(command);
    }
    SavedFailure failure = read();
    CallPrinter printer = new CallPrinter(this::print, new ValueDecoder(this::warn));
    printer.printFailure(failure.call());
    out().flush();
    requireReplayable(failure.call());

    List<String> arguments = failure.argumentsWith(given);
    PlannedJob planned = job.dryRun(jars, arguments);
    DoFnStep step = DoFnStep.find(planned, requireNonNullElse(transform, failure.call().step()));
    Case call =
        new CaseConverter(
                failure.call(), step, planned.job().fieldNames(), note -> warn("Note: " + note))
            .convert();
    if (test != null) {
      writeTest(test, call, failure.call(), arguments);
      return ExitCode.OK;
    }
    printer.printState(call);
    print("\nMaking the call. No checkpoint changes, but the DoFn's own side effects do happen.");
    out().flush();
    FileSystems.setDefaultPipelineOptions(planned.options());
    Case.Outcome outcome = call.run();
    printer.printOutcome(call, outcome);
    out().flush();
    return outcome.thrown() == null ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  static void requireReplayable(FailedCall call) {
    String what;
    if (call.kind() == FailedCall.Kind.RAW_RECORD) {
      what = "A raw record that a source such as KafkaIO could not parse";
    } else if (call.kind() == FailedCall.Kind.RESTRICTION) {
      what = "A splittable DoFn's restriction";
    } else if (call.thrown().stackTrace().startsWith("dev.strobe.portable.worker.")) {
      what = "A call in a worker, such as Python's,";
    } else {
      return;
    }
    throw new IllegalArgumentException(
        what
            + " cannot be replayed. Run the job with the mended code, and use strobe dead-letters feed-back if it was set aside.");
  }

  private void checkOptions() {
    if (debugPort != null && (debugPort < 0 || debugPort > HIGHEST_PORT)) {
      throw new IllegalArgumentException("--debug=%d is not a port.".formatted(debugPort));
    } else if (debugPort != null && test != null) {
      throw new IllegalArgumentException("Give --debug or --junit, not both.");
    } else if (test != null && Files.exists(test)) {
      throw new IllegalArgumentException(
          "--junit=%s exists already. Name a new file.".formatted(test));
    } else if (test != null && !String.valueOf(test.getFileName()).matches("[A-Z]\\w*\\.java")) {
      throw new IllegalArgumentException(
          "--junit=%s does not name a class. Give a file such as BadOrderTest.java."
              .formatted(test));
    }
  }

  private SavedFailure read() {
    if (letter == null) {
      return SavedFailure.parse(FailureFiles.read(location).payload());
    }
    LetterChoice choice = LetterChoice.of(null, List.of(letter));
    List<FailedCall> found = new ArrayList<>();
    try (CheckpointReader checkpoint = CheckpointReader.open(location);
        PinnedCommit pinned = checkpoint.pin(null)) {
      new CommittedLetters(checkpoint, pinned.commit())
          .forEach(
              choice,
              (each, store) -> {
                transform = requireNonNullElse(transform, each.step().toString());
                found.add(FailedCall.parse(store.contentsOf(each)));
              });
    }
    return new SavedFailure(List.of(), found.get(0));
  }

  private void writeTest(Path file, Case call, FailedCall failed, List<String> arguments)
      throws IOException {
    String name = String.valueOf(file.getFileName()).replace(".java", "");
    String source =
        TestWriter.write(
            call, failed, name, job.mainClass(jars), List.of(JobMain.onStrobe(arguments)));
    try {
      // A temporary file is its owner's alone from the start.
      Path folder = Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
      Files.move(Files.writeString(Files.createTempFile(folder, name, ".tmp"), source), file);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot write --junit=%s (%s).".formatted(file, e), e);
    }
    print(
        "\nWrote %s. It holds the record and the job's arguments, so read it before you share it."
            .formatted(file));
    out().flush();
  }
}
