package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RawCells;
import dev.strobe.operators.cells.WindowStates;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.KeyedRecordWriter;
import dev.strobe.operators.harness.FakeContext;
import dev.strobe.operators.harness.OperatorHarness;
import dev.strobe.operators.pardo.WindowAssigner;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.operators.state.RowIds;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowingStrategy.AccumulationMode;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Plays a scenario to a window assigner, a record writer and a grouping, wired as in a plan. */
final class GroupingRun {
  enum Grouping {
    REFERENCE,
    PANES,
    SLICES,
    BATCH
  }

  enum Lifting {
    NONE,
    /** A {@link PreCombiner} that is emptied after each batch, so that bundles stay as they are. */
    WITHIN_BATCHES,
    /** A {@link PreCombiner} that keeps its partial results for as long as it likes. */
    ACROSS_BATCHES
  }

  private static final PipelineOptions OPTIONS = PipelineOptionsFactory.create();
  private static final long LINGER_STEP_MILLIS = 10;

  private final Scenario scenario;
  private final Lifting lifting;
  private final OperatorFactory factory;
  private final OperatorHarness assigner;
  private final @Nullable OperatorHarness combiner;
  private final OperatorHarness grouping;
  private final ByteArrayOutputStream exchange = new ByteArrayOutputStream();
  private final List<Element<KV<String, ?>>> emitted = new ArrayList<>();
  private long watermark = START_OF_TIME;
  private boolean starved;

  GroupingRun(Scenario scenario, Grouping kind, Lifting lifting) throws Exception {
    this.scenario = scenario;
    this.lifting = lifting;
    Reducer<?, ?> reducer =
        scenario.aggregation().reducer(lifting != Lifting.NONE, kind == Grouping.REFERENCE);
    GroupingSpec<String, ?> spec =
        new GroupingSpec<>("group", StringUtf8Coder.of(), scenario.windowing(), reducer);
    SimpleTrigger trigger = SimpleTrigger.of(scenario.windowing());
    factory =
        switch (kind) {
          case REFERENCE -> new ReferenceGrouping.Factory<>(spec);
          case PANES -> new PaneOperator.Factory<>(spec, trigger);
          case SLICES -> new SlidingOperator.Factory<>(spec);
          case BATCH -> new BatchGrouping.Factory<>(spec, trigger);
        };
    grouping =
        new OperatorHarness(
            factory, new FakeContext().<Element<KV<String, ?>>>emittingTo(emitted::add));
    OperatorHarness writer =
        new OperatorHarness(
            new KeyedRecordWriter.Factory<>(spec.keyCoder(), spec.records()),
            new FakeContext().sendingTo(exchange::writeBytes));
    combiner =
        lifting == Lifting.NONE
            ? null
            : new OperatorHarness(
                new PreCombiner.Factory<>(
                    spec, (Reducer.Fold<?, ?, ?>) reducer, trigger == null || trigger.firesEarly()),
                new FakeContext().emittingTo(writer::accept));
    OperatorHarness first = combiner == null ? writer : combiner;
    assigner =
        new OperatorHarness(
            new WindowAssigner.Factory(scenario.windowing().getWindowFn()),
            new FakeContext().emittingTo(first::accept));
  }

  static Transcript play(Scenario scenario, Grouping kind, Lifting lifting) throws Exception {
    return new GroupingRun(scenario, kind, lifting).play();
  }

  Transcript play() {
    List<List<Element<KV<String, ?>>>> outputs = new ArrayList<>();
    List<Long> watermarks = new ArrayList<>();
    for (Scenario.Step step : scenario.steps()) {
      try {
        perform(step);
      } catch (Exception e) {
        throw new AssertionError(scenario.describe(outputs.size()) + e, e);
      }
      outputs.add(List.copyOf(emitted));
      emitted.clear();
      watermarks.add(grouping.outputWatermark());
    }
    // Outputs are read only now, so that any change to one after it was emitted shows.
    List<Transcript.Moment> moments = new ArrayList<>();
    for (int i = 0; i < outputs.size(); i++) {
      moments.add(new Transcript.Moment(firingsOf(outputs.get(i)), watermarks.get(i)));
    }
    return new Transcript(moments, grouping.context().counter("droppedDueToLateness"));
  }

