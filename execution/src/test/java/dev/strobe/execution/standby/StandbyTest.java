package dev.strobe.execution.standby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.plan.StepName;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.CheckpointThreads;
import dev.strobe.state.Commit;
import dev.strobe.state.Departure;
import dev.strobe.state.Lease;
import dev.strobe.state.OwnerState;
import dev.strobe.state.WatchedCheckpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A standby and an owner in a folder, stepped on a manual clock. */
class StandbyTest {
  private static final CheckpointSettings SETTINGS =
      new CheckpointSettings(
          CheckpointThreads.simulatedBy(work -> {}),
          millis -> {},
          Duration.ZERO,
          3,
          1 << 20,
          64,
          false);

  private final Path folder;
  private final List<Runnable> background = new ArrayList<>();
  private final List<Long> compared = new ArrayList<>();
  private final List<Long> followed = new ArrayList<>();
  private Checkpoint owner;
  private boolean ownerLives;
  private boolean storesKeepUp = true;
  private long epoch;
  private long now;

  StandbyTest(@TempDir Path parent) {
    this.folder = parent.resolve("job");
  }

  @Test
  void ofTwoThatStartOnAnEmptyLocationOneOwnsAtOnceAndTheOtherWaits() {
    Standby first = standby();
    Standby second = standby();

    first.step();
    second.step();

    assertThat(first.claimed()).isPresent();
    assertThat(second.outcome()).isEmpty();
    assertThat(second.status().owner()).isEqualTo(OwnerState.RUNNING);
  }

  @Test
  void itIsReadyOnceItsStoresAreLoadedAndShowsTheirLag() {
    startOwner();
    storesKeepUp = false;
    Standby standby = standby();
    assertThat(standby.status().ready()).isFalse();
    pass(200, standby);
    assertThat(standby.status().ready()).isFalse();
    background.remove(0).run();
    assertThat(standby.status())
        .isEqualTo(
            new RoleStatus(
                RoleStatus.Role.STANDBY,
                RoleStatus.Activity.WAITING,
                OwnerState.RUNNING,
                true,
                0,
                0,
                "Another process runs the job."));

    commit("layout", false);
    pass(1000, standby);
    commit("layout", false);
    commit("layout", false);
    pass(1000, standby);
    assertThat(standby.status().lagCommits()).isEqualTo(3);
    assertThat(standby.status().lagMillis()).isEqualTo(2000);

    storesKeepUp = true;
    pass(100, standby);
    assertThat(followed).containsExactly(1L, 2L, 4L);
    assertThat(standby.status().lagCommits()).isZero();
  }

  @Test
  void itComparesAgainOnlyWhenLayoutsChangeAndFailsWithoutAClaim() {
    startOwner();
    Standby standby = standby();
    pass(200, standby);
    commit("layout", false);
    pass(200, standby);
    assertThat(compared).containsExactly(1L);

    commit("misfit", false);

    assertThatIllegalArgumentException().isThrownBy(() -> pass(200, standby));
    owner.confirmOwnership();
  }

  @Test
  void itTakesAHandOverAtItsNextStep() {
    startOwner();
    Standby standby = standby();
    pass(5000, standby);
    commit("layout", false);

    lease().leave(Departure.HANDED_OVER);
    standby.step();

    assertThat(standby.claimed().flatMap(Checkpoint::latest).map(Commit::epoch)).hasValue(2L);
  }

  @Test
  void oneThatIsStillLoadingLeavesTheJobToAWarmOne() {
    startOwner();
    Standby warm = standby();
    pass(200, warm);
    storesKeepUp = false;
    Standby cold = standby();
    pass(200, cold);

    lease().leave(Departure.HANDED_OVER);
    cold.step();
    warm.step();
    assertThat(warm.claimed()).isPresent();

    warm.claimed().orElseThrow().close();
    pass(500, cold);
    assertThat(cold.claimed()).isPresent();
  }

  @Test
  void itTakesOverFromASilentOwnerAndWaitsAgainIfItIsDisplaced() {
    startOwner();
    Standby standby = standby();
    pass(5000, standby);
    ownerLives = false;
    pass(1500, standby);
    assertThat(standby.outcome()).isEmpty();
    pass(600, standby);
    Checkpoint first = standby.claimed().orElseThrow();

    startOwner();
    first.close();
    standby.waitAgain();
    pass(5000, standby);

    assertThat(standby.outcome()).isEmpty();
    assertThat(standby.status().ready()).isTrue();
    assertThat(followed).endsWith(2L);
  }

