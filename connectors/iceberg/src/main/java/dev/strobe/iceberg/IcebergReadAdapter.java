package dev.strobe.iceberg;

import dev.strobe.connector.source.InputGaps;
import dev.strobe.connector.source.splittable.ResumeRisk;
import dev.strobe.connector.source.splittable.RunSupervisor;
import dev.strobe.connector.source.splittable.SplittableAdapter;
import java.util.Optional;
import org.apache.beam.sdk.transforms.DoFn;

/** Lets IcebergIO's streaming read notice snapshots that are gone before it has read them. */
public final class IcebergReadAdapter implements SplittableAdapter {
  @Override
  public boolean adapts(DoFn<?, ?> fn) {
    return fn.getClass().getName().equals(IcebergIoInternals.WATCH_FN);
  }

  @Override
  public boolean isRequiredBy(String fnClassName) {
    return fnClassName.equals(IcebergIoInternals.WATCH_FN)
        || fnClassName.equals(IcebergIoInternals.OLDER_WATCH_FN);
  }

  /** The older reader keeps its position in a field, and so applies its starting strategy again. */
  @Override
  public Optional<ResumeRisk> riskOf(DoFn<?, ?> fn) {
    return fn.getClass().getName().equals(IcebergIoInternals.OLDER_WATCH_FN)
        ? Optional.of(
            new ResumeRisk(
                ResumeRisk.Kind.GAPS,
                "this Beam's IcebergIO chooses its first snapshot anew at each start, and does not notice expired snapshots",
                "Use Beam 2.77"))
        : Optional.empty();
  }

  @Override
  public boolean makePassive(DoFn<?, ?> fn) {
    return true;
  }

  @Override
  public RunSupervisor newSupervisor(InputGaps gaps) {
    return new SnapshotSupervisor(gaps);
  }

  /** The settings hold the table's schema, which may evolve. The table is known by its UUID. */
  @Override
  public boolean allowsChange(DoFn<?, ?> fn, String setting) {
    return adapts(fn) && !setting.endsWith(IcebergIoInternals.TABLE_SETTING);
  }
}
