package dev.strobe.runner;

import dev.strobe.runner.migration.GivenOptions;
import dev.strobe.runner.spi.SavepointImporter;
import dev.strobe.runner.upgrade.PlannedJob;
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

  void checkOptions(StrobeOptions options) {
    if (options.getFromSavepoint() != null) {
      throw new IllegalArgumentException(
          "--savepointPath and --fromSavepoint both name the state to start from. Give the first for a savepoint of Flink's, or the second for one of Strobe's.");
    }
  }

  /** Opens the savepoint, and throws if any of its state cannot move. */
  SavepointImporter.Import prepare(PlannedJob job) {
    SavepointImporter.Import prepared =
        ServiceLoader.load(SavepointImporter.class)
            .findFirst()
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
                        "The savepoint at %s does not fit this pipeline, so nothing is imported:\n  "
                            .formatted(savepoint),
                        "")));
      }
    }
    prepared.notes().forEach(note -> LOG.warn("{}", note));
    return prepared;
  }
}
