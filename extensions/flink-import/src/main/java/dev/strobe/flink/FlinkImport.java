package dev.strobe.flink;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Orphans;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.flink.write.FirstCommit;
import dev.strobe.flink.write.MoveSize;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.runner.migration.GivenOptions;
import dev.strobe.runner.spi.SavepointImporter;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.state.Checkpoint;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The import of one savepoint into one job. */
public final class FlinkImport implements SavepointImporter.Import {
  private static final Logger LOG = LoggerFactory.getLogger(FlinkImport.class);

  private final String location;
  private final ImportPlan plan;

  FlinkImport(Savepoint savepoint, String location, PlannedJob job) {
    this.location = location;
    this.plan = new ImportPlan(savepoint, job.job(), job.pipeline(), job.options());
    plan.setOrigin(new JobRecord.Origin(location, savepoint.digest()));
    UnusableSavepoints.problemWith(savepoint, job.pipeline())
        .ifPresentOrElse(plan::refuse, this::mapState);
  }

  private void mapState() {
    try {
      for (StateMapper mapper : Mappers.all()) {
        mapper.map(plan);
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
    Orphans.review(plan, GivenOptions.of(plan.options()).isSet("allowNonRestoredState"));
  }

  @Override
  public List<String> problems() {
    return plan.problems();
  }

  @Override
  public List<String> notes() {
    return plan.notes();
  }

  /**
   * Converts all state as an import would, and keeps none of it.
   *
   * @throws IOException if some of it cannot be decoded
   */
  public List<TransformSize> measure() throws IOException {
    Map<String, TransformSize> sizes = new LinkedHashMap<>();
    for (MoveSize size : FirstCommit.measure(plan)) {
      String name = BeamNames.shortened(ImportPlan.transformOf(size.move().to()));
      sizes.merge(
          name,
          new TransformSize(name, size.keys(), size.bytes()),
          (a, b) -> new TransformSize(name, Math.max(a.keys(), b.keys()), a.bytes() + b.bytes()));
    }
    return List.copyOf(sizes.values());
  }

  @Override
  public void writeTo(Checkpoint checkpoint, int parallelism) {
    try {
      FirstCommit.write(plan, checkpoint, parallelism);
      LOG.info("Flink's savepoint at {} is imported, as the first commit", location);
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
