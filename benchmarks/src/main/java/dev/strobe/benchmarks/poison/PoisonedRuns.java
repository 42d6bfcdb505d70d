package dev.strobe.benchmarks.poison;

import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.schemas.NoSuchSchemaException;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/**
 * Parses lines into payments, and optionally numbers those of each card, whose last payment is its
 * state. Sound and poisoned runs take turns in one JVM, and the result has their costs in that
 * order.
 */
public record PoisonedRuns(PaymentFormat format, boolean stateful, long events, int repeats)
    implements Job<List<SteadyState.Cost>> {
  private static final int ONE_BAD_IN = 10_000;
  private static final int CARDS = 10_007;

  @Override
  public List<SteadyState.Cost> run(Path folder) throws IOException, NoSuchSchemaException {
    List<SteadyState.Cost> costs = new ArrayList<>();
    for (int run = 0; run < 2 * (repeats + 1); run++) {
      costs.add(measure(run % 2 == 1, folder.resolve("run-" + run)));
    }
    // The first two warm up.
    return List.copyOf(costs.subList(2, costs.size()));
  }

  private SteadyState.Cost measure(boolean poisoned, Path folder)
      throws IOException, NoSuchSchemaException {
    Pipeline pipeline =
        Pipelines.createStreaming(
            Engine.STROBE, folder, "--streaming=true", "--maxDeadLetters=1000000");
    Coder<Payment> coder = format.coder(pipeline.getSchemaRegistry());
    Coder<KV<Long, Payment>> pairs = KvCoder.of(VarLongCoder.of(), coder);
    PCollection<KV<Long, Payment>> payments =
        pipeline
            .apply(GenerateSequence.from(0).to(events))
            .apply(ParDo.of(new FormatFn(!poisoned ? "1" : stateful ? "-1" : "?")))
            .apply(ParDo.of(new ParseFn(format)))
            .setCoder(pairs);
    if (stateful) {
      payments = payments.apply(ParDo.of(new NumberFn(format, coder))).setCoder(pairs);
    }
    payments.apply(ParDo.of(new SumFn()));
    SteadyState.expect(events);
    PipelineResult result = pipeline.run();
    result.waitUntilFinish();
    check(result, poisoned);
    return SteadyState.cost();
  }

  /** A failed call's output or state, if it were kept, would change the sum. */
  private void check(PipelineResult result, boolean poisoned) {
    long sum = 0;
    for (MetricResult<Long> counter : result.metrics().allMetrics().getCounters()) {
      sum += counter.getName().getName().equals("checksum") ? counter.getCommitted() : 0;
    }
    long expected = 0;
    long[] numbers = new long[CARDS];
    for (long id = 0; id < events; id++) {
      if (!poisoned || !isRare(id)) {
        expected += id + (isRare(id) ? 1 : centsOf(id)) + (stateful ? ++numbers[cardOf(id)] : 0);
      }
    }
    if (sum != expected) {
      throw new IllegalStateException("The checksum is %d, not %d".formatted(sum, expected));
    }
  }

  private static boolean isRare(long id) {
    return id % ONE_BAD_IN == ONE_BAD_IN / 2;
  }

  private static int cardOf(long id) {
    return (int) (id * 31 % CARDS);
  }

  private static long centsOf(long id) {
    return id % 9973;
  }

  static final class FormatFn extends DoFn<Long, String> {
    private final String rareAmount;

    FormatFn(String rareAmount) {
      this.rareAmount = rareAmount;
    }

    @ProcessElement
    public void process(@Element Long id, OutputReceiver<String> out) {
      String amount = isRare(id) ? rareAmount : Long.toString(centsOf(id));
      out.output(id + "," + cardOf(id) + ",shop-" + id % 100 + "," + amount);
    }
  }

  static final class ParseFn extends DoFn<String, KV<Long, Payment>> {
    private final PaymentFormat format;

    ParseFn(PaymentFormat format) {
      this.format = format;
    }

    @ProcessElement
    public void process(@Element String line, OutputReceiver<KV<Long, Payment>> out) {
      String[] fields = line.split(",", -1);
      Payment payment = format.newPayment();
      payment.id = Long.parseLong(fields[0]);
      payment.shop = fields[2];
      payment.cents = Long.parseLong(fields[3]);
      out.output(KV.of(Long.valueOf(fields[1]), payment));
    }
  }

  static final class NumberFn extends DoFn<KV<Long, Payment>, KV<Long, Payment>> {
    private final PaymentFormat format;

    @StateId("last")
    private final StateSpec<ValueState<Payment>> lastSpec;

    NumberFn(PaymentFormat format, Coder<Payment> coder) {
      this.format = format;
      this.lastSpec = StateSpecs.value(coder);
    }

    @ProcessElement
    public void process(
        @Element KV<Long, Payment> payment,
        @StateId("last") ValueState<Payment> last,
        OutputReceiver<KV<Long, Payment>> out) {
      Payment numbered = format.newPayment();
      numbered.id = payment.getValue().id;
      numbered.shop = payment.getValue().shop;
      numbered.cents = payment.getValue().cents;
      Payment previous = last.read();
      numbered.number = previous == null ? 1 : previous.number + 1;
      last.write(numbered);
      out.output(KV.of(payment.getKey(), numbered));
      if (numbered.cents < 0) {
        throw new IllegalArgumentException("The amount is negative");
      }
    }
  }

  static final class SumFn extends DoFn<KV<Long, Payment>, Void> {
    private long count;
    private long sum;

    @ProcessElement
    public void process(@Element KV<Long, Payment> element) {
      Payment payment = element.getValue();
      sum += payment.id + payment.cents + payment.number;
      if (++count % SteadyState.STRIDE == 0) {
        SteadyState.advance();
      }
    }

    @FinishBundle
    public void finish() {
      Metrics.counter("benchmark", "checksum").inc(sum);
      sum = 0;
    }
  }
}
