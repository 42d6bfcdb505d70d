package dev.strobe.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.cli.support.Csv;
import dev.strobe.cli.support.PythonDryRun;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.TimerIds;
import dev.strobe.runner.inspect.CommittedState;
import dev.strobe.runner.inspect.StateEntry;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.upgrade.SavedJob;
import dev.strobe.state.CheckpointReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "state",
    description =
        "Prints a commit's state and timers, one entry on each line, even while its job runs.",
    footer = {
      "%nExamples:",
      "  strobe state /var/lib/job --transform=Count --key=alice",
      "  strobe state /var/lib/job --state=profile --jar=job.jar --csv > profiles.csv",
      "  strobe state /var/lib/job --python=job.py -- --streaming"
    })
final class PrintState extends CheckpointCommand {
  private static final JsonMapper JSON = new JsonMapper();

  @Option(
      names = "--transform",
      paramLabel = "NAME",
      description = "Only this transform, and what is within it.")
  private @Nullable String transform;

  @Option(names = "--state", paramLabel = "ID", description = "Only this state id or timer.")
  private @Nullable String stateId;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "Only this key, as text, or as JSON if it has structure.")
  private @Nullable String key;

  @Option(names = "--csv", description = "Print CSV with a header, in place of JSON Lines.")
  private boolean csv;

  @Mixin private PythonJob python = new PythonJob();

  @Parameters(
      index = "1..*",
      paramLabel = "JOB_OPTION",
      description = "A Python or YAML job's own arguments, after --.")
  private List<String> arguments = new ArrayList<>();

  @Override
  int run(CheckpointReader checkpoint) throws IOException {
    if (csv && json) {
      throw new IllegalArgumentException("Give --csv or --json, not both.");
    }
    try (PythonDryRun program = python.dryRunIfGiven(arguments)) {
      return program == null
          ? printAll(checkpoint, Map.of(), WorkerDecoder.NONE)
          : printAll(checkpoint, program.job().job().layouts(), program);
    }
  }

  private int printAll(
      CheckpointReader checkpoint, Map<String, Layout> planned, WorkerDecoder worker) {
    return pinned(
        checkpoint,
        pinned -> {
          SavedJob job = SavedJob.of(pinned.commit());
          return printAll(job, new CommittedState(checkpoint, job, this::warn, planned, worker));
        });
  }

  private int printAll(SavedJob job, CommittedState state) {
    List<String> steps = chooseSteps(job);
    if (csv) {
      out().println("transform,state,kind,key,window,value");
    }

    steps.forEach(step -> state.forEach(step, stateId, key, this::printEntry));
    return ExitCode.OK;
  }

  private void printEntry(StateEntry entry) {
    try {
      out().println(csv ? Csv.line(columnsOf(entry)) : JSON.writeValueAsString(entry));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> columnsOf(StateEntry entry) {
    return List.of(
        entry.transform(),
        entry.state(),
        entry.kind(),
        StateEntry.textOf(entry.key()),
        StateEntry.textOf(entry.window()),
        StateEntry.textOf(entry.value()));
  }

  private List<String> chooseSteps(SavedJob job) {
    List<String> steps =
        transform == null ? List.copyOf(job.layouts().keySet()) : job.stepsOf(transform);
    if (transform != null && steps.isEmpty()) {
      throw job.refuseUnknown(transform);
    }
    if (stateId == null) {
      return steps;
    }
    List<String> owners =
        steps.stream()
            .filter(step -> idsOf(job.layoutOf(step)).anyMatch(id -> id.equals(stateId)))
            .toList();
    if (owners.isEmpty()) {
      throw new IllegalArgumentException(
          "There is no state \"%s\" here. Choose from %s."
              .formatted(
                  stateId,
                  steps.stream()
                      .map(job::layoutOf)
                      .flatMap(PrintState::idsOf)
                      .distinct()
                      .toList()));
    }
    return owners;
  }

  private static Stream<String> idsOf(Layout layout) {
    return Stream.concat(
        layout.slots().keySet().stream(),
        layout.timers().keySet().stream().map(TimerIds::declared));
  }
}
