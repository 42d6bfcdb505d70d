package dev.strobe.execution.job;

import static dev.strobe.execution.TestPlans.newStage;
import static dev.strobe.execution.TestPlans.newStep;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.local.LocalBackend;
import dev.strobe.execution.operator.BatchReceiver;
import dev.strobe.execution.operator.EdgeOutput;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.plan.ScaleOverride;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.scale.Preparation;
import dev.strobe.execution.scale.RescaleException;
import dev.strobe.execution.scale.Rescaled;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.Commit;
import dev.strobe.state.KeyGroupRange;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rescales of a job on real threads, and whatever may happen meanwhile. */
@Timeout(60)
class RescaleTest {
  private static final Scale TWO = new Scale(2, true);
  private static final Scale THREE = new Scale(3, null);
  private static final int KEYS = 64;

  /** Where a test can act on a rescale. */
  enum Moment {
    COPYING,
    TEARDOWN,
    DEPLOYING,
    OPENING
  }

  @TempDir Path folder;
  private final Map<Moment, Runnable> once = new ConcurrentHashMap<>();
  private final AtomicLong read = new AtomicLong();
  private final AtomicLong received = new AtomicLong();
  private final Map<Integer, Long> counts = new ConcurrentHashMap<>();
  private final AtomicInteger openPreparations = new AtomicInteger();
  private final AtomicBoolean failsToSave = new AtomicBoolean();
  private final List<RunningJob> jobs = new ArrayList<>();

  @AfterEach
  void endJobs() {
    jobs.forEach(RunningJob::cancel);
    jobs.forEach(job -> job.outcome().join());
    assertThat(openPreparations).hasValue(0);
  }

  @Test
  void nothingIsLostOrProcessedTwice() throws Exception {
    RunningJob job = start(TWO);
    Scale expected = TWO;
    for (Scale change : List.of(THREE, new Scale(null, false), new Scale(1, true), TWO)) {
      awaitMoreInput();
      Rescaled done = job.scale(change).get();
      assertThat(done.from()).isEqualTo(expected);
      expected = expected.with(change);
      assertThat(done.to()).isEqualTo(expected).isEqualTo(job.settings().scale());
      assertThat(job.lastCommit().orElseThrow().storesNamed("count"))
          .hasSize(requireNonNull(expected.parallelism()));
    }
    assertThat(job.scale(TWO).get()).isEqualTo(new Rescaled(TWO, TWO, 0, 0));
    assertThat(job.rescales().succeeded()).isEqualTo(4);
    assertThat(job.jobStats().restarts()).isZero();
    assertCountsAreRight(job);
    assertThat(received).hasValue(read.get());
  }

  @Test
  void aScaleLastsUntilItsOptionChanges() throws Exception {
    RunningJob job = start(TWO);
    job.scale(new Scale(3, false)).get();
    assertThat(restart(job, TWO).settings().scale()).isEqualTo(new Scale(3, false));
    assertThat(restart(last(), new Scale(1, true)).settings().scale())
        .isEqualTo(new Scale(1, false));
    assertThat(restart(last(), TWO).settings().scale()).isEqualTo(new Scale(2, false));
    assertCountsAreRight(last());
  }

  @ParameterizedTest
  @EnumSource
  void aFailureLeavesTheOldScale(Moment moment) throws Exception {
    RunningJob job = start(TWO);
    if (moment == Moment.TEARDOWN) {
      // A failed teardown is only logged, so the last barrier fails instead.
      once.put(Moment.COPYING, () -> failsToSave.set(true));
    } else {
      once.put(
          moment,
          () -> {
            throw new IllegalStateException("Injected");
          });
    }
    assertThatThrownBy(job.scale(THREE)::get)
        .cause()
        .isInstanceOf(RescaleException.class)
        .hasMessageContaining("and keeps parallelism 2 in real-time mode");
    assertThat(job.settings().scale()).isEqualTo(TWO);
    assertThat(job.rescales().failed()).isEqualTo(1);

    assertThat(job.scale(THREE).get().to()).isEqualTo(TWO.with(THREE));
    assertCountsAreRight(job);
  }

  @ParameterizedTest
  @EnumSource
  void aSecondRequestIsRefused(Moment moment) throws Exception {
    RunningJob job = start(TWO);
    AtomicReference<@Nullable RescaleException> refusal = new AtomicReference<>();
    once.put(
        moment,
        () -> {
          try {
            var unused = job.scale(new Scale(4, null));
          } catch (RescaleException e) {
            refusal.set(e);
          }
        });
    assertThat(job.scale(THREE).get().to()).isEqualTo(TWO.with(THREE));
    assertThat(refusal.get()).hasMessageContaining("still changing to parallelism 3");
  }

