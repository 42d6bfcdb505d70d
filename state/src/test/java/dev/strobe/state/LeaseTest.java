package dev.strobe.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both sides of the lease, on a manual clock. */
class LeaseTest {
  private static final long MINUTE = 60_000;

  private final MemoryStorage storage = new MemoryStorage();
  private final CheckpointSettings settings =
      TestJob.settings(CheckpointThreads.simulatedBy(Runnable::run), millis -> {}, 1 << 20, 64);
  private final Map<Lease, Long> owners = new LinkedHashMap<>();
  private long now;

  @Test
  void anOwnerWithoutAStandbyWritesNothing() {
    Checkpoint job = startJob();
    storage.created.clear();

    pass(MINUTE, null);

    assertThat(storage.created).isEmpty();
    assertThat(leaseOf(job).isWatched()).isFalse();
  }

  @Test
  void aStandbyWaitsWhileTheOwnerLivesAndNoticesItsDeathWithinTheTerm() {
    Checkpoint job = startJob();
    WatchedCheckpoint standby = standby();
    assertThat(pass(2 * MINUTE, standby)).containsOnly(OwnerState.RUNNING);
    assertThat(storage.paths(".lease")).hasSize(1);

    owners.remove(leaseOf(job));

    assertThat(millisUntilSilent(standby)).isBetween(1600L, 2100L);
    assertThat(standby.claim()).isPresent();
  }

  @Test
  void theOwnerStatesTheTerm() {
    CheckpointFactory.openForJob(storage, settings, null, Duration.ofSeconds(30));

    assertThat(millisUntilSilent(standby())).isBetween(30_000L, 30_100L);
  }

  @Test
  void theOwnerStopsRenewingOnceTheStandbyIsGone() {
    startJob();
    pass(1000, standby());

    pass(2 * MINUTE, null);

    assertThat(storage.files.keySet()).allMatch(path -> path.endsWith(".claim"));
  }

  @Test
  void aPauseOrAnOutageOfTheStandbyDoesNotCountAgainstTheOwner() {
    startJob();
    WatchedCheckpoint standby = standby();
    pass(1000, standby);

    now += MINUTE;
    assertThat(pass(3000, standby)).containsOnly(OwnerState.RUNNING);

    storage.fault =
        (step, path) -> {
          throw new IOException("Cut off");
        };
    for (int second = 0; second < 60; second++) {
      pass(1000, null);
      assertThatThrownBy(() -> standby.look(now)).isInstanceOf(CheckpointException.class);
    }
    storage.heal();
    assertThat(pass(3000, standby)).containsOnly(OwnerState.RUNNING);
  }

  @ParameterizedTest
  @CsvSource({"HANDED_OVER,HANDED_OVER", "LET_GO,LET_GO", "FINISHED,FINISHED", "STOPPED,STOPPED"})
  void theNextLookShowsHowTheOwnerLeft(Departure how, OwnerState seen) {
    Checkpoint job = startJob();
    leaseOf(job).leave(how);
    job.close();

    assertThat(standby().look(now)).isEqualTo(seen);
  }

  @Test
  void ofSeveralStandbysOneWinsAndTheOwnerLearnsOfIt() {
    Checkpoint job = startJob();
    List<OwnershipLostException> losses = new ArrayList<>();
    leaseOf(job).whenLost(losses::add);
    owners.clear();
    List<WatchedCheckpoint> standbys = List.of(standby(), standby(), standby());
    standbys.forEach(this::millisUntilSilent);

    // The second claims just as the first is about to.
    List<Optional<Checkpoint>> claims = new ArrayList<>();
    beforeTheNextClaim(() -> claims.add(standbys.get(1).claim()));
    claims.add(standbys.get(0).claim());
    claims.add(standbys.get(2).claim());

    assertThat(claims).map(Optional::isPresent).containsExactly(true, false, false);
    claims.get(0).orElseThrow().confirmOwnership();
    assertThat(standbys.get(0).look(now)).isEqualTo(OwnerState.RUNNING);
    assertThat(leaseOf(job).step(now)).isEqualTo(Long.MAX_VALUE);
    assertThat(losses).hasSize(1);
    leaseOf(job).leave(Departure.STOPPED);
    assertThat(storage.paths(".stop")).isEmpty();
  }

