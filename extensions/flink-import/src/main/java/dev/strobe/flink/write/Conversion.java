package dev.strobe.flink.write;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.Target;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.scratch.ScratchFolder;
import dev.strobe.state.sort.EntryCursor;
import dev.strobe.state.sort.ExternalSorter;
import dev.strobe.state.sort.SortResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the moves' converters on all threads. A thread reads one of Flink's key groups, sorts it by
 * key and converts it. A key group that spills is converted by all threads, a partition each.
 */
final class Conversion {
  /** Gives one thread a place for each step's entries. */
  interface Output extends Function<Step, CountingStore.Sink> {}

  private record Counts(LongAdder keys, LongAdder bytes) {}

  /** A converter that a thread keeps for as long as its work comes from the same move. */
  private record Open(
      Move.Keyed move, KeyedConverter converter, Target target, CountingStore store) {}

  /** What one move takes of one key group. */
  private record Batch(Move.Keyed move, EntryOrder order, ExternalSorter sorter) {
    boolean takes(StateInfo state) {
      return move.states().contains(state.name());
    }
  }

  private final List<Move> moves;
  private final Workers workers;
  private final int bufferBytes;
  private final int partitions;
  private final ScratchFolder scratch;
  private final ImportProgress progress;
  private final MemoryPool memory;
  private final IdentityHashMap<Move, Counts> counts = new IdentityHashMap<>();
  private final Set<ExternalSorter> sorters = ConcurrentHashMap.newKeySet();
  private final WorkQueue<Consumer<Worker>> queue;

  Conversion(
      List<Move> moves,
      Workers workers,
      int bufferBytes,
      ScratchFolder scratch,
      ImportProgress progress) {
    this.moves = moves;
    this.workers = workers;
    this.bufferBytes = bufferBytes;
    this.partitions = 2 * workers.threads();
    this.scratch = scratch;
    this.progress = progress;
    this.memory = new MemoryPool((long) workers.threads() * bufferBytes / 2);
    moves.forEach(move -> counts.put(move, new Counts(new LongAdder(), new LongAdder())));
    this.queue = new WorkQueue<>(workOf(moves));
  }

  /** How much of the savepoint the moves read as keyed state. */
  static long keyedBytes(List<Move> moves) {
    return moves.stream()
        .filter(Move.Keyed.class::isInstance)
        .map(Move::from)
        .distinct()
        .flatMap(operator -> operator.keyGroups().stream())
        .mapToLong(SavedKeyGroup::bytes)
        .sum();
  }

