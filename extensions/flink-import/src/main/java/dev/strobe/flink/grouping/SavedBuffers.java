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

/** Reads the state in which a grouping on Flink has a window's values or its accumulator. */
public interface SavedBuffers {
  /** Threads may call this at once. */
  WindowState.Buffer read(byte[] saved);

  /** For a step that buffers what its operator did. Refuses on the plan what does not fit. */
  static SavedBuffers of(ImportPlan plan, SavedOperator from, Step to) {
    StateInfo state =
        from.keyedStates().stream()
            .filter(each -> each.name().equals(WindowState.BUFFER))
            .findAny()
            .orElse(null);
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
    if (WrappedValues.areIn(from, state)) {
      return new WrappedValues<>(to, reducer.recordCoder());
    }
    SavedValues<?> values = coders.values(StateField.VALUES, state.values(), reducer.recordCoder());
    return saved -> action -> SavedLists.split(saved, values, action);
  }
}
