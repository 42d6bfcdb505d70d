package dev.strobe.flink.files;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.Namespaces;
import dev.strobe.flink.beam.SavedKeys;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.grouping.SavedBuffers;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.Target;
import dev.strobe.flink.waiting.BufferedOutput;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.Metadata;
import dev.strobe.operators.grouping.GroupingSpec;
import dev.strobe.operators.grouping.GroupingWriter;
import dev.strobe.operators.grouping.WindowState;
import dev.strobe.operators.pardo.InFlightOutput;
import dev.strobe.operators.stored.WaitingWriter;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ShardedKeyCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.io.FileBasedSink;
import org.apache.beam.sdk.io.FileBasedSink.FileResult;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.ShardedKey;
import org.apache.beam.sdk.values.WindowingStrategy.AccumulationMode;

/**
 * Moves a streaming write that has no shard count. Flink's runner gives it two shards for each
 * subtask, while here it writes batches. So the records of open windows enter it again, temporary
 * files go to its last step, and its panes count on from Flink's, since they are in files' names.
 */
final class UnshardedWrite<T, D> {
  private static final String BATCHED = "/WriteAutoShardedBundlesToTempFiles";
  private static final String MEND =
      "Give it withNumShards(N), where N is twice the Flink job's parallelism, as Flink did.";

  private final FileWrite<T, D> write;
  private final ImportPlan plan;
  private final Step recordStep;
  private final Step grouping;
  private final Step listStep;
  private final ElementType<KV<Integer, T>> records;
  private final ElementType<List<FileResult<D>>> lists;

  @SuppressWarnings("unchecked") // These are the types of Beam's expansion.
  private UnshardedWrite(FileWrite<T, D> write, Step keying) {
    this.write = write;
    this.plan = write.plan();
    this.recordStep = InFlightSteps.after(keying, 0);
    this.grouping = write.step(BATCHED + "/GroupByKey").orElseThrow();
    this.listStep =
        InFlightSteps.after(write.step(BATCHED + "/ExtractValuesToList").orElseThrow(), 0);
    this.records = ((InFlightOutput.Factory<KV<Integer, T>>) recordStep.factory()).type();
    this.lists = ((InFlightOutput.Factory<List<FileResult<D>>>) listStep.factory()).type();
  }

  static <D> void map(FileWrite<?, D> write, TemporaryFiles<D> temporary) {
    Optional<Step> keying = write.step(BATCHED + "/KeyedByDestinationHash");
    Optional<SavedOperator> shards = write.operator(FileWrite.SHARDS);
    if (keying.isPresent() && shards.isPresent()) {
      UnshardedWrite<?, D> unsharded = new UnshardedWrite<>(write, keying.get());
      unsharded.moveRecords(shards.get());
      unsharded.movePanes(shards.get());
      unsharded.moveFiles(temporary);
    }
  }

  private void moveRecords(SavedOperator shards) {
    plan.ignore(
        shards, shards.keyedStates().stream().map(StateInfo::name).collect(Collectors.toSet()));
    Coder<T> coder = ((KvCoder<Integer, T>) records.coder()).getValueCoder();
    SavedBuffers buffers = SavedBuffers.ofValues(plan, shards, recordStep, coder);
    plan.add(
        new Move.Keyed(
            shards,
            Set.of(WindowState.BUFFER),
            recordStep,
            target -> new RecordConverter(buffers, coder, target)));
  }

  /** Keys each record by its destination's hash, with which the key of its shard starts. */
  private final class RecordConverter implements KeyedConverter {
    private final SavedBuffers buffers;
    private final Codec<T> codec;
    private final WaitingWriter<KV<Integer, T>> writer;
    private final Namespaces namespaces = new Namespaces(records.windowing().getWindowFn());
    private final SavedKeys<ShardedKey<Integer>> keys =
        new SavedKeys<>(ShardedKeyCoder.of(VarIntCoder.of()));

    RecordConverter(SavedBuffers buffers, Coder<T> coder, Target target) {
      this.buffers = buffers;
      this.codec = Codec.of(coder);
      this.writer =
          new WaitingWriter<>(target.store(), target.memory(), target.ids(), records, false);
    }

    @Override
    public void convert(byte[] key, Iterator<KeyedEntry> entries) {
      int hash = keys.check(key).getKey();
      entries.forEachRemaining(
          entry -> {
            BoundedWindow window = namespaces.window(entry.namespace());
            buffers
                .read(Objects.requireNonNull(entry.value()))
                .forEach(
                    record ->
                        writer.addInTurn(0, atEndOf(window, KV.of(hash, codec.fromBytes(record)))));
          });
    }

    @Override
    public void finish() {
      writer.finish();
    }
  }

