package dev.strobe.operators.view;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.execution.operator.CommitNotice;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.shared.ViewContents;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.state.ByteStore;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;

/**
 * Broadcasts each pane of a grouped collection as the new contents of its window's view. Only this
 * step keeps the contents in the checkpoint, and broadcasts them again after a restore.
 *
 * <pre>
 * in the store, under the window, and on its edges:
 *   sized window, long version (0: the window is gone), sized elements, each of them sized
 * </pre>
 */
public final class ViewPublisher<T> implements Operator, Receiver<Element<KV<Void, Iterable<T>>>> {
  /**
   * Describes one view's publisher.
   *
   * @param latestOnly whether a pane's last element replaces the others, as in a refreshed
   *     singleton
   * @param readers the steps that read the view
   */
  public record Factory<T>(ElementType<T> type, boolean latestOnly, List<Reader> readers)
      implements OperatorFactory {
    @Override
    public String describe() {
      return "sends a side input to every task";
    }

    @Override
    public Operator create(OperatorContext context) {
      return new ViewPublisher<>(this, context);
    }

    /** Writes a window's contents into the publisher's store, outside a running job. */
    public void store(ByteStore store, BoundedWindow window, Iterable<T> contents) {
      store.put(0, keyOf(window), encode(window, newVersion(), contents));
    }

    private byte[] encode(BoundedWindow window, long version, Iterable<T> values) {
      Codec<T> elements = Codec.of(type.coder());
      ByteSink record = new ByteSink();
      Codec.of(type.windowCoder()).writeSized(window, record);
      record.writeLong(version);
      int start = record.beginSized();
      for (Iterator<T> all = values.iterator(); all.hasNext(); ) {
        T value = all.next();
        if (!latestOnly || !all.hasNext()) {
          elements.writeSized(value, record);
        }
      }
      record.endSized(start);
      return record.toByteArray();
    }

    private byte[] keyOf(BoundedWindow window) {
      ByteSink key = KeySpace.RECORDS.newKey();
      Codec.of(type.windowCoder()).write(window, key);
      return key.toByteArray();
    }
  }

  /** A step that may read a window until its watermark is the given time past that window's end. */
  public record Reader(String step, long retentionMillis) implements Serializable {}

  private final Factory<T> spec;
  private final OperatorContext context;
  private final Codec<BoundedWindow> windows;
  private final Set<BoundedWindow> published = new HashSet<>();
  private final Map<BoundedWindow, byte[]> unsaved = new HashMap<>();
  private final List<BoundedWindow> expired = new ArrayList<>();

  private ViewPublisher(Factory<T> spec, OperatorContext context) {
    this.spec = spec;
    this.context = context;
    this.windows = Codec.of(spec.type().windowCoder());
  }

  @Override
  public void open() {
    for (RangeScan scan = RangeScan.of(context.store(), KeySpace.RECORDS.prefix());
        scan.hasNext(); ) {
      byte[] record = scan.next().value();
      published.add(windows.readSized(new ByteSource(record)));
      broadcast(record);
    }
  }

  @Override
  public void accept(Element<KV<Void, Iterable<T>>> pane) {
    try {
      byte[] record = spec.encode(pane.window(), newVersion(), pane.getValue().getValue());
      published.add(pane.window());
      unsaved.put(pane.window(), record);
      broadcast(record);
    } catch (Throwable t) {
      throw context.fail(t);
    }
  }

  /** Withdraws the windows that no reader can need any more. */
  @Override
  public boolean work() {
    for (BoundedWindow window : expired) {
      published.remove(window);
      unsaved.remove(window);
      context.store().delete(spec.keyOf(window));
      broadcast(spec.encode(window, ViewContents.NO_VERSION, List.of()));
    }
    expired.clear();
    return false;
  }

  @Override
  public List<byte[]> save() {
    int keyGroup = context.keyGroups().start();
    unsaved.forEach((window, record) -> context.store().put(keyGroup, spec.keyOf(window), record));
    unsaved.clear();
    context.epochs().afterCommit(this::findExpired);
    return List.of();
  }

  private void findExpired(CommitNotice commit) {
    long neededFrom = END_OF_TIME;
    for (Reader reader : spec.readers()) {
      long watermark = commit.watermarks().getOrDefault(reader.step(), START_OF_TIME);
      neededFrom = Math.min(neededFrom, watermark - reader.retentionMillis());
    }
    for (BoundedWindow window : published) {
      if (window.maxTimestamp().getMillis() < neededFrom) {
        expired.add(window);
      }
    }
  }

  private static long newVersion() {
    return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
  }

  private void broadcast(byte[] record) {
    context.edgeOutputs().forEach(edgeOutput -> edgeOutput.broadcast(record));
  }
}
