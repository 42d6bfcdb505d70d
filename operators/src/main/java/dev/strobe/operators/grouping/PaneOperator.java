package dev.strobe.operators.grouping;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.Whereabouts;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKind;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.jspecify.annotations.Nullable;

/**
 * Groups or combines under any WindowFn and a {@link SimpleTrigger}. Its output is that of {@link
 * ReferenceGrouping}, but a window is one plain object instead of a dozen pieces of Beam state.
 */
public final class PaneOperator<K, C, OutputT> extends KeyedGrouping<K, PaneRow<C>, OutputT> {
  public record Factory<K, OutputT>(GroupingSpec<K, OutputT> spec, SimpleTrigger trigger)
      implements OperatorFactory {
    @Override
    public String describe() {
      return (spec.windowing().needsMerge()
              ? "keeps merging windows as an ordered set of panes"
              : "keeps each window as one pane")
          + spec.reducer().describeSides();
    }

    @Override
    public long expiryOf(long timestamp) {
      return spec.records().expiryAt(timestamp);
    }

    @Override
    public Operator create(OperatorContext context) {
      return new PaneOperator<>(this, context);
    }
  }

  /** Merging waits until the watermark moves or a key has about this many unmerged panes. */
  private static final int UNMERGED_PANES = 16;

  private final PaneRules<C, OutputT> rules;
  private final @Nullable PaneMerger<C> merger;

  /** Rows that may have to merge or fire because of new elements. */
  private final List<PaneRow<C>> pending = new ArrayList<>();

  private boolean mustProcessNow;

  private PaneOperator(Factory<K, OutputT> factory, OperatorContext context) {
    super(factory.spec(), context);
    GroupingSpec<K, OutputT> spec = factory.spec();
    this.rules = new PaneRules<>(spec, factory.trigger(), overflow, options);
    this.merger =
        spec.windowing().needsMerge()
            ? new PaneMerger<>(spec.windowing().getWindowFn(), rules)
            : null;
  }

  @Override
  protected PaneRow<C> newRow(StateRow.Id id) {
    return new PaneRow<>(id, rules);
  }

  @Override
  public void acceptBatch(int port, byte[] bytes, int from, int to) throws Exception {
    records.open(bytes, from, to);
    while (records.next()) {
      countElements(1);
      List<BoundedWindow> windows = records.windows();
      try {
        for (int i = 0; i < windows.size(); i++) {
          add(windows.get(i), records.maxTimestampOf(i));
        }
      } catch (RuntimeException e) {
        throw Whereabouts.fail(context, e, () -> Whereabouts.of(records));
      }
      shrinkIfNeeded();
    }
  }

  private void add(BoundedWindow window, long maxTimestamp) throws Exception {
    if (rules.expiryOf(maxTimestamp) < watermark) {
      countDropped(rules.reduction.countOf(records));
      return;
    }
    if (maxTimestamp < watermark) {
      countLate(rules.reduction.countOf(records));
    }
    PaneRow<C> row =
        rows.get(
            records.array(),
            records.keyFrom(),
            records.keyTo(),
            records.hash(),
            merger == null ? window : null);
    int panesBefore = row.panes.size();
    Pane<C> pane = merger == null ? onlyPaneOf(row, window) : merger.paneFor(row.panes, window);
    long bytesBefore = row.panes.size() == panesBefore ? pane.heapBytes() : 0;
    if (pane.count == 0) {
      pane.deadline = rules.trigger.deadline(time);
    }
    pane.add(records, rules.reduction);
    if (pane.unmerged || maxTimestamp >= watermark) {
      rules.addTimestamp(pane, records.timestamp(), time.outputWatermark());
    }
    row.noteChange(pane, bytesBefore);

    if (pane.unmerged || rules.isDue(pane, watermark)) {
      mustProcessNow |= !rules.mergingCanWait() || maxTimestamp < watermark;
      if (!row.pending) {
        row.pending = true;
        pending.add(row);
      }
      // A late pane merged now would lose its timestamp, even if it later joined an on-time pane.
      if (!mustProcessNow && row.panes.size() > 2 * row.mergedPanes + UNMERGED_PANES) {
        merge(row);
        row.recount();
      }
    }
    rows.changed(row);
  }

  private Pane<C> onlyPaneOf(PaneRow<C> row, BoundedWindow window) {
    if (row.panes.isEmpty()) {
      row.panes.add(new Pane<>(window));
    }
    return row.panes.get(0);
  }

  private void merge(PaneRow<C> row) throws Exception {
    if (merger != null) {
      merger.merge(row.panes, watermark);
      row.mergedPanes = row.panes.size();
    }
  }

  @Override
  protected void processPending() throws Exception {
    super.processPending();
    if (mustProcessNow || watermark != time.inputWatermark()) {
      mergeAndFirePending();
    }
  }

  private void mergeAndFirePending() throws Exception {
    for (PaneRow<C> row : pending) {
      row.pending = false;
      merge(row);
      fireDuePanes(row, Long.MIN_VALUE);
    }
    pending.clear();
    mustProcessNow = false;
  }

  @Override
  protected void shrinkIfNeeded() throws Exception {
    if (rows.isOverdrawn()) {
      mergeAndFirePending();
      rows.shrinkIfNeeded();
    }
  }

  @Override
  public void endEpoch(Barrier barrier) throws Exception {
    mergeAndFirePending();
  }

  @Override
  protected void wake(PaneRow<C> row, TimeKind kind) {
    try {
      fireDuePanes(row, kind == TimeKind.PROCESSING_TIME ? processingTime() : Long.MIN_VALUE);
    } catch (RuntimeException e) {
      throw Whereabouts.fail(context, e, () -> Whereabouts.of(row.key(), row.window()));
    }
  }

  /** Fires the panes that are due by the watermark, their count, or this processing time. */
  private void fireDuePanes(PaneRow<C> row, long processingTime) {
    List<Pane<C>> panes = row.panes;
    int kept = 0;
    for (int i = 0; i < panes.size(); i++) {
      Pane<C> pane = panes.get(i);
      boolean expired = rules.expiryOf(pane.maxTimestamp) < watermark;
      if (expired || pane.deadline < processingTime || rules.isDue(pane, watermark)) {
        PaneInfo info = rules.describeFiring(pane, expired, watermark, time.outputWatermark());
        if (info != null) {
          output.accept(rules.fire(keys.fromBytes(row.key()), pane, info, drainCause()));
        }
      }
      if (expired) {
        pane.discard(rules.reduction);
      } else {
        panes.set(kept++, pane);
      }
    }
    while (panes.size() > kept) {
      panes.remove(panes.size() - 1);
    }
    row.mergedPanes = kept;
    row.recount();
    rows.changed(row);
  }
}