  @ParameterizedTest
  @EnumSource
  void aHandOverRepeatsNothingAndTheCallerHearsTheTruth(Moment moment) throws Exception {
    RunningJob job = start(TWO);
    once.put(moment, job::handOver);
    CompletableFuture<Rescaled> result = job.scale(THREE);
    assertThat(job.outcome().get()).isEqualTo(new JobOutcome.Cancelled());
    assertThat(result).isDone();

    RunningJob next = start(TWO);
    assertThat(next.settings().parallelism()).isEqualTo(result.isCompletedExceptionally() ? 2 : 3);
    assertCountsAreRight(next);
    assertThat(received).hasValue(read.get());
  }

  @ParameterizedTest
  @EnumSource
  void aCancelEndsTheJob(Moment moment) throws Exception {
    RunningJob job = start(TWO);
    once.put(moment, job::cancel);
    CompletableFuture<Rescaled> result = job.scale(THREE);
    assertThat(job.outcome().get()).isEqualTo(new JobOutcome.Cancelled());
    assertThat(result).isDone();
    assertThatThrownBy(() -> job.scale(TWO)).hasMessageContaining("no longer runs");
    assertCountsAreRight(start(TWO));
  }

  @ParameterizedTest
  @EnumSource
  void aDrainIsFinished(Moment moment) throws Exception {
    RunningJob job = start(TWO);
    once.put(moment, job::drain);
    CompletableFuture<Rescaled> result = job.scale(THREE);
    assertThat(job.outcome().get()).isEqualTo(new JobOutcome.Finished(true));
    assertThat(result).isDone();
    assertThatThrownBy(() -> job.scale(TWO)).hasMessageContaining("being drained");
    assertCountsAreRight(job);
  }

  @ParameterizedTest
  @EnumSource
  void aTakeoverEndsTheJob(Moment moment) throws Exception {
    RunningJob job = start(TWO);
    once.put(moment, () -> CheckpointFactory.open(folder.toString()).close());
    CompletableFuture<Rescaled> result = job.scale(THREE);
    assertThat(job.outcome().get()).isInstanceOf(JobOutcome.Failed.class);
    assertThat(result).isCompletedExceptionally();
    assertCountsAreRight(start(TWO));
  }

  @Test
  void whatCannotBeScaledIsRefused() throws Exception {
    RunningJob forgetful = start(TWO, Plan.Kind.STREAMING, CheckpointFactory.inMemory());
    assertThatThrownBy(() -> forgetful.scale(THREE)).hasMessageContaining("--checkpointLocation");
    RunningJob batch = start(TWO, Plan.Kind.BATCH, CheckpointFactory.inMemory());
    assertThatThrownBy(() -> batch.scale(THREE)).hasMessageContaining("A batch job");
    assertThatThrownBy(() -> new Scale(0, null)).hasMessageContaining("from 1 to 4096");
  }

  private void assertCountsAreRight(RunningJob job) throws Exception {
    job.drain();
    assertThat(job.outcome().get()).isEqualTo(new JobOutcome.Finished(true));
    assertThat(counts.values().stream().mapToLong(count -> count).sum()).isEqualTo(read.get());
  }

  private void awaitMoreInput() throws InterruptedException {
    for (long before = received.get(); received.get() < before + KEYS; ) {
      Thread.sleep(1);
    }
  }

  private RunningJob last() {
    return jobs.get(jobs.size() - 1);
  }

  private RunningJob restart(RunningJob job, Scale options) throws Exception {
    job.stop();
    job.outcome().get();
    return start(options);
  }

  private RunningJob start(Scale options) throws InterruptedException {
    RunningJob job = start(options, Plan.Kind.STREAMING, CheckpointFactory.open(folder.toString()));
    awaitMoreInput();
    while (job.jobStats().commits().isEmpty()) {
      Thread.sleep(1);
    }
    return job;
  }

  private RunningJob start(Scale options, Plan.Kind kind, Checkpoint checkpoint)
      throws InterruptedException {
    Stage source =
        newStage(List.of(newStep("read", Numbers::new, "next", List.of())), new FromZero(), 1);
    Stage count =
        newStage(
            List.of(newStep("count", Count::new, "counts", List.of())), null, Stage.PARALLELISM);
    Edge edge = new Edge(Edge.Kind.SHUFFLE, new Edge.End(0, 0), new Edge.End(1, 0), 0);
    Plan plan =
        new Plan(kind, List.of(source, count), List.of(edge))
            .with(new ScaleOverride(Scale.NONE, options));
    JobSettings settings =
        new JobSettings(true, 10L, false, 1, 8 << 20, new JobSettings.Recovery(3, 0, false));
    jobs.add(
        RunningJob.start(
            plan,
            new Hooks(new LocalBackend(settings.with(options), new JobResources() {})),
            checkpoint,
            (epoch, afterFailure) -> {},
            (failure, last) -> {}));
    return last();
  }

