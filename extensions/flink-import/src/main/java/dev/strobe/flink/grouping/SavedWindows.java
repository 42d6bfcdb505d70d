package dev.strobe.flink.grouping;

import static java.util.Objects.requireNonNull;

import dev.strobe.flink.beam.Namespaces;
import dev.strobe.flink.beam.SavedTimer;
import dev.strobe.flink.beam.SavedTimers;
import dev.strobe.flink.format.FlinkStrings;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.grouping.WindowState;
import java.util.Iterator;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one key's entries by window. Timers and holds come first and are kept until their
 * window's turn. The other entries are read one window at a time.
 */
final class SavedWindows implements Iterator<WindowState> {
  private static final String HOLDS = "watermark-holds";

  /** The name that older Beams have for {@link WindowState#PANE_INFO}. */
  private static final String OLD_PANE_INFO = "pane";

  /** It tells only whether a drain caused an element, and Flink's runner never says so. */
  private static final String METADATA = "combinedMetadata";

  static final Set<String> STATES =
      Set.of(
          SavedKeyGroup.PENDING_TIMERS,
          HOLDS,
          METADATA,
          OLD_PANE_INFO,
          WindowState.PANE_INFO,
          WindowState.BUFFER,
          WindowState.COUNT,
          WindowState.DEADLINE,
          WindowState.FINISHED_TRIGGERS,
          WindowState.MERGING_WINDOWS);

  private final Iterator<KeyedEntry> entries;
  private final Namespaces namespaces;
  private final SavedBuffers buffers;
  private final LongConsumer watermarks;

  /** The windows that have timers or holds and have not had their turn, by namespace. */
  private final TreeMap<String, WindowState> started = new TreeMap<>();

  private byte @Nullable [] mergingWindows;
  private @Nullable KeyedEntry next;

  /** The consumer gets each window's {@link WindowState#leastWatermark}. */
  SavedWindows(
      Iterator<KeyedEntry> entries,
      Namespaces namespaces,
      SavedBuffers buffers,
      LongConsumer watermarks) {
    this.watermarks = watermarks;
    this.entries = entries;
    this.namespaces = namespaces;
    this.buffers = buffers;
    for (KeyedEntry entry = advance();
        entry != null && entry.namespace().length() <= Namespaces.GLOBAL.length();
        entry = advance()) {
      readOfKey(entry);
    }
  }

  /** The value of {@link WindowState#MERGING_WINDOWS}. */
  byte @Nullable [] mergingWindows() {
    return mergingWindows;
  }

  private void readOfKey(KeyedEntry entry) {
    if (SavedTimers.isTimer(entry)) {
      SavedTimer timer = SavedTimers.read(entry);
      start(timer.namespace()).addTimer(timer.domain(), timer.time());
    } else if (entry.state().name().equals(HOLDS)) {
      // A namespace, and then a tag.
      String name = FlinkStrings.decode(entry.mapKey());
      int tag = name.lastIndexOf('/') + 1;
      start(name.substring(0, tag))
          .setHold(name.substring(tag), new ByteSource(valueOf(entry)).readSortableLong());
    } else if (entry.state().name().equals(WindowState.MERGING_WINDOWS)) {
      mergingWindows = valueOf(entry);
    } else {
      throw new IllegalArgumentException("its state " + entry.state().name() + " has no window");
    }
  }

  private WindowState start(String namespace) {
    return started.computeIfAbsent(namespace, text -> new WindowState(namespaces.window(text)));
  }

  @Override
  public boolean hasNext() {
    return next != null || !started.isEmpty();
  }

  @Override
  public WindowState next() {
    if (next == null) {
      return requireNonNull(started.remove(started.firstKey()));
    }
    String namespace = Namespaces.windowPart(next.namespace());
    WindowState state = started.remove(namespace);
    if (state == null) {
      state = new WindowState(namespaces.window(namespace));
    }
    for (KeyedEntry entry = next;
        entry != null && entry.namespace().startsWith(namespace);
        entry = advance()) {
      read(entry, state);
    }
    watermarks.accept(state.leastWatermark());
    return state;
  }

  private void read(KeyedEntry entry, WindowState state) {
    String name = entry.state().name();
    if (name.equals(WindowState.BUFFER)) {
      state.setBuffer(buffers.read(valueOf(entry)));
    } else if (!name.equals(METADATA)) {
      int trigger = namespaces.parse(entry.namespace()).trigger();
      state.setValue(
          name.equals(OLD_PANE_INFO) ? WindowState.PANE_INFO : name,
          trigger == Namespaces.NO_TRIGGER ? WindowState.NO_TRIGGER : trigger,
          valueOf(entry));
    }
  }

  private @Nullable KeyedEntry advance() {
    next = entries.hasNext() ? entries.next() : null;
    return next;
  }

  private static byte[] valueOf(KeyedEntry entry) {
    return requireNonNull(entry.value(), "a value is null");
  }
}
