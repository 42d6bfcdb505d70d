package dev.strobe.runner.inspect;

import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.stored.DeclaredTimer;
import dev.strobe.operators.stored.LimitedVisitor;
import dev.strobe.operators.stored.StateScanner;
import dev.strobe.state.ByteStore;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreQuery;
import java.io.Serializable;
import java.util.ArrayList;

/** Reads one key's values and timers from a running job's store. They are decoded elsewhere. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record KeyQuery(String step, Layout layout, byte[] key, int keyGroup, int mostEntries)
    implements StoreQuery<KeyQuery.Found> {
  private static final int MOST_BYTES = 1 << 20;

  private record Value(byte[] window, String field, byte[] head, byte[] bytes)
      implements Serializable {}

  private record SetTimer(byte[] window, DeclaredTimer timer) implements Serializable {}

  /** The first of a key's values and timers. */
  public static final class Found implements Serializable {
    private final ArrayList<Value> values = new ArrayList<>();
    private final ArrayList<SetTimer> timers = new ArrayList<>();
    private long bytes;
    private boolean truncated;

    public boolean isTruncated() {
      return truncated;
    }

    public void showTo(StateScanner.Visitor visitor, byte[] key) {
      values.forEach(
          each ->
              visitor.item(
                  key, each.window(), each.field(), new StateItem(each.head(), each.bytes())));
      timers.forEach(each -> visitor.timer(key, each.window(), each.timer()));
    }
  }

  @Override
  public boolean concerns(String name, KeyGroupRange range) {
    return name.equals(step) && range.contains(keyGroup);
  }

  @Override
  public Found readFrom(ByteStore store) {
    Found found = new Found();
    try {
      StateScanner.scanKey(layout, store, key, new Collector(found, mostEntries));
    } catch (LimitedVisitor.LimitReached e) {
      found.truncated = true;
    }
    return found;
  }

  private record Collector(Found found, int mostEntries) implements StateScanner.Visitor {
    @Override
    public boolean wantsField(String field) {
      return true;
    }

    @Override
    public void item(byte[] key, byte[] window, String field, StateItem item) {
      makeRoom((long) item.head().length + item.value().length);
      found.values.add(new Value(window, field, item.head(), item.value()));
    }

    @Override
    public void timer(byte[] key, byte[] window, DeclaredTimer timer) {
      makeRoom(0);
      found.timers.add(new SetTimer(window, timer));
    }

    private void makeRoom(long bytes) {
      found.bytes += bytes;
      if (found.bytes > MOST_BYTES || found.values.size() + found.timers.size() == mostEntries) {
        throw new LimitedVisitor.LimitReached();
      }
    }
  }
}
