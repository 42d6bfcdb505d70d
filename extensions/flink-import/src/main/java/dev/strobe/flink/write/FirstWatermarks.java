package dev.strobe.flink.write;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.epoch.JobRecord.SavedStep;
import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.task.StepProgress;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.source.ImpliedWatermarks;
import dev.strobe.operators.source.UnboundedSpec;
import dev.strobe.operators.stored.StoredHolds;
import dev.strobe.state.KeyGroupRange;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.jspecify.annotations.Nullable;

/**
 * Works out the watermarks of the first commit from its sources, fired panes and holds. Flink saves
 * none, and without them a late element could reopen a window that has expired.
 */
final class FirstWatermarks {
  private static final KeyGroupRange ALL_KEYS = new KeyGroupRange(0, Plan.KEY_GROUPS);

  private final Plan plan;
  private final PipelineOptions options;
  private final ToLongFunction<String> leastWatermarks;
  private final Map<String, LongAccumulator> holds = new ConcurrentHashMap<>();

  /** The function gives a time that a step's input is known to have reached, once all has moved. */
  FirstWatermarks(Plan plan, PipelineOptions options, ToLongFunction<String> leastWatermarks) {
    this.leastWatermarks = leastWatermarks;
    this.plan = plan;
    this.options = options;
  }

  /** Notes the holds in what one thread writes to the step. */
  CountingStore.Sink watch(Step step, CountingStore.Sink sink) {
    StoredHolds stored = StoredHolds.of(step);
    LongAccumulator least =
        holds.computeIfAbsent(step.name(), unused -> new LongAccumulator(Math::min, NEVER));
    return (keyGroup, key, value) -> {
      long hold = stored.holdOf(key, value);
      if (hold != NEVER) {
        least.accumulate(hold);
      }
      sink.put(keyGroup, key, value);
    };
  }

  /** Gives watermarks to the steps that judge lateness, even to those that have no state. */
  Map<String, SavedStep> addTo(Map<String, SavedStep> imported) throws IOException {
    Map<String, SavedStep> steps = new LinkedHashMap<>(imported);
    Map<String, Long> reached = reached(imported);
    long[][] outputs = new long[plan.stages().size()][];
    for (int id = 0; id < outputs.length; id++) {
      Stage stage = plan.stages().get(id);
      outputs[id] = new long[stage.steps().size()];
      for (int index = 0; index < outputs[id].length; index++) {
        Step step = stage.steps().get(index);
        long input =
            index == 0 && stage.isSource()
                ? ofSource(step, imported.get(step.name()))
                : inputOf(step, new Edge.End(id, index), outputs);
        input = Math.max(input, reached.getOrDefault(step.name(), START_OF_TIME));
        LongAccumulator hold = holds.get(step.name());
        long output = hold == null ? input : Math.max(START_OF_TIME, Math.min(input, hold.get()));
        outputs[id][index] = output;

        String layout = step.stateLayout();
        // A step at the end of time gets no elements, and has yet to tell later steps so.
        if (input > START_OF_TIME
            && input < END_OF_TIME
            && layout != null
            && needsWatermarks(Layout.parse(layout))) {
          List<StepProgress> progress = List.of(new StepProgress(ALL_KEYS, input, output));
          steps.put(step.name(), new SavedStep(layout, step.path(), progress, List.of(), Map.of()));
        }
      }
    }
    return steps;
  }

  /** A splittable DoFn tells by its input watermark whether its input has been listed before. */
  private static boolean needsWatermarks(Layout layout) {
    return layout.hasRows() || layout.kind() == Layout.Kind.RESIDUALS;
  }

  /**
   * What a step's input has reached, so has its source, and that helps the source's other readers.
   * Of several sources, one may have been attached in the move, so nothing follows for them.
   */
  private Map<String, Long> reached(Map<String, SavedStep> imported) {
    Map<String, Long> reached = new HashMap<>();
    Map<Edge.End, Set<String>> sources = new HashMap<>();
    for (int id = 0; id < plan.stages().size(); id++) {
      List<Step> steps = plan.stages().get(id).steps();
      for (int index = 0; index < steps.size(); index++) {
        Step step = steps.get(index);
        Edge.End place = new Edge.End(id, index);
        Set<String> own = new HashSet<>();
        producersOf(step, place).forEach(each -> own.addAll(requireNonNull(sources.get(each))));
        sources.put(place, own.isEmpty() ? Set.of(step.name()) : own);
        long least = leastWatermarks.applyAsLong(step.name());
        // The global window ends only with its input, which the sources tell by themselves.
        if (least < GlobalWindow.INSTANCE.maxTimestamp().getMillis()
            && imported.keySet().containsAll(own)) {
          reached.put(step.name(), least);
          if (own.size() == 1) {
            reached.merge(own.iterator().next(), least, Math::max);
          }
        }
      }
    }
    return reached;
  }

  private long inputOf(Step step, Edge.End place, long[][] outputs) {
    return producersOf(step, place)
        .mapToLong(each -> outputs[each.stage()][each.step()])
        .reduce(END_OF_TIME, Math::min);
  }

  /** Leaves out the side inputs. */
  private Stream<Edge.End> producersOf(Step step, Edge.End place) {
    return Stream.concat(
        step.inputs().stream().map(input -> new Edge.End(place.stage(), input.step())),
        plan.edgesInto(place.stage()).stream()
            .filter(edge -> edge.to().equals(place) && edge.kind() != Edge.Kind.BROADCAST)
            .map(Edge::from));
  }

  private long ofSource(Step source, @Nullable SavedStep imported) throws IOException {
    if (imported == null) {
      return START_OF_TIME;
    }
    long least = END_OF_TIME;
    for (byte[] split : imported.splits()) {
      if (!(source.factory() instanceof UnboundedSpec spec) || least == START_OF_TIME) {
        return START_OF_TIME;
      }
      least = Math.min(least, ImpliedWatermarks.of(spec, split, options));
    }
    return least;
  }
}
