package dev.strobe.flink;

import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.flink.write.FirstCommit;
import dev.strobe.runner.spi.SavepointImporter;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.state.Checkpoint;
import java.io.IOException;
import java.util.List;

/** The import of one savepoint into one job. */
final class FlinkImport implements SavepointImporter.Import {
  private final String location;
  private final ImportPlan plan;

  FlinkImport(Savepoint savepoint, String location, PlannedJob job) {
    this.location = location;
    this.plan = new ImportPlan(savepoint, job.job(), job.pipeline(), job.options());
    try {
      for (StateMapper mapper : Mappers.all()) {
        mapper.map(plan);
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  @Override
  public List<String> problems() {
    return plan.problems();
  }

  @Override
  public List<String> notes() {
    return plan.notes();
  }

  @Override
  public void writeTo(Checkpoint checkpoint, int parallelism) {
    try {
      FirstCommit.write(plan, checkpoint, parallelism);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private SavepointException unreadable(IOException cause) {
    return new SavepointException(
        "The savepoint at %s cannot be imported: %s".formatted(location, cause), cause);
  }

  @Override
  public void close() {
    plan.savepoint().close();
  }
}
