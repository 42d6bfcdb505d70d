package dev.strobe.runner;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.runner.migration.GivenOptions;
import dev.strobe.runner.spi.SavepointImporter;
import dev.strobe.runner.upgrade.DryRun;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.Commit;
import dev.strobe.state.RetainedCommit;
import dev.strobe.translation.ResumableCombine;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A start with Flink's {@code --savepointPath}. */
record FlinkStart(String savepoint) {
  private static final Logger LOG = LoggerFactory.getLogger(StrobeRunner.class);

  static Optional<FlinkStart> of(StrobeOptions options) {
    return GivenOptions.of(options).foreign("savepointPath").map(FlinkStart::new);
  }

  /** Whether the job is to import a savepoint, or resumes from a commit that has such combines. */
  static boolean needsResumableCombines(StrobeOptions options) {
    Optional<String> checked = DryRun.location();
    return Stream.of(checked.orElse(options.getCheckpointLocation()), options.getFromSavepoint())
        .filter(Objects::nonNull)
        .flatMap(location -> commitAt(location, options).stream())
        .findFirst()
        .map(
            commit ->
                JobRecord.decode(commit.metadata()).steps().keySet().stream()
                    .anyMatch(step -> step.endsWith("/" + ResumableCombine.GROUPING)))
        .orElse(checked.isPresent() || of(options).isPresent());
  }

  private static Optional<Commit> commitAt(String location, StrobeOptions options) {
    try (CheckpointReader reader = CheckpointReader.open(location)) {
      return reader.toResumeFrom(options.getRestoreCommit()).map(RetainedCommit::commit);
    } catch (CheckpointException e) {
      LOG.debug("Opening the checkpoint will say what is wrong with it", e);
      return Optional.empty();
    }
  }

  /** Throws if no savepoint could be imported with these options, or into this job. */
  void check(StrobeOptions options, PlannedJob job) {
    SavepointImporter.refuseUnsuitable(job);
    if (options.getFromSavepoint() != null) {
      throw new IllegalArgumentException(
          "--savepointPath and --fromSavepoint both name the state to start from. Give the first for a savepoint of Flink's, or the second for one of Strobe's.");
    }
    if (options.getCheckpointLocation() == null) {
      throw new IllegalArgumentException(
          "--savepointPath needs a --checkpointLocation to be imported into.");
    }
  }

  /** Opens the savepoint, and throws if any of its state cannot move. */
  SavepointImporter.Import prepare(PlannedJob job) {
    SavepointImporter.Import prepared =
        findImporter()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "--savepointPath needs dev.strobe:strobe-flink-import. Add that dependency, and in a shaded jar keep its META-INF/services."))
            .open(savepoint, job);
    if (!prepared.problems().isEmpty()) {
      try (prepared) {
        throw new IllegalArgumentException(
            Stream.concat(prepared.problems().stream(), prepared.notes().stream())
                .collect(
                    Collectors.joining(
                        "\n  ",
                        "The job cannot start from the savepoint at %s, and nothing is imported:\n  "
                            .formatted(savepoint),
                        "")));
      }
    }
    prepared.notes().forEach(note -> LOG.warn("{}", note));
    return prepared;
  }

  /**
   * Throws unless the commit descends from this savepoint. Otherwise the job would resume from a
   * trial run, say, while its user believes that the savepoint is imported.
   */
  void requireOriginOf(Commit commit, String location) {
    JobRecord.Origin origin = JobRecord.decode(commit.metadata()).origin();
    if (origin == null || !isSameAs(origin)) {
      throw new IllegalArgumentException(
          "The savepoint at %s would not be imported, since the checkpoint at %s already holds a job that %s. To import it, give a new --checkpointLocation. To resume that job, leave --savepointPath out."
              .formatted(
                  savepoint,
                  location,
                  origin == null
                      ? "did not start from a savepoint of Flink's"
                      : "started from another savepoint, which was at " + origin.location()));
    }
  }

  /** Only the path is left to compare once the savepoint or the importer is gone. */
  private boolean isSameAs(JobRecord.Origin origin) {
    return findImporter()
        .flatMap(importer -> importer.digestOf(savepoint))
        .map(origin.digest()::equals)
        .orElseGet(() -> origin.location().equals(savepoint));
  }

  private static Optional<SavepointImporter> findImporter() {
    return ServiceLoader.load(SavepointImporter.class).findFirst();
  }
}
