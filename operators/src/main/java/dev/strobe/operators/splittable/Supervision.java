package dev.strobe.operators.splittable;

import static java.util.Objects.requireNonNull;

import dev.strobe.connector.source.InputGaps;
import dev.strobe.connector.source.Rejection;
import dev.strobe.connector.source.splittable.InputFinder;
import dev.strobe.connector.source.splittable.RunSupervisor;
import dev.strobe.connector.source.splittable.SplittableAdapter;
import dev.strobe.execution.operator.OperatorContext;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.beam.sdk.transforms.DoFn;
import org.jspecify.annotations.Nullable;

/** Applies a connector's {@link SplittableAdapter} to the runs of one DoFn in one task. */
public record Supervision(RunSupervisor supervisor, @Nullable InputFinder finder)
    implements AutoCloseable {
  /** Creates the supervision of one task. */
  public interface Factory extends Serializable {
    Supervision create();
  }

  private static final RunSupervisor UNADAPTED = RunSupervisor.Run::process;

  /** Runs the DoFn without an adapter. */
  public static final Factory NONE = () -> new Supervision(UNADAPTED, null);

  public static Factory by(SplittableAdapter adapter, Optional<InputFinder> found, InputGaps gaps) {
    InputFinder finder = found.orElse(null);
    return () -> new Supervision(adapter.newSupervisor(gaps), finder);
  }

  boolean hasAdapter() {
    return !supervisor.equals(UNADAPTED);
  }

  boolean awaitsFirstCommit() {
    return supervisor.awaitsFirstCommit();
  }

  /** Runs {@code process} on a residual under the adapter's control, and returns what remains. */
  <InputT> @Nullable Residual<InputT> run(
      DoFn<InputT, ?> fn,
      Residual<InputT> residual,
      long nowMillis,
      Consumer<Rejection> rejections,
      Function<Residual<InputT>, @Nullable Residual<InputT>> process) {
    SupervisedRun<InputT> run = new SupervisedRun<>(fn, residual, nowMillis, rejections, process);
    supervisor.supervise(run);
    return run.rest;
  }

  <InputT> RestrictionFinder<InputT> newFinder(DoFn<InputT, ?> fn, OperatorContext context) {
    return finder == null
        ? new RestrictionFinder<>() {}
        : new InputDiscovery<>(finder, fn, context);
  }

  @Override
  public void close() {
    supervisor.close();
  }

  private final class SupervisedRun<InputT> implements RunSupervisor.Run {
    private final DoFn<InputT, ?> fn;
    private final long startMillis;
    private final Consumer<Rejection> rejections;
    private final Function<Residual<InputT>, @Nullable Residual<InputT>> process;
    private @Nullable Residual<InputT> rest;

    SupervisedRun(
        DoFn<InputT, ?> fn,
        Residual<InputT> residual,
        long startMillis,
        Consumer<Rejection> rejections,
        Function<Residual<InputT>, @Nullable Residual<InputT>> process) {
      this.fn = fn;
      this.rest = residual;
      this.startMillis = startMillis;
      this.process = process;
      this.rejections = rejections;
    }

    @Override
    public DoFn<?, ?> fn() {
      return fn;
    }

    @Override
    public Object element() {
      return current().element();
    }

    @Override
    public Object restriction() {
      return current().restriction();
    }

    @Override
    public void setRestriction(Object restriction) {
      rest = current().withRestriction(restriction);
    }

    @Override
    public String note() {
      return current().note();
    }

    @Override
    public void setNote(String note) {
      rest = current().withNote(note);
    }

    @Override
    public long startMillis() {
      return startMillis;
    }

    @Override
    public boolean process() {
      Residual<InputT> before = current();
      Residual<InputT> after = process.apply(before);
      // A part that has been read to its end must not be found as a new one.
      rest = after == null && finder != null ? before.ended() : after;
      return after != null;
    }

    @Override
    public void resumeAt(long millis) {
      rest = current().resumingAt(millis);
    }

    @Override
    public void drop() {
      rest = null;
    }

    @Override
    public void reject(Rejection rejection) {
      rejections.accept(rejection);
    }

    private Residual<InputT> current() {
      return requireNonNull(rest, "Nothing remains of the restriction");
    }
  }
}
