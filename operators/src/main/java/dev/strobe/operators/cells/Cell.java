package dev.strobe.operators.cells;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.util.Objects.requireNonNull;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.SizeEstimator;
import dev.strobe.operators.state.Bag;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.SortedEntries;
import dev.strobe.operators.state.Undo;
import org.apache.beam.sdk.state.State;
import org.jspecify.annotations.Nullable;

/** One piece of Beam state in a {@link CellRow}. Storing or clearing a cell needs no coder. */
abstract sealed class Cell permits Cell.Value, Cell.Hold, Cell.Values, Cell.Entries {
  private static final int OWN_BYTES = 64;

  /** The scope of state that belongs to the window. A trigger's state has the trigger's index. */
  static final int WINDOW_SCOPE = -1;

  /** The scope of the operator's own state, which user code cannot see. */
  static final int PRIVATE_SCOPE = Integer.MAX_VALUE - 1;

  final String id;
  final int scope;

  /** The typed state object that Beam's code uses, or null until the cell is first bound. */
  @Nullable State bound;

  Cell(String id, int scope) {
    this.id = id;
    this.scope = scope;
  }

  abstract boolean isEmpty();

  abstract void clear();

  abstract Undo mark();

  long heapBytes() {
    return OWN_BYTES;
  }

  /** Writes a byte for the cell's kind, and its contents. */
  abstract void writeContents(ByteSink out);

  static Cell read(String id, int scope, ByteSource in, Overflow overflow, int keyGroup) {
    int kind = in.readByte();
    return switch (kind) {
      case Value.KIND -> new Value(id, scope, in.readSized());
      case Hold.KIND -> new Hold(id, scope, in.readLong());
      case Values.KIND -> new Values(id, scope, Bag.read(in, overflow, keyGroup));
      case Entries.KIND -> new Entries(id, scope, SortedEntries.read(in, overflow, keyGroup));
      default -> throw new IllegalStateException("Unknown kind of state " + kind + " in " + id);
    };
  }

  /** A single value or accumulator, which is decoded when it is first read. */
  static final class Value extends Cell {
    static final int KIND = 1;

    private byte @Nullable [] encoded;
    private @Nullable Object decoded;
    private @Nullable ValueType<?> type;
    private long valueBytes;

    /**
     * Whether the decoded value is a copy that user code must never get, so that it stays as it is.
     */
    private boolean isFrozen;

    Value(String id, int scope, byte @Nullable [] encoded) {
      super(id, scope);
      this.encoded = encoded;
      this.valueBytes = encoded == null ? 0 : encoded.length;
    }

    @SuppressWarnings("unchecked") // A cell is only ever used with the type that it was bound to.
    <T> @Nullable T get(ValueType<T> as) {
      if (encoded != null) {
        decoded = as.codec().fromBytes(encoded);
        type = as;
        valueBytes = SizeEstimator.heapOf(encoded.length);
        encoded = null;
      } else if (isFrozen) {
        T frozen = (T) requireNonNull(decoded);
        T copy = as.copier().copy(frozen);
        decoded = copy == null ? as.codec().fromBytes(as.codec().toBytes(frozen)) : copy;
        isFrozen = false;
      }
      return (T) decoded;
    }

    /** The encoded value, or null if the cell is empty. */
    byte @Nullable [] encoded() {
      return type == null ? encoded : encodeDecoded(type);
    }

    /** Replaces a decoded value that could change by a copy, or else by its encoding. */
    void freeze() {
      if (type != null && !isFrozen) {
        freeze(type);
      }
    }

    @SuppressWarnings("ReferenceEquality") // A value is its own copy if it cannot change.
    private <T> void freeze(ValueType<T> as) {
      T copy = as.copier().copy(get(as));
      if (copy == null) {
        byte[] bytes = encodeDecoded(as);
        clear();
        encoded = bytes;
        valueBytes = bytes.length;
      } else {
        isFrozen = copy != decoded;
        decoded = copy;
      }
    }

    @SuppressWarnings("NullAway") // An accumulator may be null, if its coder allows that.
    private <T> byte[] encodeDecoded(ValueType<T> as) {
      return as.codec().toBytes(get(as));
    }

    @Override
    Undo mark() {
      freeze();
      byte[] oldEncoded = encoded;
      Object oldDecoded = decoded;
      ValueType<?> oldType = type;
      long oldBytes = valueBytes;
      boolean wasFrozen = isFrozen;
      return () -> {
        encoded = oldEncoded;
        decoded = oldDecoded;
        type = oldType;
        valueBytes = oldBytes;
        isFrozen = wasFrozen;
      };
    }

    <T> void set(T value, ValueType<T> as) {
      encoded = null;
      decoded = value;
      isFrozen = false;
      type = as;
      valueBytes = as.sizes().estimate(value);
    }

    @Override
    boolean isEmpty() {
      return encoded == null && type == null;
    }

    @Override
    void clear() {
      encoded = null;
      decoded = null;
      isFrozen = false;
      type = null;
      valueBytes = 0;
    }

    @Override
    long heapBytes() {
      return super.heapBytes() + valueBytes;
    }

    @Override
    void writeContents(ByteSink out) {
      out.write(KIND);
      if (encoded != null) {
        out.writeSized(encoded);
      } else {
        int before = out.size();
        writeDecoded(requireNonNull(type), out);
        valueBytes = SizeEstimator.heapOf(out.size() - before);
      }
    }

    @SuppressWarnings("NullAway") // An accumulator may be null, if its coder allows that.
    private <T> void writeDecoded(ValueType<T> as, ByteSink out) {
      as.codec().writeSized(get(as), out);
    }
  }

  /** A watermark hold. */
  static final class Hold extends Cell {
    static final int KIND = 2;

    long timestamp;

    Hold(String id, int scope, long timestamp) {
      super(id, scope);
      this.timestamp = timestamp;
    }

    @Override
    boolean isEmpty() {
      return timestamp == NEVER;
    }

    @Override
    void clear() {
      timestamp = NEVER;
    }

    @Override
    Undo mark() {
      long old = timestamp;
      return () -> timestamp = old;
    }

    @Override
    void writeContents(ByteSink out) {
      out.write(KIND);
      out.writeLong(timestamp);
    }
  }

  /** A bag. */
  static final class Values extends Cell {
    static final int KIND = 3;

    final Bag bag;

    Values(String id, int scope, Bag bag) {
      super(id, scope);
      this.bag = bag;
    }

    @Override
    boolean isEmpty() {
      return bag.isEmpty();
    }

    @Override
    void clear() {
      bag.clear();
    }

    @Override
    Undo mark() {
      return bag.mark();
    }

    @Override
    long heapBytes() {
      return super.heapBytes() + bag.heapBytes();
    }

    @Override
    void writeContents(ByteSink out) {
      out.write(KIND);
      bag.write(out);
    }
  }

  /** A map, set, multimap or ordered list. */
  static final class Entries extends Cell {
    static final int KIND = 4;

    final SortedEntries entries;

    Entries(String id, int scope, SortedEntries entries) {
      super(id, scope);
      this.entries = entries;
    }

    @Override
    boolean isEmpty() {
      return entries.isKnownEmpty();
    }

    @Override
    void clear() {
      entries.clear();
    }

    @Override
    Undo mark() {
      return entries.mark();
    }

    @Override
    long heapBytes() {
      return super.heapBytes() + entries.heapBytes();
    }

    @Override
    void writeContents(ByteSink out) {
      out.write(KIND);
      entries.write(out);
    }
  }
}