  private void reach(Moment moment) {
    Runnable action = once.remove(moment);
    if (action != null) {
      action.run();
    }
  }

  private record FromZero() implements Splitter {
    @Override
    public List<byte[]> split(int parallelism, JobResources resources) {
      return List.of(new byte[Long.BYTES]);
    }

    @Override
    public boolean needsTaskPerSplit() {
      return true;
    }
  }

  /** Sends each key in turn, and a few of them in each epoch. */
  private final class Numbers implements Operator {
    private final OperatorContext context;
    private long next;
    private int sentInEpoch;

    Numbers(OperatorContext context) {
      this.context = context;
      next = ByteBuffer.wrap(context.splits().get(0)).getLong();
    }

    @Override
    public boolean work() {
      if (context.epochs().isDraining() || sentInEpoch == KEYS + 1) {
        return false;
      }
      sentInEpoch++;
      byte key = (byte) (next++ % KEYS);
      EdgeOutput out = context.edgeOutputs().get(0);
      int owner =
          IntStream.range(0, out.partitions())
              .filter(
                  task ->
                      KeyGroupRange.of(task, out.partitions(), Plan.KEY_GROUPS)
                          .contains(groupOf(key)))
              .findFirst()
              .orElseThrow();
      out.send(owner, new byte[] {key}, 1);
      return true;
    }

    @Override
    public long eventTimeHold() {
      return context.epochs().isDraining() ? NEVER : 0;
    }

    @Override
    public List<byte[]> save() {
      sentInEpoch = 0;
      read.set(next);
      return List.of(ByteBuffer.allocate(Long.BYTES).putLong(next).array());
    }
  }

  private static int groupOf(byte key) {
    return key * (Plan.KEY_GROUPS / KEYS);
  }

  /** Counts each key in its store, and shows what the store holds at each commit. */
  private final class Count implements Operator, BatchReceiver {
    private final OperatorContext context;

    Count(OperatorContext context) {
      this.context = context;
    }

    @Override
    public void open() {
      reach(Moment.OPENING);
    }

    @Override
    public void acceptBatch(int port, byte[] bytes, int from, int to) {
      for (int i = from; i < to; i++) {
        byte[] count = ByteBuffer.allocate(Long.BYTES).putLong(countOf(bytes[i]) + 1).array();
        context.store().put(groupOf(bytes[i]), new byte[] {bytes[i]}, count);
        received.incrementAndGet();
      }
    }

    private long countOf(byte key) {
      byte[] stored = context.store().get(new byte[] {key});
      return stored == null ? 0 : ByteBuffer.wrap(stored).getLong();
    }

    @Override
    public List<byte[]> save() {
      if (failsToSave.getAndSet(false)) {
        throw new IllegalStateException("Injected");
      }
      for (byte key = 0; key < KEYS; key++) {
        if (context.keyGroups().contains(groupOf(key))) {
          counts.put((int) key, countOf(key));
        }
      }
      return List.of();
    }

    @Override
    public void close() {
      reach(Moment.TEARDOWN);
    }
  }

  private final class Hooks implements ExecutionBackend {
    private final LocalBackend local;

    Hooks(LocalBackend local) {
      this.local = local;
    }

    @Override
    public JobSettings settings() {
      return local.settings();
    }

    @Override
    public JobSettings settingsFor(Plan plan) {
      return local.settingsFor(plan);
    }

    @Override
    public Preparation prepare(Plan plan) {
      Preparation real = local.prepare(plan);
      openPreparations.incrementAndGet();
      return new Preparation() {
        @Override
        public boolean follow(Commit commit) throws InterruptedException {
          reach(Moment.COPYING);
          return real.follow(commit);
        }

        @Override
        public void close() {
          real.close();
          openPreparations.decrementAndGet();
        }
      };
    }

    @Override
    public Deployment deploy(
        Plan plan, Checkpoint checkpoint, Path scratch, Coordinator.Environment environment) {
      reach(Moment.DEPLOYING);
      return local.deploy(plan, checkpoint, scratch, environment);
    }

    @Override
    public void close() {
      local.close();
    }
  }
}