  /** Goes on from where a run of the reference has stopped, with state of the given mode. */
  void takeOver(GroupingRun reference, AccumulationMode mode) throws Exception {
    reference.grouping.commit();
    advanceClock(reference.context().time().millis() - context().time().millis());
    grouping.workUpTo(reference.grouping.outputWatermark());

    ByteStore saved = reference.context().store();
    RowIds ids = GroupingWriter.specOf(reference.factory).orElseThrow().rowIds();
    Map<byte[], List<WindowState>> windows = new TreeMap<>(Arrays::compare);
    Map<byte[], byte[]> mergingWindows = new TreeMap<>(Arrays::compare);
    for (RangeScan scan = KeySpace.ROWS.scan(saved); scan.hasNext(); ) {
      ByteStore.Entry entry = scan.next();
      StateRow.Id id = ids.read(new ByteSource(entry.key(), 1, entry.key().length));
      CellRow row = RawCells.parse(entry.value(), new Overflow(saved, new UniqueIds(0)));
      List<WindowState> ofKey = windows.computeIfAbsent(id.key(), unused -> new ArrayList<>());
      if (id.window() == null) {
        mergingWindows.put(id.key(), WindowStates.mergingWindowsOf(row));
      } else {
        ofKey.add(WindowStates.of(row, id.window()));
      }
    }
    GroupingWriter writer =
        new GroupingWriter(factory, mode, context().store(), new UniqueIds(0), OPTIONS);
    windows.forEach((key, states) -> writer.write(key, mergingWindows.get(key), states.iterator()));

    context().commit();
    grouping.restart();
    watermark = reference.watermark;
    work();
  }

  FakeContext context() {
    return grouping.context();
  }

  private void perform(Scenario.Step step) throws Exception {
    if (step instanceof Scenario.Deliver deliver) {
      deliver(deliver);
    } else if (step instanceof Scenario.AdvanceClock advance) {
      advanceClock(advance.millis());
    } else if (step instanceof Scenario.ExhaustMemory exhaust) {
      starved = exhaust.starved();
    } else {
      commit(step instanceof Scenario.CommitAndRestart);
    }
    work();
    // Just before the end of time, a grouping waits for processing-time timers that are near.
    for (int i = 0; i < 100 && grouping.hasBacklog(); i++) {
      advanceClock(LINGER_STEP_MILLIS);
      work();
    }
  }

  private void deliver(Scenario.Deliver deliver) throws Exception {
    for (Scenario.Input input : deliver.inputs()) {
      if (combiner != null) {
        combiner.context().starve(starved);
      }
      assigner.accept(
          Element.inGlobalWindow(
              KV.of(input.key(), scenario.aggregation().inputFor(input.value())),
              Instant.ofEpochMilli(input.timestamp())));
    }
    if (lifting == Lifting.WITHIN_BATCHES) {
      combiner.commit();
    }
    watermark = deliver.watermark();
  }

  private void advanceClock(long millis) {
    grouping.advanceClock(millis);
    if (combiner != null) {
      combiner.advanceClock(millis);
    }
  }

  private void commit(boolean restart) throws Exception {
    if (combiner != null) {
      combiner.commit();
      work();
    }
    grouping.commit();
    if (restart) {
      grouping.restart();
      if (combiner != null) {
        combiner.restart();
      }
    }
  }

  private void work() throws Exception {
    if (combiner != null) {
      combiner.workUpTo(watermark);
    }
    grouping.context().starve(starved);
    grouping.acceptBatch(exchange.toByteArray());
    exchange.reset();
    grouping.workUpTo(combiner == null ? watermark : combiner.outputWatermark());
  }

  private List<Transcript.Firing> firingsOf(List<Element<KV<String, ?>>> elements) {
    return elements.stream()
        .map(
            element ->
                new Transcript.Firing(
                    element.getValue().getKey(),
                    element.window(),
                    scenario.aggregation().numbersIn(element.getValue().getValue()),
                    element.getPaneInfo(),
                    element.getTimestamp().getMillis()))
        .sorted(
            Comparator.comparing(Transcript.Firing::key)
                .thenComparing(firing -> firing.window().maxTimestamp()))
        .toList();
  }
}