  List<MoveSize> run(Supplier<Output> outputs) throws IOException {
    try {
      workers.runAll(
          IntStream.range(0, workers.threads())
              .<Runnable>mapToObj(number -> () -> new Worker(number, outputs.get()).run())
              .toList());
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof ConversionException failure) {
        throw failure;
      }
      throw e;
    } finally {
      sorters.forEach(ExternalSorter::close);
    }
    return moves.stream().map(this::sizeOf).toList();
  }

  private static List<Consumer<Worker>> workOf(List<Move> moves) {
    List<Consumer<Worker>> work = new ArrayList<>();
    // One thread writes all of a step's operator state, so that its ids keep the order of the
    // moves.
    moves.stream()
        .filter(Move.Stored.class::isInstance)
        .map(Move.Stored.class::cast)
        .collect(groupingBy(move -> move.to().name(), LinkedHashMap::new, toList()))
        .forEach((step, stored) -> work.add(worker -> stored.forEach(worker::write)));
    moves.stream()
        .filter(Move.Keyed.class::isInstance)
        .map(Move.Keyed.class::cast)
        .collect(groupingBy(Move::from, LinkedHashMap::new, toList()))
        .forEach(
            (from, keyed) ->
                from.keyGroups().forEach(group -> work.add(worker -> worker.read(keyed, group))));
    return work;
  }

  private MoveSize sizeOf(Move move) {
    return move instanceof Move.Splits source
        ? new MoveSize(move, 0, source.splits().stream().mapToLong(split -> split.length).sum())
        : new MoveSize(move, countsOf(move).keys().sum(), countsOf(move).bytes().sum());
  }

  private Counts countsOf(Move move) {
    return Objects.requireNonNull(counts.get(move));
  }

  private ExternalSorter newSorter(int bytes) {
    ExternalSorter sorter = new ExternalSorter(scratch, bytes);
    sorters.add(sorter);
    return sorter;
  }

  private static UncheckedIOException failure(Move move, Collection<String> states, Exception e) {
    return new UncheckedIOException(new ConversionException(move, states, e));
  }

  /** What one thread keeps from one item of work to the next. */
  private final class Worker {
    private final Output output;
    private final UniqueIds ids;
    private ExternalSorter sorter = newSorter(bufferBytes);
    private @Nullable Open open;

    Worker(int number, Output output) {
      this.output = output;
      this.ids = new UniqueIds(FirstCommit.EPOCH, number, workers.threads());
    }

    void run() {
      for (Consumer<Worker> item = queue.take(); item != null; item = queue.take()) {
        item.accept(this);
        queue.done();
      }
      finishConverter();
    }

    void write(Move.Stored move) {
      CountingStore store = new CountingStore(output.apply(move.to()));
      Target target = new Target(store, ids, memory.openAccount());
      try {
        move.writer().writeTo(target);
      } catch (IOException | RuntimeException e) {
        throw failure(move, move.states(), e);
      }
      target.memory().releaseAll();
      countsOf(move).bytes().add(store.bytes());
    }

    /** Reads a key group once for all moves of its operator. The first has its state as a rule. */
    void read(List<Move.Keyed> keyed, SavedKeyGroup group) {
      // Reading counts as half of a key group's work, and converting as the other half.
      long share = group.bytes() / (2L * partitions);
      Meter meter = new Meter(group.bytes() - share * partitions);
      List<Batch> batches = new ArrayList<>();
      for (Move.Keyed move : keyed) {
        ExternalSorter own = batches.isEmpty() ? sorter : newSorter(bufferBytes / keyed.size());
        batches.add(new Batch(move, new EntryOrder(move.states(), partitions), own));
      }
      group.read(
          state -> batches.stream().anyMatch(batch -> batch.takes(state)),
          entry -> {
            for (Batch batch : batches) {
              if (batch.takes(entry.state())) {
                meter.accept(batch.order().add(entry, batch.sorter()));
              }
            }
          });
      meter.complete();
      if (convertOrShare(batches.get(0), share)) {
        sorter.clear();
      } else {
        sorter = newSorter(bufferBytes);
      }
      for (Batch batch : batches.subList(1, batches.size())) {
        if (convertOrShare(batch, 0) && sorters.remove(batch.sorter())) {
          batch.sorter().close();
        }
      }
    }

    /** Returns false if the batch has spilled, and its sorter now belongs to all threads. */
    private boolean convertOrShare(Batch batch, long share) {
      Move.Keyed move = batch.move();
      EntryOrder order = batch.order();
      if (!batch.sorter().hasSpilled()) {
        SortResult sorted = batch.sorter().finish();
        for (int i = 0; i < partitions; i++) {
          convert(move, order, sorted.read(i), share);
        }
        return true;
      }
      ExternalSorter shared = batch.sorter();
      shared.releaseMemory();
      SortResult sorted = shared.finish();
      AtomicInteger left = new AtomicInteger(partitions);
      for (int i = 0; i < partitions; i++) {
        int partition = i;
        queue.addFirst(
            worker -> {
              worker.convert(move, order, sorted.read(partition), share);
              if (left.decrementAndGet() == 0 && sorters.remove(shared)) {
                shared.close();
              }
            });
      }
      return false;
    }

    private void convert(Move.Keyed move, EntryOrder order, EntryCursor sorted, long share) {

      Meter meter = new Meter(share);
      EntryOrder.Keys keys = order.new Keys(sorted, meter);
      long count = 0;
      for (byte[] key = keys.nextKey(); key != null; key = keys.nextKey(), count++) {
        KeyedConverter converter = converterOf(move);
        try {
          converter.convert(key, keys);
        } catch (IOException | RuntimeException e) {
          StateInfo state = keys.lastState();
          throw failure(move, state == null ? move.states() : List.of(state.name()), e);
        }
      }
      meter.complete();
      countsOf(move).keys().add(count);
    }

    @SuppressWarnings("ReferenceEquality") // Comparing two moves would compare their plans.
    private KeyedConverter converterOf(Move.Keyed move) {
      if (open == null || open.move() != move) {
        finishConverter();
        CountingStore store = new CountingStore(output.apply(move.to()));
        Target target = new Target(store, ids, memory.openAccount());
        try {
          open = new Open(move, move.converters().apply(target), target, store);
        } catch (RuntimeException e) {
          throw failure(move, move.states(), e);
        }
      }
      return open.converter();
    }

    private void finishConverter() {
      if (open != null) {
        try {
          open.converter().finish();
        } catch (IOException | RuntimeException e) {
          throw failure(open.move(), open.move().states(), e);
        }
        open.target().memory().releaseAll();
        countsOf(open.move()).bytes().add(open.store().bytes());
        open = null;
      }
    }
  }

  /** Reports half the size of each entry as progress, up to a share, and notices an interrupt. */
  private final class Meter implements IntConsumer {
    private static final int STEP_BYTES = 256 << 10;

    private long left;
    private long unreported;

    Meter(long share) {
      left = share;
    }

    @Override
    public void accept(int entryBytes) {
      unreported += entryBytes;
      if (unreported >= STEP_BYTES) {
        report(Math.min(left, unreported / 2));
      }
    }

    void complete() {
      report(left);
    }

    private void report(long bytes) {
      Workers.stopIfInterrupted();
      progress.addConverted(bytes);
      left -= bytes;
      unreported = 0;
    }
  }
}
