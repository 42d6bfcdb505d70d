package dev.strobe.flink.waiting;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedLists;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.Target;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.stored.WaitingWriter;
import java.util.Iterator;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/**
 * Moves list states, keyed or not, into a step at which elements wait.
 *
 * @param keyed whether the step keeps its elements by key
 */
record ElementLists<T>(Step to, ElementType<T> type, boolean keyed) {
  /** Reads exactly one item of a list, and adds it if it is an element. */
  interface ItemReader<T> {
    void read(ByteSource in, WaitingWriter<T> writer);
  }

  void move(
      ImportPlan plan,
      SavedOperator from,
      String name,
      Function<StateInfo, ItemReader<T>> readers) {
    OperatorStates.filled(from, name)
        .map(readers)
        .ifPresent(
            reader ->
                plan.add(
                    new Move.Stored(
                        from, Set.of(name), to, target -> write(from, name, reader, target))));
    from.keyedStates().stream()
        .filter(state -> state.name().equals(name))
        .findAny()
        .map(readers)
        .ifPresent(
            reader ->
                plan.add(
                    new Move.Keyed(from, Set.of(name), to, target -> converter(reader, target))));
  }

  private void write(SavedOperator from, String name, ItemReader<T> reader, Target target) {
    WaitingWriter<T> writer = writerTo(target);
    from.readItems(
        name,
        item -> {
          ByteSource in = new ByteSource(item.bytes());
          reader.read(in, writer);
          if (in.hasMore()) {
            throw new SavepointException(
                "An element that waits for \"%s\" is longer than its coder reads. Use the coder that the job had on Flink."
                    .formatted(to.path().label()),
                null);
          }
        });
    writer.finish();
  }

  private KeyedConverter converter(ItemReader<T> reader, Target target) {
    WaitingWriter<T> writer = writerTo(target);
    return new KeyedConverter() {
      @Override
      public void convert(byte[] key, Iterator<KeyedEntry> entries) {
        entries.forEachRemaining(
            entry ->
                SavedLists.forEach(
                    Objects.requireNonNull(entry.value()), in -> reader.read(in, writer)));
      }

      @Override
      public void finish() {
        writer.finish();
      }
    };
  }

  private WaitingWriter<T> writerTo(Target target) {
    return new WaitingWriter<>(target.store(), target.memory(), target.ids(), type, keyed);
  }
}
