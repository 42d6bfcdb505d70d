package dev.strobe.execution.job;

import static dev.strobe.execution.TestPlans.newStep;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.local.LocalBackend;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Probe;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.PoisonPolicy;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** How a job on real threads restarts, waits, and ends when something goes wrong. */
@Timeout(60)
class RunningJobTest {
  private static final ExecutionBackend LOCAL =
      new LocalBackend(
          new JobSettings(true, 20L, false, 1, 1 << 20, new JobSettings.Recovery(3, 0, false)),
          new JobResources() {});

  @TempDir Path folder;
  private final AtomicLong skippedNanos = new AtomicLong();
  private final AtomicInteger attempts = new AtomicInteger();
  private final CountDownLatch blocked = new CountDownLatch(1);
  private final CompletableFuture<Void> release = new CompletableFuture<>();
  private final RuntimeException bug = new IllegalStateException("A bug in a DoFn");
  private final Error error = new OutOfMemoryError("Injected");

  @AfterEach
  void letThreadsGo() {
    release.complete(null);
  }

  @Test
  void anErrorWhileTheJobStopsIsItsFailure() throws Exception {
    Runnable failOnceReleased =
        () -> {
          block();
          throw error;
        };
    RunningJob job = start(new Hooks(failOnceReleased, () -> {}), context -> failingOnce());
    blocked.await();
    job.cancel();
    release.complete(null);
    assertThat(job.outcome().get()).isEqualTo(new JobOutcome.Failed(error));
  }

  @Test
  void anErrorInTheCleanUpIsTheJobsFailure() throws Exception {
    Runnable fail =
        () -> {
          throw error;
        };
    RunningJob job = start(new Hooks(() -> {}, fail), context -> new Endless());
    job.cancel();
    assertThat(job.outcome().get()).isEqualTo(new JobOutcome.Failed(error));
  }

  @Test
  void aStopBetweenTwoAttemptsReportsTheFailureBeforeIt() throws Exception {
    Runnable failOnceReleased =
        () -> {
          block();
          throw new IllegalStateException("Interrupted");
        };
    RunningJob job = start(new Hooks(failOnceReleased, () -> {}), context -> failingOnce());
    blocked.await();
    job.stop();
    release.complete(null);
    assertThat(job.outcome().get())
        .isInstanceOfSatisfying(
            JobOutcome.Failed.class, failed -> assertThat(failed.cause()).hasCause(bug));
  }

  @Test
  void aLastTeardownThatBlocksFailsTheJob() throws Exception {
    RunningJob job =
        start(
            LOCAL,
            context ->
                new Operator() {
                  @Override
                  public void close() {
                    block();
                  }
                });
    assertGivesUp(job);
  }

  @Test
  void aLastCallbackThatBlocksFailsTheJob() throws Exception {
    RunningJob job =
        start(
            LOCAL,
            context ->
                new Operator() {
                  @Override
                  public List<byte[]> save() {
                    context.epochs().afterCommit(notice -> block());
                    return List.of();
                  }
                });
    assertGivesUp(job);
  }

  @Test
  void aTeardownThatBlocksAfterTheLastCallbackFailedDoesNotKeepTheJobFromRestarting()
      throws Exception {
    OperatorFactory first =
        context ->
            new Operator() {
              @Override
              public List<byte[]> save() {
                context
                    .epochs()
                    .afterCommit(
                        notice -> {
                          throw bug;
                        });
                return List.of();
              }

              @Override
              public void close() {
                block();
              }
            };
    RunningJob job =
        start(LOCAL, context -> blocked.getCount() > 0 ? first.create(context) : new Operator() {});
    assertThat(outcomeAsTimePasses(job)).isEqualTo(new JobOutcome.Finished(false));
    assertThat(job.jobStats().restarts()).isEqualTo(1);
  }

