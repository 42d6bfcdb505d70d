package dev.strobe.cli;

import dev.strobe.flink.FlinkImport;
import dev.strobe.flink.FlinkImporter;
import dev.strobe.flink.TransformSize;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.runner.spi.SavepointImporter;
import dev.strobe.runner.upgrade.PlannedJob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** What {@code check} finds when it compares a job with a savepoint of Flink's. */
record FlinkCheck(
    boolean fits,
    String savepoint,
    List<TransformSize> moves,
    List<String> problems,
    List<String> notes) {

  static FlinkCheck of(String savepoint, PlannedJob job) {
    SavepointImporter.refuseUnsuitable(job);
    try (FlinkImport prepared = new FlinkImporter().open(savepoint, job)) {
      List<String> problems = new ArrayList<>(prepared.problems());
      List<TransformSize> moves = measure(prepared, problems);
      return new FlinkCheck(problems.isEmpty(), savepoint, moves, problems, prepared.notes());
    } catch (SavepointException e) {
      // It ends the command as a damaged checkpoint does, and not as a wrong argument.
      throw new UncheckedIOException(e.getMessage(), new IOException(e));
    }
  }

  private static List<TransformSize> measure(FlinkImport prepared, List<String> problems) {
    try {
      return prepared.measure();
    } catch (IOException undecodable) {
      problems.add(String.valueOf(undecodable.getMessage()));
      return List.of();
    }
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "The job %s start from Flink's savepoint at %s."
            .formatted(fits ? "can" : "cannot", savepoint));
    problems.forEach(problem -> lines.add("  Problem: " + problem));
    for (TransformSize move : moves) {
      lines.add(
          "  Moves: \"%s\", %s%,d bytes"
              .formatted(
                  move.transform(),
                  move.keys() == 0
                      ? ""
                      : "%,d %s, ".formatted(move.keys(), move.keys() == 1 ? "key" : "keys"),
                  move.bytes()));
    }
    notes.forEach(note -> lines.add("  Note: " + note));
    return lines;
  }
}
