package dev.strobe.execution.job;

import static dev.strobe.execution.TestPlans.newStep;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.local.LocalBackend;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.standby.Standby;
import dev.strobe.state.ByteStore;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.Commit;
import dev.strobe.state.OwnerState;
import dev.strobe.state.Stops;
import dev.strobe.state.WatchedCheckpoint;
import dev.strobe.state.scratch.ScratchFolder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An owner and a standby on real threads. No lease runs out in these tests. */
@Timeout(60)
class HandOverTest {
  private static final Duration TERM = Duration.ofHours(1);
  private static final byte[] KEY = {0, 0, 1};

  @TempDir Path folder;
  private final List<RunningJob> jobs = new ArrayList<>();
  private final CompletableFuture<Void> tornDown = new CompletableFuture<>();
  private final CompletableFuture<Integer> entriesFound = new CompletableFuture<>();

  @AfterEach
  void endJobs() {
    tornDown.complete(null);
    jobs.forEach(RunningJob::cancel);
    jobs.forEach(job -> job.outcome().join());
  }

  @Test
  void theStandbyRunsBeforeTheOwnerIsTornDownAndALaterCancelIsNoStop() throws Exception {
    RunningJob owner = startOwner();
    RunningJob standby = startStandby();

    owner.handOver();

    assertThat(entriesFound.get()).isOne();
    assertThat(standby.role().isStandby()).isFalse();
    assertThat(owner.outcome()).isNotDone();
    tornDown.complete(null);
    owner.cancel();
    assertThat(owner.outcome().get()).isEqualTo(new JobOutcome.Cancelled());
    assertThat(folder.resolve("claims").toFile().list()).noneMatch(name -> name.endsWith(".stop"));
  }

  @Test
  void aTakeoverReadsNoStateFromTheCheckpoint() throws Exception {
    tornDown.complete(null);
    RunningJob owner = startOwner();
    owner.stop();
    owner.outcome().get();
    RunningJob standby = startStandby();
    assertThat(standby.role().owner()).isEqualTo(OwnerState.STOPPED);
    ScratchFolder.delete(folder.resolve("data"));

    try (CheckpointReader reader = CheckpointReader.open(folder.toString())) {
      assertThat(Stops.lift(reader)).isTrue();
    }

    assertThat(entriesFound.get()).isOne();
  }

  @Test
  void aStandbyThatIsToldToEndLeavesTheOwnerAlone() throws Exception {
    RunningJob owner = startOwner();
    RunningJob standby = startStandby();

    standby.handOver();

    assertThat(standby.outcome().get()).isEqualTo(new JobOutcome.Cancelled());
    assertThat(entriesFound).isNotDone();
    assertThat(owner.outcome()).isNotDone();
    assertThat(folder.resolve("claims").toFile().list())
        .allMatch(name -> name.matches("000001-\\d+\\.(claim|standby|lease)"));
  }

  private RunningJob startOwner() throws InterruptedException {
    OperatorFactory writer =
        context ->
            new Endless() {
              @Override
              public void open() {
                context.store().put(0, KEY, KEY);
              }

              @Override
              public void close() {
                tornDown.join();
              }
            };
    Checkpoint checkpoint =
        CheckpointFactory.openForJob(folder.toString(), CheckpointSettings.defaults(), null, TERM);
    RunningJob job =
        RunningJob.start(
            planOf(writer),
            backend(),
            checkpoint,
            (epoch, afterFailure) -> {},
            (failure, last) -> {});
    jobs.add(job);
    await(() -> job.lastCommit().isPresent());
    return job;
  }

  private RunningJob startStandby() throws InterruptedException {
    Plan plan =
        planOf(
            context ->
                new Endless() {
                  @Override
                  public void open() {
                    List<ByteStore.Entry> all =
                        context.store().scan(new byte[0], new byte[] {-1}, 9);
                    entriesFound.complete(all.size());
                  }
                });
    ExecutionBackend backend = backend();
    StandbyDriver driver =
        new StandbyDriver(
            WatchedCheckpoint.open(folder.toString(), CheckpointSettings.defaults(), null, TERM),
            new AlwaysFits(),
            commit -> backend.follow(plan, folder.toString(), commit));
    RunningJob job =
        RunningJob.standBy(
            plan, backend, driver, (epoch, afterFailure) -> {}, owned -> (failure, last) -> {});
    jobs.add(job);
    await(() -> job.role().ready());
    return job;
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(5);
    }
  }

  private static ExecutionBackend backend() {
    return new LocalBackend(
        new JobSettings(true, 20L, false, 1, 1 << 24, new JobSettings.Recovery(0, 0, false)),
        new JobResources() {});
  }

  private static Plan planOf(OperatorFactory factory) {
    Stage stage =
        new Stage(
            List.of(newStep("Step", factory, "layout", List.of())), new OneSplit(), 1, Map.of());
    return new Plan(Plan.Kind.STREAMING, List.of(stage), List.of());
  }

  private record AlwaysFits() implements Standby.Candidate {
    @Override
    public void refuseMisfit(Commit commit) {}

    @Override
    public Optional<Checkpoint> takeOver(Supplier<Optional<Checkpoint>> claim) {
      return claim.get();
    }
  }
}