  private void movePanes(SavedOperator shards) {
    Map<BoundedWindow, PaneInfo> panes = lastPanesOf(shards);
    if (panes.isEmpty()) {
      return;
    }
    GroupingSpec<?, ?> spec = GroupingWriter.specOf(grouping.factory()).orElseThrow();
    if (records.windowing().getMode() == AccumulationMode.ACCUMULATING_FIRED_PANES) {
      plan.refuse(
          grouping,
          "its windows accumulate, so the savepoint has records that are in files already. "
              + MEND);
    } else if (!(spec.keyCoder() instanceof VoidCoder)) {
      plan.refuse(
          grouping,
          "it has written files of windows that are still open, and the savepoint does not say for which destinations, so they could be overwritten. "
              + MEND);
    } else {
      List<WindowState> windows = new ArrayList<>();
      panes.forEach((window, pane) -> windows.add(stateAfter(window, pane)));
      plan.add(
          new Move.Stored(
              shards,
              Set.of(WindowState.PANE_INFO),
              grouping,
              target ->
                  new GroupingWriter(
                          grouping.factory(),
                          spec.windowing().getMode(),
                          target.store(),
                          target.ids(),
                          plan.options())
                      .write(new byte[0], null, windows.iterator())));
    }
  }

  /** For each window, the latest pane that any shard has written. */
  private Map<BoundedWindow, PaneInfo> lastPanesOf(SavedOperator shards) {
    Namespaces namespaces = new Namespaces(records.windowing().getWindowFn());
    SavedValues<PaneInfo> values =
        SavedValues.unchanged(write.name(), PaneInfo.PaneInfoCoder.INSTANCE);
    Map<BoundedWindow, PaneInfo> panes = new HashMap<>();
    for (SavedKeyGroup group : shards.keyGroups()) {
      group.read(
          state -> state.name().equals(WindowState.PANE_INFO) || state.name().equals("pane"),
          entry ->
              panes.merge(
                  namespaces.window(entry.namespace()),
                  values.decode(Objects.requireNonNull(entry.value())),
                  BinaryOperator.maxBy(Comparator.comparingLong(PaneInfo::getIndex))));
    }
    return panes;
  }

  private WindowState stateAfter(BoundedWindow window, PaneInfo pane) {
    long end = window.maxTimestamp().getMillis();
    WindowState state = new WindowState(window);
    state.setValue(
        WindowState.PANE_INFO,
        WindowState.NO_TRIGGER,
        Codec.of(PaneInfo.PaneInfoCoder.INSTANCE).toBytes(pane));
    if (pane.getTiming() == PaneInfo.Timing.EARLY) {
      state.addTimer(TimeDomain.EVENT_TIME, end);
    }
    state.addTimer(TimeDomain.EVENT_TIME, records.expiryOf(end));
    return state;
  }

  /**
   * The files of one pane may be in two operators. Each list is numbered anew, so they are joined.
   */
  private void moveFiles(TemporaryFiles<D> temporary) {
    Map<List<?>, List<FileResult<D>>> panes = new LinkedHashMap<>();
    for (FileResult<D> file : temporary.files()) {
      panes
          .computeIfAbsent(
              Arrays.asList(file.getWindow(), file.getPaneInfo().getIndex(), file.getDestination()),
              unused -> new ArrayList<>())
          .add(file);
    }
    temporary.holders().forEach(from -> plan.ignore(from, Set.of(BufferedOutput.STATE)));
    if (panes.isEmpty()) {
      return;
    }
    panes.values().forEach(pane -> pane.sort(Comparator.comparingInt(FileResult::getShard)));
    if (!panes.values().stream().allMatch(this::keepsOffOtherShards)) {
      plan.refuse(
          grouping,
          "some files of a pane have their final names, and its other files could get the same ones. "
              + MEND);
    }
    plan.add(
        new Move.Stored(
            temporary.holders().get(0),
            Set.of(BufferedOutput.STATE),
            listStep,
            target -> writeLists(panes.values(), target)));
  }

  /** True if the files keep their numbers, or if the shard count in their names sets them apart. */
  private boolean keepsOffOtherShards(List<FileResult<D>> pane) {
    FileResult<D> last = pane.get(pane.size() - 1);
    if (last.getShard() == pane.size() - 1) {
      return true;
    }
    try {
      return !nameOf(last.withShard(0), pane.size())
          .equals(nameOf(last.withShard(0), pane.size() + 1));
    } catch (RuntimeException needsSideInputs) {
      return false;
    }
  }

  private String nameOf(FileResult<D> file, int shards) {
    return file.getDestinationFile(
            true,
            write.sink().getDynamicDestinations(),
            shards,
            FileBasedSink.CompressionType.UNCOMPRESSED)
        .toString();
  }

  private void writeLists(Collection<List<FileResult<D>>> panes, Target target) {
    var writer = new WaitingWriter<>(target.store(), target.memory(), target.ids(), lists, false);
    for (List<FileResult<D>> pane : panes) {
      List<FileResult<D>> unnumbered = pane.stream().map(file -> file.withShard(-1)).toList();
      writer.addInTurn(0, atEndOf(Objects.requireNonNull(pane.get(0).getWindow()), unnumbered));
    }
    writer.finish();
  }

  private static <E> Element<E> atEndOf(BoundedWindow window, E value) {
    return new Element<>(value, window.maxTimestamp(), List.of(window), Metadata.NONE);
  }
}
