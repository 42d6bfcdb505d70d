package dev.strobe.operators.splittable;

import dev.strobe.connector.source.Rejection;
import dev.strobe.execution.operator.Clock;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.metrics.StepMetrics;
import dev.strobe.operators.pardo.DoFnInstance;
import dev.strobe.operators.poison.Failures;
import dev.strobe.operators.poison.HeldMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.metrics.MetricsContainer;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.transforms.DoFn;
import org.jspecify.annotations.Nullable;

/**
 * A run of a restriction whose output counts only if the DoFn returns. After a failure it narrows
 * the restriction down to the position that fails, so that only this position is set aside, and
 * what comes before and after it is still processed. Any one thread may make the run.
 */
final class CarefulRun<InputT, OutputT> {
  /** A run is cut once it holds this many outputs. */
  private static final int CUT_AT_OUTPUTS = 10_000;

  /** A run that cannot be cut lets its output go at this size, and then cannot be set aside. */
  private static final int MOST_OUTPUTS = 200_000;

  /** What a run needs from its operator in order to survive a failure. */
  interface Host<InputT, OutputT> extends RestrictionRun.Context {
    DoFnInstance<InputT, OutputT> fn();

    /** Replaces the DoFn, which Beam's model forbids to use after it has thrown. */
    void renewFn();

    /** Returns a few of the restrictions that wait for their turn. */
    List<Residual<InputT>> queued();

    void setAside(Residual<InputT> poison, Throwable cause);

    void reject(Rejection rejection);
  }

  /** Carries a failure that nothing has shown to be poison to the task's thread. */
  static final class Unproven extends RuntimeException {
    final RuntimeException failure;

    Unproven(RuntimeException failure) {
      super(failure);
      this.failure = failure;
    }
  }

  private final Host<InputT, OutputT> host;
  private final Clock clock;
  private final boolean startsSource;
  private final StepMetrics metrics;

  /** The last restriction that has passed with output, which all of a task's runs share. */
  private final AtomicReference<@Nullable Residual<InputT>> passed;

  CarefulRun(
      Host<InputT, OutputT> host,
      Clock clock,
      StepMetrics metrics,
      AtomicReference<@Nullable Residual<InputT>> passed,
      boolean startsSource) {
    this.startsSource = startsSource;
    this.metrics = metrics;
    this.passed = passed;
    this.host = host;
    this.clock = clock;
  }

  /** Returns what remains to be done, if anything. It throws unless the failure is poison. */
  @Nullable Residual<InputT> run(Residual<InputT> residual) {
    long claims = Long.MAX_VALUE;
    boolean failedAlone = false;
    while (true) {
      Trial trial = new Trial(residual, claims, true);
      try {
        Residual<InputT> rest = trial.run();
        if (!trial.held.isEmpty()) {
          passed.set(residual);
        }
        trial.release();
        return rest;
      } catch (RuntimeException e) {
        Failures.Kind kind = Failures.kindOf(e);
        if (trial.hasReleased || kind == Failures.Kind.FATAL || kind == Failures.Kind.OUTAGE) {
          throw e;
        }
        long claimed = trial.run == null ? 0 : trial.run.claims();
        RestrictionRun.Parts<InputT> parts = claimed > 1 ? null : trial.parts();
        host.renewFn();
        claims = Math.max(1, claimed - 1);
        if (claimed > 1) {
          continue;
        }
        // Before a claim, the letter would be all that the job has to read.
        if (parts == null || (claimed == 0 && startsSource)) {
          throw e;
        }
        if (failedAlone) {
          host.setAside(parts.failed(), e);
          return parts.rest();
        }
        if (kind != Failures.Kind.BAD_DATA && !anyOtherPasses(parts.rest())) {
          throw new Unproven(e);
        }
        failedAlone = true;
      }
    }
  }

  /** Runs other work, and drops its output, to see whether all of it fails as in an outage. */
  private boolean anyOtherPasses(@Nullable Residual<InputT> following) {
    List<Residual<InputT>> others = new ArrayList<>();
    Stream.ofNullable(following).forEach(others::add);
    Stream.ofNullable(passed.get()).forEach(others::add);
    others.addAll(host.queued());
    for (Residual<InputT> other : others) {
      Trial trial = new Trial(other, 1, false);
      try {
        var unused = trial.run();
        // A run that finds nothing to do proves nothing.
        if (!trial.held.isEmpty()) {
          return true;
        }
      } catch (RuntimeException e) {
        host.renewFn();
      }
    }
    return false;
  }

  /** One call of the DoFn, with a limit on its claims. */
  private final class Trial implements RestrictionRun.Context {
    private final Residual<InputT> residual;
    private final long mostClaims;
    private final boolean counts;
    private final List<Runnable> held = new ArrayList<>();
    private @Nullable RestrictionRun<InputT, OutputT> run;
    private final HeldMetrics heldMetrics = new HeldMetrics();
    private final @Nullable MetricsContainer usualMetrics =
        MetricsEnvironment.getCurrentContainer();
    private boolean hasReleased;

    Trial(Residual<InputT> residual, long mostClaims, boolean counts) {
      this.residual = residual;
      this.mostClaims = mostClaims;
      this.counts = counts;
    }

    @Nullable Residual<InputT> run() {
      DoFnInstance<InputT, OutputT> fn = host.fn();
      MetricsEnvironment.setCurrentContainer(heldMetrics);
      try {
        run = new RestrictionRun<>(fn, residual, this);
        return run.run(clock);
      } finally {
        MetricsEnvironment.setCurrentContainer(usualMetrics);
      }
    }

    RestrictionRun.@Nullable Parts<InputT> parts() {
      return run == null ? null : run.partsAfterFailure();
    }

    void release() {
      hasReleased = true;
      MetricsEnvironment.setCurrentContainer(usualMetrics);
      heldMetrics.applyTo(metrics);
      held.forEach(Runnable::run);
      held.clear();
    }

    @Override
    public void output(int port, Element<?> element) {
      if (counts || held.isEmpty()) {
        held.add(() -> host.output(port, element));
      }
      if (held.size() >= MOST_OUTPUTS) {
        release();
      }
    }

    @Override
    public void finalizeAfterCommit(DoFn.BundleFinalizer.Callback callback) {
      if (counts) {
        held.add(() -> host.finalizeAfterCommit(callback));
      }
    }

    /** The watermark must not pass the output that is held. */
    @Override
    public boolean wantsCut(LongSupplier watermark) {
      return (run != null && run.claims() >= mostClaims)
          || held.size() >= CUT_AT_OUTPUTS
          || host.wantsCut(residual::watermark);
    }
  }
}
