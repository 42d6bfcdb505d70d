package dev.strobe.operators.cells;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.harness.FakeContext;
import dev.strobe.operators.layout.StateField.Form;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.TimeKeys;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.junit.jupiter.api.Test;

class RowSnapshotTest {
  private static final List<Form> FORMS =
      List.of(Form.VALUE, Form.BAG, Form.MAP, Form.ORDERED_LIST);

  private final FakeContext context = new FakeContext();
  private final Overflow overflow = new Overflow(context.store(), context.epochs());
  private final CellRow row =
      new CellRow(new StateRow.Id(new byte[1], 0, GlobalWindow.INSTANCE), overflow);

  @Test
  void anyChangesAreTakenBack() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<Object> before = contents();
      Deque<RowSnapshot> snapshots = new ArrayDeque<>();
      for (int calls = 1 + random.nextInt(3); calls > 0; calls--) {
        snapshots.push(row.snapshot());
        random.ints(10).forEach(unused -> change(random));
      }
      if (random.nextBoolean()) {
        snapshots.forEach(row::restore);
      } else {
        snapshots.forEach(RowSnapshot::forget);
        before = contents();
      }
      if (random.nextInt(4) == 0) {
        save();
      }
      assertThat(contents()).as("round " + round).isEqualTo(before);
    }
  }

  @Test
  void collectionsThatACallHasWrittenToTheStoreAreTakenBackAndLeaveNothing() {
    for (Form form : List.of(Form.BAG, Form.MAP)) {
      add(form, 0, new byte[2000]);
    }
    save();
    List<Object> before = contents();

    RowSnapshot snapshot = row.snapshot();
    byte[] large = new byte[1 << 20];
    for (int i = 0; i < 20; i++) {
      add(Form.MAP, i, large);
      add(i < 6 ? Form.BAG : Form.ORDERED_LIST, i, large);
      add(Form.ORDERED_LIST, i, large);
    }
    row.restore(snapshot);
    save();
    assertThat(contents()).isEqualTo(before);

    row.clear();
    save();
    assertThat(KeySpace.OVERFLOW.scan(context.store()).hasNext()).isFalse();
  }

  @Test
  void aValueThatIsChangedInPlaceIsTakenBackEachTime() {
    ValueType<Total> type = ValueType.of(SerializableCoder.of(Total.class));
    Cell.Value cell = row.add(new Cell.Value("total", Cell.WINDOW_SCOPE, null));
    Total keptByTheDoFn = new Total();
    cell.set(keptByTheDoFn, type);
    row.freezeValues();

    for (int tries = 0; tries < 3; tries++) {
      RowSnapshot first = row.snapshot();
      keptByTheDoFn.cents += 100;
      cell.get(type).cents++;
      row.freezeValues();
      RowSnapshot second = row.snapshot();
      cell.get(type).cents++;
      assertThat(cell.get(type).cents).isEqualTo(2);

      row.restore(second);
      assertThat(cell.get(type).cents).isEqualTo(1);
      row.restore(first);
    }
    assertThat(type.codec().fromBytes(cell.encoded()).cents).isZero();
  }

  private static final class Total implements Serializable {
    long cents;
  }

  private void change(Random random) {
    Form form = FORMS.get(random.nextInt(FORMS.size()));
    int key = random.nextInt(30);
    RowTimer.Name timer = new RowTimer.Name(TimeDomain.EVENT_TIME, "", "t" + key);
    byte[] value = new byte[random.nextInt(300)];
    random.nextBytes(value);
    switch (random.nextInt(30)) {
      case 0 -> RawCells.clear(row, form.name(), form);
      case 1, 2, 3 -> row.entries(Form.MAP.name(), Cell.WINDOW_SCOPE).remove(TimeKeys.startOf(key));
      case 4, 5, 6 -> row.removeTimer(timer);
      case 7, 8, 9, 10 -> row.setTimer(timer, random.nextInt(5), 0);
      default -> add(form, key, value);
    }
  }

  private void add(Form form, int key, byte[] value) {
    RawCells.add(row, form.name(), form, new StateItem(TimeKeys.startOf(key), value));
  }

  private void save() {
    row.write(new ByteSink());
    overflow.deleteDiscarded();
  }

  private List<Object> contents() {
    List<Object> all = new ArrayList<>(RawCells.timersOf(row));
    for (Form form : FORMS) {
      all.add(form);
      RawCells.forEach(row, form.name(), form, item -> all.add(ByteBuffer.wrap(item.joined(form))));
    }
    return all;
  }
}
