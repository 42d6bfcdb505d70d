package dev.strobe.validation.simulation;

import dev.strobe.execution.plan.Plan;
import dev.strobe.translation.Planner;
import dev.strobe.translation.primitives.PlanSettings;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.joda.time.Instant;

/**
 * Builds a job around some segments. It delivers each input record, each key's count, and the
 * segments' results.
 */
final class Plans {
  record Shape(
      List<Segment> segments,
      Output output,
      boolean stableShuffles,
      boolean smallQueues,
      boolean sharded,
      boolean poisoned) {
    /** Few enough that a soak plans each only once, and runs it under several sets of faults. */
    private static final int SHAPES = 3000;

    static Shape pick(Random chance, boolean stableShuffles) {
      SplittableRandom random = new SplittableRandom(chance.nextInt(SHAPES));
      List<Segment> segments =
          random
              .ints(random.nextInt(1, 4), 0, Segment.values().length)
              .mapToObj(List.of(Segment.values())::get)
              .toList();
      return new Shape(
          segments,
          List.of(Output.values()).get(random.nextInt(Output.values().length)),
          stableShuffles,
          random.nextBoolean(),
          random.nextInt(3) == 0,
          random.nextInt(6) == 0);
    }

    Shape withoutPoison() {
      return new Shape(segments, output, stableShuffles, smallQueues, sharded, false);
    }
  }

  static final PipelineOptions OPTIONS = PipelineOptionsFactory.create();

  /** Planning takes longer than a run. */
  private static final Map<Shape, Plan> KNOWN = new ConcurrentHashMap<>();

  private Plans() {}

  static Plan of(Shape shape) {
    return KNOWN.computeIfAbsent(shape, Plans::build);
  }

  private static Plan build(Shape shape) {
    List<Segment> segments = shape.segments();
    Pipeline pipeline = Pipeline.create();
    PCollection<KV<Integer, Long>> input =
        pipeline
            .apply(Read.from(new LogSource(shape.sharded() ? LogSource.SHARDED : 0)))
            .apply(ParDo.of(new Segment.Flaky()));
    PCollection<KV<Integer, Long>> results = input;
    for (int i = 0; i < segments.size(); i++) {
      results =
          results.apply(i + " " + segments.get(i), PTransform.compose(segments.get(i)::applyTo));
    }
    PCollectionList<String> lines =
        PCollectionList.of(input.apply("Records", ParDo.of(new Describe("record"))))
            .and(input.apply(ParDo.of(new TimerFns.CountToTheEnd())))
            .and(results.apply("Results", ParDo.of(new Describe("result"))));
    if (shape.sharded()) {
      lines = lines.and(input.apply(ParDo.of(new ShardOrderFn())));
    }
    if (shape.poisoned()) {
      lines = lines.and(input.apply("Poison", PTransform.compose(PoisonFns::linesOf)));
    }
    shape.output().write(lines.apply(Flatten.pCollections()));
    Plan plan =
        Planner.plan(
            Planner.toProto(pipeline),
            new PlanSettings(
                true, false, true, true, true, shape.stableShuffles(), false, false, null));
    return shape.smallQueues() ? SmallQueues.in(plan) : plan;
  }

  static final class Describe extends DoFn<KV<Integer, Long>, String> {
    private final String kind;

    Describe(String kind) {
      this.kind = kind;
    }

    @ProcessElement
    public void process(
        @Element KV<Integer, Long> pair, @Timestamp Instant time, OutputReceiver<String> out) {
      out.output(new Item(pair.getKey(), pair.getValue(), time.getMillis()).describe(kind));
    }
  }
}