  @Test
  void aRenewalAfterTheLastLookPreventsTheClaim() {
    Checkpoint job = startJob();
    owners.clear();
    WatchedCheckpoint standby = standby();
    millisUntilSilent(standby);

    leaseOf(job).step(now);

    assertThat(standby.claim()).isEmpty();
    job.confirmOwnership();
  }

  @Test
  void aStopThatCrossesAClaimHolds() {
    Checkpoint job = startJob();
    owners.clear();
    WatchedCheckpoint standby = standby();
    millisUntilSilent(standby);
    beforeTheNextClaim(() -> leaseOf(job).leave(Departure.STOPPED));

    assertThat(standby.claim()).isEmpty();
    assertThat(pass(5000, standby)).containsOnly(OwnerState.STOPPED);
  }

  @Test
  void aStopHoldsIfTheStandbyWhoseClaimItCrossedDies() {
    Checkpoint job = startJob();
    leaseOf(job).leave(Departure.STOPPED);
    new CheckpointFiles(storage, millis -> {}, Duration.ZERO)
        .write(
            new FileId(FileKind.CLAIM, 2, 0),
            List.<Content>of(out -> out.write(Claim.ofThisProcess(true, 2000).encode())));
    WatchedCheckpoint standby = standby();

    assertThat(pass(MINUTE, standby)).containsOnly(OwnerState.STOPPED);

    assertThat(Stops.lift(standby.reader())).isTrue();
    millisUntilSilent(standby);
    assertThat(standby.claim()).isPresent();
  }

  @Test
  void theStopOfAReplacedOwnerDoesNotKeepTheJobDownAfterALaterCommand() {
    Checkpoint replaced = startJob();
    Checkpoint job = startJob();
    job.commit(1, List.of(), new byte[0]);
    leaseOf(replaced).leave(Departure.STOPPED);
    leaseOf(job).leave(Departure.HANDED_OVER);

    CheckpointFactory.open(storage, settings).close();

    assertThat(pass(MINUTE, standby())).endsWith(OwnerState.SILENT);
  }

  @Test
  void aCommandIsNotDisplacedAndTheStandbyFollowsIt() {
    leaseOf(startJob()).leave(Departure.HANDED_OVER);
    Checkpoint command = keep(CheckpointFactory.open(storage, settings));
    WatchedCheckpoint standby = standby();
    assertThat(pass(MINUTE, standby)).containsOnly(OwnerState.COMMAND);

    command.close();

    assertThat(standby.look(now)).isEqualTo(OwnerState.LET_GO);
  }

  @Test
  void aStopOutlastsACommandUntilItIsLifted() {
    leaseOf(startJob()).leave(Departure.STOPPED);
    try (Checkpoint command = CheckpointFactory.open(storage, settings)) {
      command.commit(1, List.of(), new byte[0]);
    }
    assertThat(storage.paths(".claim")).hasSize(1);
    WatchedCheckpoint standby = standby();
    assertThat(pass(MINUTE, standby)).containsOnly(OwnerState.STOPPED);

    assertThat(Stops.lift(standby.reader())).isTrue();

    assertThat(Stops.lift(standby.reader())).isFalse();
    millisUntilSilent(standby);
    assertThat(standby.claim()).isPresent();
  }

  @Test
  void aJobThatStartsEndsAStop() {
    leaseOf(startJob()).leave(Departure.STOPPED);

    startJob();

    assertThat(standby().look(now)).isEqualTo(OwnerState.RUNNING);
    assertThat(storage.paths(".stop")).isEmpty();
  }

  @Test
  void anOwnerOfFormatOneLivesWhileItCommitsAndFindsNoNewFile() {
    CheckpointFiles files = new CheckpointFiles(storage, millis -> {}, Duration.ZERO);
    files.write(new FileId(FileKind.CLAIM, 1, 0), List.<Content>of(out -> out.write(new byte[16])));
    WatchedCheckpoint standby = standby();
    for (int number = 1; number < 5; number++) {
      assertThat(pass(9000, standby)).containsOnly(OwnerState.WITHOUT_LEASE);
      files.write(new FileId(FileKind.COMMIT, 1, number), List.<Content>of(out -> {}));
    }

    assertThat(millisUntilSilent(standby)).isBetween(10_000L, 10_100L);
    assertThat(storage.files.keySet()).allMatch(path -> path.matches(".*\\.(claim|commit)"));
  }

