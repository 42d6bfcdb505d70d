package dev.strobe.validation.simulation;

import dev.strobe.execution.plan.Plan;
import dev.strobe.translation.PlanSettings;
import dev.strobe.translation.Planner;
import java.util.List;
import java.util.Map;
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
 * segments' results, through a sink that writes idempotently under a stable, random id.
 */
final class Plans {
  static final PipelineOptions OPTIONS = PipelineOptionsFactory.create();

  /** Planning takes longer than a run. */
  private static final Map<List<Segment>, Plan> KNOWN = new ConcurrentHashMap<>();

  private Plans() {}

  static Plan of(List<Segment> segments) {
    return KNOWN.computeIfAbsent(segments, Plans::build);
  }

  private static Plan build(List<Segment> segments) {
    Pipeline pipeline = Pipeline.create();
    PCollection<KV<Integer, Long>> input =
        pipeline.apply(Read.from(new LogSource(0))).apply(ParDo.of(new Segment.Flaky()));
    PCollection<KV<Integer, Long>> results = input;
    for (int i = 0; i < segments.size(); i++) {
      results =
          results.apply(i + " " + segments.get(i), PTransform.compose(segments.get(i)::applyTo));
    }
    PCollectionList.of(input.apply("Records", ParDo.of(new Describe("record"))))
        .and(input.apply(ParDo.of(new TimerFns.CountToTheEnd())))
        .and(results.apply("Results", ParDo.of(new Describe("result"))))
        .apply(Flatten.pCollections())
        .apply(ParDo.of(new AddRandomId()))
        .apply(ParDo.of(new Deliver()));
    return Planner.plan(
        Planner.toProto(pipeline),
        new PlanSettings(true, false, true, true, true, true, false, null));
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

  static final class AddRandomId extends DoFn<String, KV<Long, String>> {
    @ProcessElement
    public void process(@Element String line, OutputReceiver<KV<Long, String>> out) {
      out.output(KV.of(World.current().random.nextLong(), line));
    }
  }

  static final class Deliver extends DoFn<KV<Long, String>, Void> {
    @RequiresStableInput
    @ProcessElement
    public void process(@Element KV<Long, String> line) {
      World.current().deliver(line.getKey(), line.getValue());
      World.current().mayFail();
    }
  }
}
