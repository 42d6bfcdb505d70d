package dev.strobe.benchmarks.poison;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.schemas.JavaFieldSchema;
import org.apache.beam.sdk.schemas.NoSuchSchemaException;
import org.apache.beam.sdk.schemas.annotations.DefaultSchema;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/**
 * Parses lines into payments, and optionally adds them up by card. Sound and poisoned runs take
 * turns in one JVM. The result is their seconds, in that order, and includes the restart.
 */
public record PoisonedRuns(boolean stateful, long events, int repeats)
    implements Job<List<Double>> {
  static final int ONE_BAD_IN = 10_000;
  private static final int CARDS = 10_000;

  @Override
  public List<Double> run(Path folder) throws IOException, NoSuchSchemaException {
    List<Double> seconds = new ArrayList<>();
    for (int run = 0; run < 2 * (repeats + 1); run++) {
      seconds.add(time(run % 2 == 1, folder.resolve("run-" + run)));
    }
    // The first two warm up.
    return List.copyOf(seconds.subList(2, seconds.size()));
  }

  private double time(boolean poisoned, Path folder) throws IOException, NoSuchSchemaException {
    Pipeline pipeline =
        Pipelines.createStreaming(
            Engine.STROBE, folder, "--streaming=true", "--maxDeadLetters=1000000");
    pipeline
        .getCoderRegistry()
        .registerCoderForClass(
            Payment.class, pipeline.getSchemaRegistry().getSchemaCoder(Payment.class));
    PCollection<KV<Long, Payment>> payments =
        pipeline
            .apply(GenerateSequence.from(0).to(events))
            .apply(ParDo.of(new FormatFn(!poisoned ? "1" : stateful ? "-1" : "?")))
            .apply(ParDo.of(new ParseFn()));
    (stateful ? payments.apply(ParDo.of(new TotalFn())) : payments).apply(ParDo.of(new CountFn()));
    long began = System.nanoTime();
    PipelineResult result = pipeline.run();
    result.waitUntilFinish();
    double seconds = (System.nanoTime() - began) / 1e9;
    long counted = 0;
    for (MetricResult<Long> counter : result.metrics().allMetrics().getCounters()) {
      counted += counter.getName().getName().equals("payments") ? counter.getCommitted() : 0;
    }
    long expected = events - (poisoned ? (events + ONE_BAD_IN / 2 - 1) / ONE_BAD_IN : 0);
    if (counted != expected) {
      throw new IllegalStateException("Counted %d payments, not %d".formatted(counted, expected));
    }
    return seconds;
  }

  /** It can change, so careful calls must encode it. */
  @DefaultSchema(JavaFieldSchema.class)
  public static final class Payment {
    public long id;
    public String shop = "";
    public long cents;
  }

  static final class FormatFn extends DoFn<Long, String> {
    private final String rareAmount;

    FormatFn(String rareAmount) {
      this.rareAmount = rareAmount;
    }

    @ProcessElement
    public void process(@Element Long id, OutputReceiver<String> out) {
      String amount = id % ONE_BAD_IN == ONE_BAD_IN / 2 ? rareAmount : Long.toString(id % 9973);
      out.output(id + "," + id * 31 % (CARDS + 7) + ",shop-" + id % 100 + "," + amount);
    }
  }

  static final class ParseFn extends DoFn<String, KV<Long, Payment>> {
    @ProcessElement
    public void process(@Element String line, OutputReceiver<KV<Long, Payment>> out) {
      String[] fields = line.split(",", -1);
      Payment payment = new Payment();
      payment.id = Long.parseLong(fields[0]);
      payment.shop = fields[2];
      payment.cents = Long.parseLong(fields[3]);
      out.output(KV.of(Long.valueOf(fields[1]), payment));
    }
  }

  static final class TotalFn extends DoFn<KV<Long, Payment>, KV<Long, Payment>> {
    @StateId("total")
    private final StateSpec<ValueState<Long>> totalSpec = StateSpecs.value();

    @ProcessElement
    public void process(
        @Element KV<Long, Payment> payment,
        @StateId("total") ValueState<Long> total,
        OutputReceiver<KV<Long, Payment>> out) {
      total.write(requireNonNullElse(total.read(), 0L) + payment.getValue().cents);
      out.output(payment);
      if (payment.getValue().cents < 0) {
        throw new IllegalArgumentException("The amount is negative");
      }
    }
  }

  static final class CountFn extends DoFn<KV<Long, Payment>, Void> {
    private long count;

    @ProcessElement
    public void process() {
      count++;
    }

    @FinishBundle
    public void finish() {
      Metrics.counter("benchmark", "payments").inc(count);
      count = 0;
    }
  }
}
