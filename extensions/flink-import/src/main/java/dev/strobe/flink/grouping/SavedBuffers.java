package dev.strobe.flink.grouping;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedLists;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.operators.grouping.GroupingWriter;
import dev.strobe.operators.grouping.Reducer;
import dev.strobe.operators.grouping.WindowState;
import dev.strobe.operators.layout.StateField;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/** Reads the state in which a grouping on Flink has a window's values or its accumulator. */
public interface SavedBuffers {
  /** Threads may call this at once. */
  WindowState.Buffer read(byte[] saved);

  /** For a step that buffers what its operator did. Refuses on the plan what does not fit. */
  static SavedBuffers of(ImportPlan plan, SavedOperator from, Step to) {
    StateInfo state = stateOf(from);
    if (state == null) {
      return saved -> action -> {};
    }
    Reducer<?, ?> reducer = GroupingWriter.specOf(to.factory()).orElseThrow().reducer();
    boolean wasCombine = state.kind() == StateInfo.Kind.VALUE;
    if (wasCombine != reducer instanceof Reducer.Fold) {
      plan.refuse(
          to,
          "on Flink it was a %s. Keep the transform as it was, or drop its state with --dropState"
              .formatted(wasCombine ? "Combine" : "GroupByKey"));
      return saved -> action -> {};
    }
    SavedCoders coders = new SavedCoders(plan, to);
    if (reducer instanceof Reducer.Fold<?, ?, ?> fold) {
      SavedValues<?> accumulators =
          coders.values(StateField.ACCUMULATORS, state.values(), fold.accumulatorCoder());
      return saved -> action -> action.accept(accumulators.convert(saved));
    }
    return ofValues(plan, from, to, reducer.recordCoder());
  }

  /** For the values of a GroupByKey, whichever step they go to. */
  static SavedBuffers ofValues(ImportPlan plan, SavedOperator from, Step to, Coder<?> coder) {
    StateInfo state = stateOf(from);
    if (state == null) {
      return saved -> action -> {};
    }
    if (WrappedValues.areIn(from, state)) {
      return new WrappedValues<>(to, coder);
    }
    SavedValues<?> values =
        new SavedCoders(plan, to).values(StateField.VALUES, state.values(), coder);
    return saved -> action -> SavedLists.split(saved, values, action);
  }

  static @Nullable StateInfo stateOf(SavedOperator operator) {
    return operator.keyedStates().stream()
        .filter(each -> each.name().equals(WindowState.BUFFER))
        .findAny()
        .orElse(null);
  }
}
