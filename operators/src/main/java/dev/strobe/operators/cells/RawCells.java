package dev.strobe.operators.cells;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.SortedEntries;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKeys;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.beam.sdk.state.TimeDomain;
import org.jspecify.annotations.Nullable;

/** Reads and edits a state row's cells as encoded {@link StateItem}s, without the job's coders. */
public final class RawCells {
  private RawCells() {}

  /** Parses a stored row for reading only. */
  public static CellRow parse(byte[] stored, Overflow overflow) {
    CellRow row = new CellRow(new StateRow.Id(SortedEntriesState.START, 0, null), overflow);
    row.read(new ByteSource(stored));
    return row;
  }

  public static void forEach(
      CellRow row, String id, StateField.Form form, Consumer<StateItem> action) {
    forEach(row.find(id, scopeOf(form)), form, action);
  }

  public static boolean has(CellRow row, String id, StateField.Form form) {
    Cell cell = row.find(id, scopeOf(form));
    return cell != null && !cell.isEmpty();
  }

  /** Replaces a value, or adds to a collection. */
  public static void add(CellRow row, String id, StateField.Form form, StateItem item) {
    switch (form) {
      case VALUE -> {
        clear(row, id, form);
        row.add(new Cell.Value(id, scopeOf(form), item.value()));
      }
      case BAG -> row.bag(id, scopeOf(form)).add(item.value(), 0, item.value().length);
      default -> put(row.entries(id, scopeOf(form)), form, item);
    }
  }

  public static void clear(CellRow row, String id, StateField.Form form) {
    Cell cell = row.find(id, scopeOf(form));
    if (cell != null) {
      row.detach(cell);
      cell.clear();
    }
  }

  /** Converts each item into a new cell, because converted keys may sort in a different order. */
  public static void convert(
      CellRow row, String id, StateField.Form form, UnaryOperator<StateItem> conversion) {
    Cell old = row.find(id, scopeOf(form));
    if (old != null) {
      row.detach(old);
      forEach(old, form, item -> add(row, id, form, conversion.apply(item)));
      old.clear();
    }
  }

  public static void removeIf(
      CellRow row, String id, StateField.Form form, Predicate<StateItem> unwanted) {
    Cell old = row.find(id, scopeOf(form));
    if (old != null) {
      row.detach(old);
      forEach(
          old,
          form,
          item -> {
            if (!unwanted.test(item)) {
              add(row, id, form, item);
            }
          });
      old.clear();
    }
  }

  public static List<RowTimer> timersOf(CellRow row) {
    return Stream.of(TimeDomain.values()).flatMap(domain -> row.timersIn(domain).stream()).toList();
  }

  private static void forEach(
      @Nullable Cell cell, StateField.Form form, Consumer<StateItem> action) {
    if (cell instanceof Cell.Value value) {
      Optional.ofNullable(value.encoded()).map(StateItem::of).ifPresent(action);
    } else if (cell instanceof Cell.Values values) {
      values.bag.values(Codec.undecoded()).forEach(value -> action.accept(StateItem.of(value)));
    } else if (cell instanceof Cell.Entries sorted) {
      sorted
          .entries
          .snapshot(SortedEntriesState.START, null)
          .forEach(entry -> action.accept(itemOf(form, entry.getKey(), entry.getValue())));
    }
  }

  /** The layouts are those of {@link CellSetState} and its siblings. */
  private static StateItem itemOf(StateField.Form form, byte[] key, byte[] value) {
    return switch (form) {
      case SET -> StateItem.of(key);
      case MAP -> new StateItem(key, value);
      case MULTIMAP -> new StateItem(new ByteSource(key).readSized(), value);
      default -> new StateItem(Arrays.copyOf(key, Long.BYTES), value);
    };
  }

  private static void put(SortedEntries entries, StateField.Form form, StateItem item) {
    switch (form) {
      case SET -> entries.put(item.value(), SortedEntriesState.START);
      case MAP -> entries.put(item.head(), item.value());
      case MULTIMAP -> {
        ByteSink key = new ByteSink();
        key.writeSized(item.head());
        key.writeLong(entries.nextSequence());
        entries.put(key.toByteArray(), item.value());
      }
      default -> entries.put(TimeKeys.next(entries, TimeKeys.timeOf(item.head())), item.value());
    }
  }

  private static int scopeOf(StateField.Form form) {
    return form == StateField.Form.ELEMENTS ? Cell.PRIVATE_SCOPE : Cell.WINDOW_SCOPE;
  }
}
