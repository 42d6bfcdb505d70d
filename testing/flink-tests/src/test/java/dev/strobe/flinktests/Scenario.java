package dev.strobe.flinktests;

import java.util.List;
import org.apache.beam.sdk.Pipeline;

/**
 * A pipeline that runs on Flink and on Strobe. It is loaded beside Flink too, where there is
 * neither Strobe nor JUnit, and Beam may be as old as 2.62.
 */
public interface Scenario {
  /** Reads {@link Script}s, and passes its results to {@link Results#record}. */
  void build(Pipeline pipeline, ScenarioOptions options);

  /** Whether Flink may stop, given its output so far. Every script must also reach its stop. */
  default boolean readyToStop(List<String> output) {
    return true;
  }

  /** False if the job never ends, and so has no uninterrupted run. See {@code EndlessRun}. */
  default boolean ends() {
    return true;
  }

  /**
   * Flink's runner may fire timers and pass on elements after its savepoint, and any restore does
   * so again. This leaves such results out of Flink's output.
   */
  default boolean endsAtSavepoint() {
    return false;
  }

  /** Reduces a whole run's output to what the model makes deterministic. Order does not count. */
  default List<String> comparable(List<String> output) {
    return output;
  }
}
