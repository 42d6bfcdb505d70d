package dev.strobe.runner.rehearse;

import dev.strobe.connector.source.splittable.SplittableAdapter;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.Step;
import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.beam.BeamInternals.JavaClass;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.shared.Connectors;
import dev.strobe.operators.source.UnboundedSpec;
import dev.strobe.operators.splittable.SplittableSpec;
import dev.strobe.translation.primitives.Primitive;
import java.util.Optional;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.transforms.DoFn;

/** Tells which steps bring endless input, and whether the real job would notice a second reader. */
final class Reads {
  private static final String PYTHONS_BOUNDED_READS = BeamInternals.PYTHON_IO_PACKAGE + "iobase.";

  private Reads() {}

  /** Tells only for a step that runs in this JVM. */
  static boolean isEndless(Step step) {
    return step.factory() instanceof SplittableSpec<?> splittable
        ? splittable.runs() == SplittableSpec.Runs.UNBOUNDED
            || splittable.runs() == SplittableSpec.Runs.ONCE
        : step.factory() instanceof UnboundedSpec;
  }

  static boolean isEndless(Step step, Primitive transform, RunnerApi.Components components) {
    String layout = step.stateLayout();
    boolean isSplittableInWorker =
        !(step.factory() instanceof SplittableSpec)
            && layout != null
            && Layout.parse(layout).kind() == Layout.Kind.RESIDUALS;
    return isSplittableInWorker
        ? transform.transform().getOutputsMap().values().stream()
            .map(id -> components.getPcollectionsOrThrow(id).getIsBounded())
            .anyMatch(RunnerApi.IsBounded.Enum.UNBOUNDED::equals)
        : isEndless(step);
  }

  /** Returns the step in a form that the real job does not notice, if it has one. */
  static Optional<OperatorFactory> passive(Step step, Primitive transform, boolean isEndless) {
    OperatorFactory factory = step.factory();
    if (factory instanceof UnboundedSpec source) {
      return source.strategy().makePassive() ? Optional.of(factory) : Optional.empty();
    }
    String type = transform.doFnClassName();
    if (factory instanceof SplittableSpec<?> splittable) {
      // A connector may have replaced the DoFn, and then no longer adapts it.
      boolean isAdapted =
          Connectors.all(SplittableAdapter.class).anyMatch(each -> each.isRequiredBy(type));
      Optional<OperatorFactory> passive = passive(splittable);
      if (passive.isPresent() || isAdapted) {
        return passive;
      }
    }
    boolean isUnknownIo =
        BeamInternals.IO_PACKAGES.stream().anyMatch(type::startsWith)
            && !type.startsWith(PYTHONS_BOUNDED_READS);
    // The reader of withMaxNumRecords finalizes its source's marks by itself.
    return (isEndless && isUnknownIo) || transform.applies(JavaClass.TIMED_READ_FN)
        ? Optional.empty()
        : Optional.of(factory);
  }

  private static <T> Optional<OperatorFactory> passive(SplittableSpec<T> spec) {
    DoFn<?, ?> fn = spec.doFn().deserialize().getDoFn();
    return Connectors.all(SplittableAdapter.class)
            .anyMatch(adapter -> adapter.adapts(fn) && adapter.makePassive(fn))
        ? Optional.of(
            new SplittableSpec<>(
                spec.doFn().withDoFn(fn), spec.work(), spec.runs(), spec.supervisor()))
        : Optional.empty();
  }
}
