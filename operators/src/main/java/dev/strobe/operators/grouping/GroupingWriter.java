package dev.strobe.operators.grouping;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RowWriter;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.MapCoder;
import org.apache.beam.sdk.coders.SetCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.WindowingStrategy.AccumulationMode;
import org.jspecify.annotations.Nullable;

/**
 * Writes the state of Beam's {@code ReduceFnRunner}, as another runner has left it, into the store
 * of a grouping that is not running. It only puts, and one thread uses it.
 */
public final class GroupingWriter {
  /** The state is not of a grouping like this one. The message says what differs. */
  public static final class MismatchException extends IllegalArgumentException {
    MismatchException(String message) {
      super(message);
    }
  }

  private final GroupingSpec<?, ?> spec;
  private final boolean dropsFiredValues;
  private final KeyHasher hasher;
  private final Codec<Map<BoundedWindow, Set<BoundedWindow>>> windowSets;
  private final WindowStateCheck check;
  private final BiFunction<StateRow.Id, byte @Nullable [], GroupingRows> newRows;

  /**
   * Creates a writer for a step.
   *
   * @param factory one for which {@link #specOf} has a result
   * @param savedMode the mode of the state. A grouping that discards although the pipeline
   *     accumulates gets only the values that have not fired.
   */
  public GroupingWriter(
      OperatorFactory factory,
      AccumulationMode savedMode,
      ByteStore store,
      UniqueIds ids,
      PipelineOptions options) {
    this.spec = specOf(factory).orElseThrow();
    this.dropsFiredValues = savedMode != spec.windowing().getMode();
    this.hasher = new KeyHasher(spec.keyCoder());
    Coder<BoundedWindow> windows = spec.records().windowCoder();
    this.windowSets = Codec.of(MapCoder.of(windows, SetCoder.of(windows)));
    this.check =
        new WindowStateCheck(
            spec.windowing(), savedMode, factory instanceof SlidingOperator.Factory);
    this.newRows = rowsOf(factory, spec, store, new Overflow(store, ids), options);
  }

  /** The grouping that a step runs, if it is one whose state can be written. */
  public static Optional<GroupingSpec<?, ?>> specOf(OperatorFactory factory) {
    if (factory instanceof PaneOperator.Factory<?, ?> panes) {
      return Optional.of(panes.spec());
    } else if (factory instanceof SlidingOperator.Factory<?, ?> slices) {
      return Optional.of(slices.spec());
    }
    return factory instanceof ReferenceGrouping.Factory<?, ?> reference
        ? Optional.of(reference.spec())
        : Optional.empty();
  }

  private static BiFunction<StateRow.Id, byte @Nullable [], GroupingRows> rowsOf(
      OperatorFactory factory,
      GroupingSpec<?, ?> spec,
      ByteStore store,
      Overflow overflow,
      PipelineOptions options) {
    RowWriter writer = new RowWriter(store, spec.rowIds());
    SimpleTrigger trigger = SimpleTrigger.of(spec.windowing());
    if (trigger == null || factory instanceof ReferenceGrouping.Factory) {
      return (key, windows) -> new RestoredCells(key, spec, windows, overflow, writer);
    }
    PaneRules<?, ?> rules = new PaneRules<>(spec, trigger, overflow, options);
    if (factory instanceof SlidingOperator.Factory) {
      Supplier<byte[]> empty = emptyAccumulatorOf((Reducer.Fold<?, ?, ?>) spec.reducer(), options);
      return (key, windows) -> new RestoredSlices<>(key, rules, empty, writer);
    }
    return (key, windows) -> new RestoredPanes<>(key, rules, spec.windowing(), writer);
  }

  private static <AccumT> Supplier<byte[]> emptyAccumulatorOf(
      Reducer.Fold<?, AccumT, ?> fold, PipelineOptions options) {
    Combine.CombineFn<?, AccumT, ?> fn = fold.instantiate(options);
    return () -> Codec.of(fold.accumulatorCoder()).toBytes(fn.createAccumulator());
  }

  /**
   * Writes all state of a key.
   *
   * @param mergingWindows the value of {@link WindowState#MERGING_WINDOWS}, if the key has one
   * @param windows each at most once, in any order
   */
  public void write(byte[] key, byte @Nullable [] mergingWindows, Iterator<WindowState> windows) {
    boolean merges = spec.windowing().needsMerge();
    if (mergingWindows != null && !merges) {
      throw new MismatchException("its windows were of a kind that merges");
    }
    Map<BoundedWindow, Set<BoundedWindow>> open =
        mergingWindows == null ? Map.of() : windowSets.fromBytes(mergingWindows);
    Map<BoundedWindow, BoundedWindow> owners = merges ? new HashMap<>() : Map.of();
    open.forEach((window, parts) -> parts.forEach(part -> owners.put(part, window)));

    GroupingRows rows =
        newRows.apply(new StateRow.Id(key, hasher.hash(key, 0, key.length), null), mergingWindows);
    while (windows.hasNext()) {
      WindowState state = windows.next();
      if (merges) {
        addMerging(state, owners.get(state.window), open.containsKey(state.window), rows);
      } else if (state.hasEventTimer()) {
        add(state, state.window, true, rows);
      } else if (state.buffer != null) {
        // Anything else is what a trigger has left behind in an expired window.
        throw new MismatchException("the window " + state.window + " has values but no timer");
      }
    }
    rows.finish();
  }

  private void addMerging(
      WindowState state, @Nullable BoundedWindow owner, boolean isOpen, GroupingRows rows) {
    if (owner == null && state.buffer != null) {
      throw new MismatchException("its windows were of a kind that does not merge");
    }
    boolean isMergedAway = !isOpen && !state.hasEventTimer();
    if (isMergedAway) {
      state.dropOwnState();
    }
    if (!isMergedAway || owner != null) {
      add(state, owner, isOpen, rows);
    }
  }

  private void add(
      WindowState state, @Nullable BoundedWindow owner, boolean isOpen, GroupingRows rows) {
    String changed = check.changedSettingOf(state);
    if (changed != null) {
      throw new MismatchException("the window " + state.window + " had another " + changed);
    }
    if (dropsFiredValues) {
      state.dropFiredValues();
    }
    rows.add(state, owner, isOpen);
  }
}
