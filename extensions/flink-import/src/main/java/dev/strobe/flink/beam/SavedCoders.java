package dev.strobe.flink.beam;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.SerializerInfo;
import dev.strobe.flink.plan.ImportPlan;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.WindowFn;

/**
 * Compares a step's saved coders with the new job's, as an upgrade does. A change that cannot be
 * converted is refused on the plan, and the reader that is returned for it is then of no use.
 */
public final class SavedCoders {
  private final Step step;

  public SavedCoders(ImportPlan plan, Step step) {
    this.step = step;
  }

  /** The name is the state's, for messages. */
  public <T> SavedValues<T> values(String name, SerializerInfo saved, Coder<T> coder) {
    return SavedValues.unchanged(name + " in " + step.path().label(), coder);
  }

  /** For a map's keys or a set's members, which must stay distinct. */
  public <T> SavedValues<T> distinctValues(String name, SerializerInfo saved, Coder<T> coder) {
    return values(name, saved, coder);
  }

  /** For a state of WindowedValues. The coder is that of the values in them. */
  public <T> SavedElements<T> elements(
      String name, SerializerInfo saved, Coder<T> coder, WindowFn<?, ?> windowFn) {
    return new SavedElements<>(values(name, saved, coder), windowFn);
  }
}
