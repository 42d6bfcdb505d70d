package dev.strobe.operators.grouping;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.Metadata;
import dev.strobe.operators.element.Whereabouts;
import dev.strobe.operators.element.WindowRun;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKind;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.values.CausedByDrain;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Combines in sliding windows that each fire once, at their end. An element is added to one slice
 * that all its windows share, and a window is merged from its slices when it fires. So the cost of
 * an element does not grow with the number of windows that overlap.
 */
public final class SlidingOperator<K, AccumT, OutputT>
    extends KeyedGrouping<K, SliceRow<AccumT>, OutputT> {
  /** The spec must be one that {@link #suits} accepts. */
  public record Factory<K, OutputT>(GroupingSpec<K, OutputT> spec) implements OperatorFactory {
    @Override
    public String describe() {
      return "merges sliding windows from slices that they share";
    }

    @Override
    public long expiryOf(long timestamp) {
      return spec.records().expiryAt(timestamp);
    }

    @Override
    public Operator create(OperatorContext context) {
      return new SlidingOperator<>(spec, context);
    }
  }

  private final PaneRules<AccumT, OutputT> rules;
  private final long periodMillis;

  private List<BoundedWindow> lastWindows = List.of();
  private @Nullable WindowRun lastRun;

  private SlidingOperator(GroupingSpec<K, OutputT> spec, OperatorContext context) {
    super(spec, context);
    this.rules =
        new PaneRules<>(
            spec, requireNonNull(SimpleTrigger.of(spec.windowing())), overflow, options);
    this.periodMillis = ((SlidingWindows) spec.windowing().getWindowFn()).getPeriod().getMillis();
  }

  public static boolean suits(GroupingSpec<?, ?> spec) {
    WindowingStrategy<?, ?> windowing = spec.windowing();
    SimpleTrigger trigger = SimpleTrigger.of(windowing);
    return spec.reducer() instanceof Reducer.Fold
        && windowing.getWindowFn().getClass() == SlidingWindows.class
        && !windowing.getWindowFn().assignsToOneWindow()
        && windowing.getAllowedLateness().getMillis() == 0
        // With LATEST, a window's hold would depend on all of its slices together.
        && windowing.getTimestampCombiner() != TimestampCombiner.LATEST
        && trigger != null
        && !trigger.firesEarly();
  }

  @Override
  protected SliceRow<AccumT> newRow(StateRow.Id id) {
    return new SliceRow<>(id, rules.reduction);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // The records give the same list for the same windows.
  public void acceptBatch(int port, byte[] bytes, int from, int to) throws Exception {
    records.open(bytes, from, to);
    while (records.next()) {
      countElements(1);
      if (records.windows() != lastWindows) {
        lastWindows = records.windows();
        lastRun = WindowRun.of(lastWindows);
      }
      try {
        if (lastRun != null && Math.abs(lastRun.stepMillis()) == periodMillis) {
          add(lastRun.earliestEnd(), lastRun.latestEnd(), lastRun.lengthMillis());
        } else {
          for (int i = 0; i < lastWindows.size(); i++) {
            IntervalWindow window = (IntervalWindow) lastWindows.get(i);
            long end = window.end().getMillis();
            add(end, end, end - window.start().getMillis());
          }
        }
      } catch (RuntimeException e) {
        throw Whereabouts.fail(context, e, () -> Whereabouts.of(records));
      }
      shrinkIfNeeded();
    }
  }

  private void add(long earliestEnd, long latestEnd, long windowMillis) {
    long firstEnd = earliestEnd;
    boolean allExpired = watermark > ElementType.END_OF_GLOBAL_WINDOW;
    if (firstEnd <= watermark || allExpired) {
      long passed = allExpired ? latestEnd : Math.min(watermark, latestEnd);
      long expired = (passed - firstEnd) / periodMillis + 1;
      countDropped(expired * rules.reduction.countOf(records));
      firstEnd += expired * periodMillis;
      if (firstEnd > latestEnd) {
        return;
      }
    }
    SliceRow<AccumT> row =
        rows.get(records.array(), records.keyFrom(), records.keyTo(), records.hash(), null);
    SliceRow.Slice<AccumT> slice = row.add(records, firstEnd, latestEnd, windowMillis);
    if (!rules.usesEndOfWindow() && records.timestamp() >= time.outputWatermark()) {
      slice.timestamp = rules.combine(slice.timestamp, records.timestamp());
      row.holdAt(slice.timestamp);
    }
    rows.changed(row);
  }

  @Override
  protected void wake(SliceRow<AccumT> row, TimeKind kind) {
    try {
      fireNextWindow(row);
    } catch (RuntimeException e) {
      throw Whereabouts.fail(context, e, () -> Whereabouts.of(row.key(), null));
    }
  }

  private void fireNextWindow(SliceRow<AccumT> row) {
    SliceRow.Merged<AccumT> merged = row.takeNextWindow(periodMillis, rules);
    rows.changed(row);
    output.accept(
        new Element<>(
            KV.of(keys.fromBytes(row.key()), rules.reduction.extract(merged.accumulator())),
            Instant.ofEpochMilli(
                Math.min(merged.timestamp(), merged.window().end().getMillis() - 1)),
            List.of(merged.window()),
            Metadata.of(
                PaneInfo.ON_TIME_AND_ONLY_FIRING,
                merged.drained() ? CausedByDrain.CAUSED_BY_DRAIN : drainCause())));
  }
}
