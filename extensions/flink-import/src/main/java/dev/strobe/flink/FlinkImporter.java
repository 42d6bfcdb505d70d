package dev.strobe.flink;

import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.Savepoints;
import dev.strobe.runner.spi.SavepointImporter;
import dev.strobe.runner.upgrade.PlannedJob;
import java.util.Optional;

/** What the runner finds when this module is on the class path. */
public final class FlinkImporter implements SavepointImporter {
  @Override
  public FlinkImport open(String location, PlannedJob job) {
    Savepoint savepoint = Savepoints.open(location);
    try {
      return new FlinkImport(savepoint, location, job);
    } catch (RuntimeException | Error e) {
      savepoint.close();
      throw e;
    }
  }

  @Override
  public Optional<String> digestOf(String location) {
    try (Savepoint savepoint = Savepoints.open(location)) {
      return Optional.of(savepoint.digest());
    } catch (SavepointException e) {
      return Optional.empty();
    }
  }
}