  @Test
  void foreignFilesAreRefusedBeforeTheWait() {
    startJob();
    storage.files.put("notes.txt", new byte[0]);

    assertThatIllegalArgumentException().isThrownBy(this::standby).withMessageContaining("notes");
  }

  @Test
  void whereRequestsCostMoneyAnIdleJobsLeaseMakesNone() {
    storage.charges = true;
    Checkpoint job = startJob();
    Map<String, Integer> requests = countRequests();

    for (int check = 0; check < 60; check++) {
      pass(check % 2 == 0 ? 10_000 : 13_000, null);
      job.confirmOwnership();
    }

    assertThat(requests).isEqualTo(Map.of("list", 60));
  }

  /** The manual gives these numbers. */
  @Test
  void whereRequestsCostMoneyAStandbyMakesFew() {
    storage.charges = true;
    Checkpoint job = startJob();
    pass(3000, null);
    WatchedCheckpoint standby = standby();
    assertThat(pass(MINUTE, standby)).containsOnly(OwnerState.RUNNING);
    Map<String, Integer> requests = countRequests();

    assertThat(pass(60 * MINUTE, standby)).containsOnly(OwnerState.RUNNING);

    assertThat(requests.get("list")).isEqualTo(3600 + 1800);
    assertThat(requests.get("create")).isBetween(1800, 1825);
    assertThat(requests).containsOnlyKeys("list", "create", "created", "delete");
    owners.remove(leaseOf(job));
    assertThat(millisUntilSilent(standby)).isBetween(8000L, 11_000L);
  }

  @Test
  void theGuardOfARepairFindsAnIdleJobButNotOneThatHasLeftOrDied() throws InterruptedException {
    Checkpoint job = startJob();
    job.commit(1, List.of(), new byte[0]);
    CheckpointAudit audit = new CheckpointAudit(standby().reader());
    CheckpointSettings.Sleeper sleeper = millis -> pass(millis, null);
    assertThat(audit.signOfJob(sleeper)).hasValue("it is renewing its lease");

    owners.clear();
    assertThat(audit.signOfJob(sleeper)).isEmpty();

    leaseOf(job).leave(Departure.STOPPED);
    long before = now;
    assertThat(audit.signOfJob(sleeper)).isEmpty();
    assertThat(now).isEqualTo(before);
  }

  private Checkpoint startJob() {
    return keep(CheckpointFactory.openForJob(storage, settings, null, null));
  }

  private Checkpoint keep(Checkpoint checkpoint) {
    owners.put(leaseOf(checkpoint), now);
    return checkpoint;
  }

  private static Lease leaseOf(Checkpoint checkpoint) {
    return checkpoint.lease().orElseThrow();
  }

  private WatchedCheckpoint standby() {
    return new WatchedCheckpoint(storage, settings, null, null);
  }

  /** Steps the owners and the standby, if any, and returns what that saw. */
  private List<OwnerState> pass(long millis, WatchedCheckpoint standby) {
    List<OwnerState> seen = new ArrayList<>();
    long interval = storage.charges ? 1000 : 100;
    for (long end = now + millis; now < end; now += interval) {
      if (standby != null) {
        seen.add(standby.look(now));
      }
      owners.replaceAll((lease, due) -> due <= now ? lease.step(now) : due);
    }
    return seen;
  }

  private long millisUntilSilent(WatchedCheckpoint standby) {
    long start = now;
    long lookedAt = now;
    while (!pass(1, standby).contains(OwnerState.SILENT)) {
      assertThat(now - start).isLessThan(MINUTE);
      lookedAt = now;
    }
    return lookedAt - start;
  }

  private void beforeTheNextClaim(Runnable rival) {
    storage.fault =
        (step, path) -> {
          if (step.equals("create") && path.endsWith(".claim")) {
            storage.heal();
            rival.run();
          }
        };
  }

  private Map<String, Integer> countRequests() {
    Map<String, Integer> requests = new TreeMap<>();
    storage.fault = (step, path) -> requests.merge(step, 1, Integer::sum);
    return requests;
  }
}