  @Test
  void itEndsWithAJobThatHasEndedEvenIfTheOwnerDiedBeforeItsMark() {
    startOwner();
    Standby standby = standby();
    pass(200, standby);

    commit("layout", true);
    ownerLives = false;
    pass(200, standby);

    assertThat(standby.outcome()).hasValue(new Standby.Outcome.JobEnded(false));
  }

  @Test
  void itEndsWithARunThatCaughtUpButALaterOneRunsAgain() {
    startOwner();
    Standby waiting = standby();
    pass(200, waiting);

    lease().leave(Departure.FINISHED);
    waiting.step();
    Standby later = standby();
    later.step();

    assertThat(waiting.outcome()).hasValue(new Standby.Outcome.JobEnded(false));
    assertThat(later.claimed()).isPresent();
  }

  @Test
  void itSaysWhyItWaitsAfterAStop() {
    startOwner();
    lease().leave(Departure.STOPPED);
    Standby standby = standby();

    pass(10_000, standby);

    assertThat(standby.outcome()).isEmpty();
    assertThat(standby.status().reason()).contains("on purpose", "strobe resume " + folder);
  }

  @Test
  void itDoesNotStartAfreshWhenTheCheckpointDisappears() throws IOException {
    startOwner();
    Standby standby = standby();
    pass(200, standby);
    ownerLives = false;

    Path elsewhere = Files.move(folder, folder.resolveSibling("elsewhere"));
    pass(10_000, standby);
    assertThat(standby.outcome()).isEmpty();
    assertThat(standby.status().ready()).isFalse();
    assertThat(folder).doesNotExist();

    Files.move(elsewhere, folder);
    pass(2200, standby);
    assertThat(standby.claimed()).isPresent();
  }

  @Test
  void itIsCutOffWhileALookHangsButNotWhileItTakesOver() {
    startOwner();
    Standby standby = standby();
    pass(200, standby);

    now += 30_000;
    assertThat(standby.status().activity()).isEqualTo(RoleStatus.Activity.CUT_OFF);
    assertThat(standby.status().ready()).isFalse();

    lease().leave(Departure.HANDED_OVER);
    standby.step();
    now += 30_000;
    assertThat(standby.status().activity()).isEqualTo(RoleStatus.Activity.TAKING_OVER);
  }

  private void startOwner() {
    owner = CheckpointFactory.openForJob(CheckpointStorage.inFolder(folder), SETTINGS, null, null);
    ownerLives = true;
    commit("layout", false);
  }

  private Lease lease() {
    return owner.lease().orElseThrow();
  }

  private void commit(String layout, boolean ended) {
    JobRecord.SavedStep step =
        new JobRecord.SavedStep(layout, new StepName(List.of()), List.of(), List.of(), Map.of());
    JobRecord record = new JobRecord(0, false, ended, Map.of(), Map.of("Step", step), null);
    owner.commit(++epoch, List.of(), record.encode());
  }

  private void pass(long millis, Standby standby) {
    for (long end = now + millis; now < end; now += 20) {
      if (ownerLives && now % 400 == 0) {
        lease().step(now);
      }
      standby.step();
      while (storesKeepUp && !background.isEmpty()) {
        background.remove(0).run();
      }
    }
  }

  private Standby standby() {
    return new Standby(
        new WatchedCheckpoint(CheckpointStorage.inFolder(folder), SETTINGS, null, null),
        new Standby.Candidate() {
          @Override
          public void refuseMisfit(Commit commit) {
            compared.add(commit.epoch());
            if (JobRecord.decode(commit.metadata()).steps().get("Step").layout().equals("misfit")) {
              throw new IllegalArgumentException("It does not fit");
            }
          }

          @Override
          public Optional<Checkpoint> takeOver(Supplier<Optional<Checkpoint>> claim) {
            return claim.get();
          }
        },
        commit -> followed.contains(commit.epoch()) || followed.add(commit.epoch()),
        background::add,
        new Clock() {
          @Override
          public long millis() {
            throw new AssertionError("A standby must not go by the wall clock");
          }

          @Override
          public long nanos() {
            return now * 1_000_000;
          }
        });
  }
}
