package dev.strobe.operators.splittable;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.beam.sdk.transforms.DoFn;
import org.jspecify.annotations.Nullable;

/**
 * Stands around each run of one splittable DoFn in one task, to check that its input is still
 * there. Runs may be on several threads at once.
 */
public interface RunSupervisor extends AutoCloseable {
  /** Makes one for each task. */
  interface Factory extends Serializable {
    RunSupervisor create();
  }

  /**
   * What follows from a run.
   *
   * @param rest null if the restriction is done
   * @param added restrictions for input that has appeared
   */
  record Outcome<InputT>(@Nullable Residual<InputT> rest, List<Residual<InputT>> added) {
    public static <InputT> Outcome<InputT> of(@Nullable Residual<InputT> rest) {
      return new Outcome<>(rest, List.of());
    }
  }

  /** Only runs the DoFn. */
  Factory NONE = () -> new RunSupervisor() {};

  /** Whether a new restriction that never ends would start elsewhere after a crash. */
  default boolean awaitsFirstCommit() {
    return false;
  }

  /** The function runs the DoFn on a residual, and returns what remains of it. */
  default <InputT> Outcome<InputT> run(
      DoFn<InputT, ?> fn,
      Residual<InputT> residual,
      long nowMillis,
      Function<Residual<InputT>, @Nullable Residual<InputT>> run) {
    return Outcome.of(run.apply(residual));
  }

  @Override
  default void close() {}
}
