package dev.strobe.runner;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.connector.sink.Sink;
import dev.strobe.connector.sink.WriteToSink;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.local.LocalBackend;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.scratch.ScratchFolder;
import dev.strobe.translation.Planner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;

/**
 * A small job of Strobe's own that warms up the engine: it reads, shuffles, keeps state, commits to
 * a temporary folder, delivers to nowhere and hands over.
 */
final class PracticeJob {
  private static final int TASKS = 2;
  private static final int RECORDS_PER_SECOND = 5000;
  private static final AtomicBoolean BEGUN = new AtomicBoolean();
  private static final CountDownLatch DELIVERIES = new CountDownLatch(10);

  private PracticeJob() {}

  /** Does nothing if this JVM has run it before. */
  static void runOnce() throws InterruptedException {
    if (BEGUN.getAndSet(true)) {
      return;
    }
    try (ScratchFolder folder = ScratchFolder.create()) {
      RunningJob job = start(folder.newFolder("practice").toString());
      try {
        while (!job.outcome().isDone() && !DELIVERIES.await(100, TimeUnit.MILLISECONDS)) {}
      } finally {
        job.handOver();
        var unused = job.outcome().join();
      }
    }
  }

  static boolean hasDelivered() {
    return DELIVERIES.getCount() == 0;
  }

  /** It avoids the runner, which would give the process's file systems these options. */
  private static RunningJob start(String location) throws InterruptedException {
    StrobeOptions options = PipelineOptionsFactory.as(StrobeOptions.class);
    options.setCheckpointLocation(location);
    options.setParallelism(TASKS);
    Plan plan = Planner.plan(Planner.toProto(pipeline()), RunnerSettings.forPlan(options, false));
    return RunningJob.start(
        plan,
        new LocalBackend(RunnerSettings.forJob(options, false), new BeamResources(options)),
        CheckpointFactory.openForJob(location, RunnerSettings.forCheckpoint(options), null, null),
        (epoch, afterFailure) -> {},
        (failure, endsTheJob) -> {});
  }

  private static Pipeline pipeline() {
    Pipeline pipeline = Pipeline.create();
    pipeline
        .apply(GenerateSequence.from(0).withRate(RECORDS_PER_SECOND, Duration.standardSeconds(1)))
        .apply("Practice keys", ParDo.of(new AddKey()))
        .apply("Practice state", ParDo.of(new Count()))
        .apply("Practice sink", WriteToSink.of(new Nowhere()));
    return pipeline;
  }

  private static final class AddKey extends DoFn<Long, KV<Long, Long>> {
    @ProcessElement
    public void process(@Element Long number, OutputReceiver<KV<Long, Long>> output) {
      output.output(KV.of(number % 100, number));
    }
  }

  private static final class Count extends DoFn<KV<Long, Long>, Long> {
    @StateId("count")
    final StateSpec<ValueState<Long>> countSpec = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    public void process(@StateId("count") ValueState<Long> state, OutputReceiver<Long> output) {
      long count = requireNonNullElse(state.read(), 0L) + 1;
      state.write(count);
      output.output(count);
    }
  }

  private static final class Nowhere implements Sink<Long>, Sink.Session<Long> {
    @Override
    public boolean isParallel() {
      return true;
    }

    @Override
    public Session<Long> open(String writer) {
      return this;
    }

    @Override
    public long lastEpoch() {
      return 0;
    }

    @Override
    public void deliver(Delivery<Long> delivery) {
      delivery.elements().forEach(element -> {});
      DELIVERIES.countDown();
    }
  }
}
