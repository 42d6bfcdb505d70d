package dev.strobe.flink.write;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAccumulator;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Works out the watermarks of the first commit from its sources and holds. Flink saves none, and
 * without them a late element could reopen a window that has expired.
 */
final class FirstWatermarks {
  private static final KeyGroupRange ALL_KEYS = new KeyGroupRange(0, Plan.KEY_GROUPS);

  private final Plan plan;
  private final PipelineOptions options;
  private final Map<String, LongAccumulator> holds = new ConcurrentHashMap<>();

  FirstWatermarks(Plan plan, PipelineOptions options) {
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

  private long inputOf(Step step, Edge.End place, long[][] outputs) {
    long least = END_OF_TIME;
    for (Step.Input input : step.inputs()) {
      least = Math.min(least, outputs[place.stage()][input.step()]);
    }
    for (Edge edge : plan.edgesInto(place.stage())) {
      if (edge.to().equals(place) && edge.kind() != Edge.Kind.BROADCAST) {
        least = Math.min(least, outputs[edge.from().stage()][edge.from().step()]);
      }
    }
    return least;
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
