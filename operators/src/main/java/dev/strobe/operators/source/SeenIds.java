package dev.strobe.operators.source;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.execution.operator.Timestamps;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.stored.DeclaredTimer;
import dev.strobe.operators.stored.StateEditor;
import dev.strobe.state.ByteStore;
import org.apache.beam.sdk.state.TimeDomain;

/** Writes the state of a {@link DeduplicateFn} from outside a job. One thread uses it. */
public final class SeenIds {
  private static final byte[] GLOBAL_WINDOW = new byte[0];

  private final StateEditor editor;

  public SeenIds(Layout layout, ByteStore store, MemoryAccount memory) {
    // The epoch only names overflowing collections, of which this state has none.
    this.editor = new StateEditor(layout, store, 0, memory);
  }

  public void add(byte[] id, long seenAtMillis) {
    if (id.length == 0) {
      return;
    }
    ByteSink key = new ByteSink();
    key.writeSized(id);
    long forgetAt = seenAtMillis + DeduplicateFn.RETENTION.getMillis();
    editor.add(key.toByteArray(), GLOBAL_WINDOW, DeduplicateFn.SEEN, StateItem.of(new byte[] {1}));
    editor.setTimer(
        key.toByteArray(),
        GLOBAL_WINDOW,
        new DeclaredTimer(
            DeduplicateFn.FORGET,
            null,
            TimeDomain.PROCESSING_TIME,
            forgetAt,
            Timestamps.END_OF_TIME + 1));
  }

  public void save() {
    editor.save();
  }
}