  @Test
  void aTeardownThatBlocksIsInterruptedAndTheJobRestarts() throws Exception {
    CountDownLatch interrupted = new CountDownLatch(1);
    Operator first =
        new Operator() {
          @Override
          public void open() {
            throw bug;
          }

          @Override
          public void close() {
            blocked.countDown();
            try {
              new CountDownLatch(1).await();
            } catch (InterruptedException e) {
              interrupted.countDown();
            }
          }
        };
    RunningJob job = start(LOCAL, context -> blocked.getCount() > 0 ? first : new Operator() {});
    assertThat(outcomeAsTimePasses(job)).isEqualTo(new JobOutcome.Finished(false));
    assertThat(interrupted.await(10, TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void aFailureAfterCareHasEndedCostsNoRestartButOneDuringCareDoes() throws Exception {
    // One free restart for the first failure, five after care, and the limit's three.
    assertThat(restartsIfCareEndsInAttempts(6, /* commits= */ true)).isEqualTo(1 + 5 + 3);
  }

  @Test
  void aFailureAfterCareHasEndedCountsIfNothingWasCommitted() throws Exception {
    assertThat(restartsIfCareEndsInAttempts(6, /* commits= */ false)).isEqualTo(1 + 3);
  }

  /** Runs a step that fails in every attempt, until the job gives up. */
  private long restartsIfCareEndsInAttempts(int last, boolean commits) throws Exception {
    OperatorFactory factory =
        context -> {
          if (attempts.incrementAndGet() <= last && context.poison().startsCarefully()) {
            context.poison().endCare();
          }
          if (!commits) {
            throw bug;
          }
          context.epochs().requestCommit();
          return new Endless() {
            @Override
            public List<byte[]> save() {
              context
                  .epochs()
                  .afterCommit(
                      notice -> {
                        throw context.fail(bug);
                      });
              return List.of(new byte[1]);
            }
          };
        };
    RunningJob job = start(LOCAL, planOf(factory, Map.of()).with(new PoisonPolicy(10, Set.of())));
    assertThat(job.outcome().get()).isInstanceOf(JobOutcome.Failed.class);
    return job.jobStats().restarts();
  }

  @Test
  void aSourceThatBlocksForInputIsWaiting() throws Exception {
    Probe probe =
        new Probe() {
          @Override
          public @Nullable String keyedStep() {
            return null;
          }

          @Override
          public byte[] keyOf(Object element) {
            throw new UnsupportedOperationException();
          }

          @Override
          public Serializable copy(int port, Object element, Executor helpers) {
            throw new UnsupportedOperationException();
          }
        };
    Operator reader =
        new Endless() {
          @Override
          public boolean work() {
            block();
            return false;
          }
        };
    RunningJob job = start(LOCAL, planOf(context -> reader, Map.of("Step", probe)));
    try {
      blocked.await();
      long before = job.readTasks().get(0).time().idle();
      // The test times out if the wait is charged to the step.
      while (job.readTasks().get(0).time().idle() < before + 100_000_000) {
        Thread.sleep(10);
      }
      assertThat(job.readTasks().get(0).time().backPressure()).isZero();
    } finally {
      release.complete(null);
      job.cancel();
    }
    assertThat(job.outcome().get()).isEqualTo(new JobOutcome.Cancelled());
  }

  private void assertGivesUp(RunningJob job) throws Exception {
    assertThat(outcomeAsTimePasses(job))
        .isInstanceOfSatisfying(
            JobOutcome.Failed.class,
            failed -> assertThat(failed.cause()).hasMessageContaining("has not returned within"));
    assertThat(job.jobStats().restarts()).isZero();
  }

  /** Makes the job's clock run fast from the moment at which user code blocks. */
  private JobOutcome outcomeAsTimePasses(RunningJob job) throws Exception {
    blocked.await();
    while (!job.outcome().isDone()) {
      skippedNanos.addAndGet(TimeUnit.SECONDS.toNanos(5));
      Thread.sleep(10);
    }
    return job.outcome().get();
  }

  private void block() {
    blocked.countDown();
    release.join();
  }

  private Operator failingOnce() {
    if (attempts.get() == 1) {
      throw bug;
    }
    return new Endless();
  }

  private RunningJob start(ExecutionBackend backend, OperatorFactory factory)
      throws InterruptedException {
    return start(backend, planOf(factory, Map.of()));
  }

  private static Plan planOf(OperatorFactory factory, Map<String, Probe> probes) {
    Step step = newStep("Step", factory, null, List.of());
    Stage stage = new Stage(List.of(step), new OneSplit(), 1, Map.of(), probes);
    return new Plan(Plan.Kind.STREAMING, List.of(stage), List.of());
  }

  private RunningJob start(ExecutionBackend backend, Plan plan) throws InterruptedException {
    Clock clock =
        new Clock() {
          @Override
          public long millis() {
            return Clock.SYSTEM.millis();
          }

          @Override
          public long nanos() {
            return Clock.SYSTEM.nanos() + skippedNanos.get();
          }
        };
    return RunningJob.start(
        plan,
        backend,
        CheckpointFactory.open(folder.toString()),
        (epoch, afterFailure) -> {},
        (failure, last) -> {},
        clock);
  }

  private final class Hooks implements ExecutionBackend {
    private final Runnable beforeRestart;
    private final Runnable onClose;

    Hooks(Runnable beforeRestart, Runnable onClose) {
      this.beforeRestart = beforeRestart;
      this.onClose = onClose;
    }

    @Override
    public JobSettings settings() {
      return LOCAL.settings();
    }

    @Override
    public Deployment deploy(
        Plan plan, Checkpoint checkpoint, Path scratch, Coordinator.Environment environment)
        throws InterruptedException {
      if (attempts.incrementAndGet() > 1) {
        beforeRestart.run();
      }
      return LOCAL.deploy(plan, checkpoint, scratch, environment);
    }

    @Override
    public void close() {
      onClose.run();
    }
  }
}
