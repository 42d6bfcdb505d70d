package dev.strobe.validation.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.validation.support.Fault;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.RunnerArguments;
import dev.strobe.validation.support.SharedCounter;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.metrics.MetricNameFilter;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks that are retried alone or raced. Consumers must see exactly one copy's output. */
@StrobeOnly("retries")
class TaskRetryTest {
  private static final int NUMBERS = 200_000;

  private final Recording<Long> totals = new Recording<>();

  @Test
  void aBatchJobRetriesNothingUnlessAskedTo() {
    Fault fault = new Fault();

    assertThatThrownBy(() -> runBatch(fault::fireOnce, () -> {}))
        .hasCauseInstanceOf(Fault.Injected.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 200})
  void aBatchJobRetriesTasksBeforeAndAfterAGrouping(int megabytes) {
    Fault before = new Fault();
    Fault after = new Fault();

    PipelineResult result =
        runBatch(
            before::fireOnce, after::fireOnce, "--taskRetries=1", "--memoryMegabytes=" + megabytes);

    assertThat(List.of(before, after)).allMatch(Fault::hasFired);
    assertThat(totals.items()).containsExactly((long) NUMBERS);
    assertThat(committed(result)).isEqualTo(NUMBERS);
  }

  @Test
  void retriesAreBoundedAndTheErrorIsTheFirstCause() {
    SharedCounter failures = new SharedCounter();
    Hazard always =
        () -> {
          throw new IllegalStateException("failure " + failures.increment());
        };

    assertThatThrownBy(() -> runBatch(always, () -> {}, "--taskRetries=2"))
        .cause()
        .hasMessage("failure 1");
    assertThat(failures.get()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 200})
  void aStragglerLosesToItsCopy(int megabytes) {
    SharedCounter arrivals = new SharedCounter();
    Hazard hangOnce =
        () -> {
          if (arrivals.increment() == 1) {
            new CountDownLatch(1).await();
          }
        };

    PipelineResult result =
        runBatch(hangOnce, () -> {}, "--speculation", "--memoryMegabytes=" + megabytes);

    assertThat(arrivals.get()).isEqualTo(2);
    assertThat(totals.items()).containsExactly((long) NUMBERS);
    assertThat(committed(result)).isEqualTo(NUMBERS);
  }

  @Test
  void aMicroBatchTaskWithoutStateIsRetriedEvenWithoutACheckpoint() {
    TestInput<String> feed = TestInput.ofStrings();
    Recording<String> output = new Recording<>();
    Fault fault = new Fault();
    Pipeline pipeline =
        pipeline("--executionMode=MICRO_BATCH", "--taskRetries=1", "--blockOnRun=false");
    output.collectCommitted(
        pipeline.apply(feed.read()).apply(Redistribute.arbitrarily()).apply(fault.at("poison")));
    feed.add("a").add("b").endEpoch();
    PipelineResult result = pipeline.run();
    // A task that fails before it hears of a commit loses that commit's callbacks.
    while (output.items().size() < 2) {
      assertThat(result.waitUntilFinish(Duration.millis(10))).isNull();
    }

    feed.add("c").add("poison").add("d").finish();
    result.waitUntilFinish();

    assertThat(fault.hasFired()).isTrue();
    assertThat(output.items()).containsExactlyInAnyOrder("a", "b", "c", "poison", "d");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRetriedStableDoFnOfABatchJobSeesTheSameInput(boolean durable, @TempDir Path folder) {
    Recording<String> ids = new Recording<>();
    Pipeline pipeline =
        durable
            ? pipeline("--taskRetries=1", "--checkpointLocation=" + folder)
            : pipeline("--taskRetries=1");
    pipeline
        .apply(Create.of("a"))
        .apply(
            MapElements.into(TypeDescriptors.strings())
                .via((String name) -> name + UUID.randomUUID()))
        .apply(ParDo.of(new FailingSinkFn(ids)));

    pipeline.run();

    assertThat(ids.items()).hasSize(2).containsOnly(ids.items().get(0));
  }

  static final class FailingSinkFn extends DoFn<String, Void> {
    private final Recording<String> ids;
    private final Fault fault = new Fault();

    FailingSinkFn(Recording<String> ids) {
      this.ids = ids;
    }

    @RequiresStableInput
    @ProcessElement
    public void process(@Element String id) {
      ids.add(id);
      fault.fireOnce();
    }
  }

  /** Counts numbers under random keys, so that a mix of two copies' output would show. */
  private PipelineResult runBatch(Hazard beforeGrouping, Hazard afterGrouping, String... options) {
    Pipeline pipeline = pipeline(options);
    totals.collectCommitted(
        pipeline
            .apply(GenerateSequence.from(0).to(NUMBERS))
            .apply(Redistribute.arbitrarily())
            .apply(ParDo.of(new RandomKeyFn(beforeGrouping)))
            .apply(GroupByKey.create())
            .apply(ParDo.of(new SizeFn(afterGrouping)))
            .apply(Sum.longsGlobally()));
    return pipeline.run();
  }

  private static Pipeline pipeline(String... options) {
    return Pipeline.create(
        PipelineOptionsFactory.fromArgs(RunnerArguments.of("StrobeRunner", List.of(options)))
            .create());
  }

  private static long committed(PipelineResult result) {
    MetricsFilter filter =
        MetricsFilter.builder().addNameFilter(MetricNameFilter.inNamespace("retry")).build();
    return result.metrics().queryMetrics(filter).getCounters().iterator().next().getCommitted();
  }

  interface Hazard extends Serializable {
    void meet() throws InterruptedException;
  }

  static final class RandomKeyFn extends DoFn<Long, KV<Integer, Long>> {
    private final Hazard hazard;

    RandomKeyFn(Hazard hazard) {
      this.hazard = hazard;
    }

    @ProcessElement
    public void process(@Element Long number, OutputReceiver<KV<Integer, Long>> out)
        throws InterruptedException {
      Metrics.counter("retry", "keyed").inc();
      out.output(KV.of(ThreadLocalRandom.current().nextInt(100), number));
      if (number == NUMBERS / 2) {
        hazard.meet();
      }
    }
  }

  static final class SizeFn extends DoFn<KV<Integer, Iterable<Long>>, Long> {
    private final Hazard hazard;

    SizeFn(Hazard hazard) {
      this.hazard = hazard;
    }

    @ProcessElement
    public void process(@Element KV<Integer, Iterable<Long>> group, OutputReceiver<Long> out)
        throws InterruptedException {
      out.output(StreamSupport.stream(group.getValue().spliterator(), false).count());
      if (group.getKey() == 50) {
        hazard.meet();
      }
    }
  }
}
