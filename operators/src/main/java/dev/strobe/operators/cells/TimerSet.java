package dev.strobe.operators.cells;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.state.Undo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.beam.sdk.state.TimeDomain;
import org.jspecify.annotations.Nullable;

/**
 * The timers of one state row. A small set is searched linearly. A large set, such as that of a
 * timer family, is indexed.
 *
 * <pre>
 * varint timers, and for each, in the order in which they were set:
 *   byte domain (0 event, 1 processing, 2 synchronized), string family, string id, long time,
 *   long output time
 * </pre>
 */
public final class TimerSet {
  private static final int FEW = 8;
  private static final List<TimeDomain> DOMAINS =
      List.of(
          TimeDomain.EVENT_TIME,
          TimeDomain.PROCESSING_TIME,
          TimeDomain.SYNCHRONIZED_PROCESSING_TIME);
  private static final Comparator<RowTimer> BY_TIME =
      Comparator.comparingLong(RowTimer::time).thenComparingLong(RowTimer::order);

  private final List<RowTimer> few = new ArrayList<>(2);
  private @Nullable Index many;
  private long nextOrder;

  /** Since the last mark: each changed name's timer at that time, if it had one. */
  private @Nullable Map<RowTimer.Name, Optional<RowTimer>> replaced;

  private static final class Index {
    final Map<RowTimer.Name, RowTimer> byName = new LinkedHashMap<>();
    final Map<TimeDomain, TreeSet<RowTimer>> byTime = new EnumMap<>(TimeDomain.class);
    final TreeSet<RowTimer> byHold =
        new TreeSet<>(Comparator.comparingLong(RowTimer::hold).thenComparingLong(RowTimer::order));

    NavigableSet<RowTimer> in(TimeDomain domain) {
      return byTime.computeIfAbsent(domain, unused -> new TreeSet<>(BY_TIME));
    }

    void add(RowTimer timer) {
      byName.put(timer.name(), timer);
      in(timer.name().domain()).add(timer);
      byHold.add(timer);
    }
  }

  void set(RowTimer.Name name, long time, long outputTime) {
    remove(name);
    add(new RowTimer(name, time, outputTime, nextOrder++));
  }

  private void add(RowTimer timer) {
    if (many == null && few.size() == FEW) {
      many = new Index();
      few.forEach(many::add);
      few.clear();
    }
    if (many == null) {
      few.add(timer);
    } else {
      many.add(timer);
    }
  }

  /** Returns whether there was such a timer. */
  boolean remove(RowTimer.Name name) {
    if (replaced != null) {
      replaced.putIfAbsent(name, Optional.ofNullable(get(name)));
    }
    if (many != null) {
      RowTimer timer = many.byName.remove(name);
      return timer != null && many.in(name.domain()).remove(timer) && many.byHold.remove(timer);
    }
    for (int i = 0; i < few.size(); i++) {
      if (few.get(i).name().equals(name)) {
        few.remove(i);
        return true;
      }
    }
    return false;
  }

  @Nullable RowTimer get(RowTimer.Name name) {
    if (many != null) {
      return many.byName.get(name);
    }
    for (RowTimer timer : few) {
      if (timer.name().equals(name)) {
        return timer;
      }
    }
    return null;
  }

  @Nullable RowTimer first(TimeDomain domain) {
    if (many != null) {
      return many.in(domain).isEmpty() ? null : many.in(domain).first();
    }
    RowTimer first = null;
    for (int i = 0; i < few.size(); i++) {
      RowTimer timer = few.get(i);
      if (timer.name().domain() == domain && (first == null || timer.time() < first.time())) {
        first = timer;
      }
    }
    return first;
  }

  long hold() {
    if (many != null) {
      return many.byHold.isEmpty() ? NEVER : many.byHold.first().hold();
    }
    long hold = NEVER;
    for (int i = 0; i < few.size(); i++) {
      hold = Math.min(hold, few.get(i).hold());
    }
    return hold;
  }

  /** In the order in which they were set. */
  Collection<RowTimer> all() {
    return many == null ? few : many.byName.values();
  }

  Undo mark() {
    Map<RowTimer.Name, Optional<RowTimer>> before = new HashMap<>(4);
    replaced = before;
    return new Undo() {
      @Override
      public void undo() {
        forget();
        List<RowTimer> restored = new ArrayList<>(all());
        restored.removeIf(timer -> before.containsKey(timer.name()));
        before.values().forEach(old -> old.ifPresent(restored::add));
        restored.sort(Comparator.comparingLong(RowTimer::order));
        few.clear();
        many = null;
        restored.forEach(TimerSet.this::add);
      }

      @Override
      public void forget() {
        replaced = null;
      }
    };
  }

  long heapBytes() {
    return 72 + all().size() * (many == null ? 80L : 240L);
  }

  void write(ByteSink out) {
    out.writeVarLong(all().size());
    for (RowTimer timer : all()) {
      out.write(DOMAINS.indexOf(timer.name().domain()));
      out.writeString(timer.name().family());
      out.writeString(timer.name().id());
      out.writeLong(timer.time());
      out.writeLong(timer.outputTime());
    }
  }

  static @Nullable TimerSet read(ByteSource in) {
    int count = in.readVarInt();
    if (count == 0) {
      return null;
    }
    TimerSet timers = new TimerSet();
    for (int i = 0; i < count; i++) {
      RowTimer.Name name =
          new RowTimer.Name(DOMAINS.get(in.readByte()), in.readString(), in.readString());
      timers.set(name, in.readLong(), in.readLong());
    }
    return timers;
  }
}
