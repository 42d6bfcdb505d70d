package dev.strobe.execution.standby;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.operator.Clock;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.Commit;
import dev.strobe.state.OwnerState;
import dev.strobe.state.OwnershipLostException;
import dev.strobe.state.RetainedCommit;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.WatchedCheckpoint;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Waits beside a job's owner, follows its commits, and claims the checkpoint when the owner has
 * left or fallen silent.
 *
 * <p>Like the coordinator, it is owned by one thread and advances by {@link #step}. {@code
 * StandbyDriver} runs it in real time.
 */
public final class Standby {
  private static final Logger LOG = LoggerFactory.getLogger(Standby.class);

  /** A standby that is still loading its stores leaves the job to a warm one for so many looks. */
  private static final int LOOKS_WHILE_COLD = 10;

  /** A look that takes this long hangs. A takeover may take longer, since it converts state. */
  private static final long STUCK_MILLIS = 30_000;

  /** The job that this process would run. */
  public interface Candidate {
    /** Throws if the job's code cannot resume from the commit. It changes nothing. */
    void refuseMisfit(Commit commit);

    /** Whether the job would resume from the commit's {@link Commit#fallback}. */
    default boolean goesBack(Commit commit) {
      return false;
    }

    /**
     * Makes the last checks, calls {@code claim}, and makes what it gets fit the job's code. Empty
     * if the claim is.
     */
    Optional<Checkpoint> takeOver(Supplier<Optional<Checkpoint>> claim);
  }

  /** How the wait has ended. */
  public sealed interface Outcome {
    /** The caller now owns the checkpoint, and must step its lease and close it. */
    record TookOver(Checkpoint checkpoint) implements Outcome {}

    /** The job has ended in another process. */
    record JobEnded(boolean drained) implements Outcome {}
  }

  private final WatchedCheckpoint checkpoint;
  private final Candidate candidate;
  private final Follower follower;
  private final Clock clock;

  private @Nullable Outcome outcome;
  private boolean hasWaited;
  private int vacantLooks;
  private long readCommitsAt = Long.MIN_VALUE;
  private @Nullable String comparedName;
  private @Nullable List<?> comparedShape;
  private boolean goesBack;
  private volatile long lookedAt;
  private volatile boolean hasLooked;
  private volatile boolean takingOver;
  private volatile @Nullable RetainedCommit latest;
  private volatile Sight sight = new Sight(null, true, "It has yet to look at the checkpoint.");

  private record Sight(@Nullable OwnerState owner, boolean isSound, String reason) {}

  /**
   * Looks at nothing yet.
   *
   * @param warmUp brings this process's stores to a commit, and says whether that worked
   * @param background runs {@code warmUp}, which may still be under way at a takeover
   */
  public Standby(
      WatchedCheckpoint checkpoint,
      Candidate candidate,
      Predicate<Commit> warmUp,
      Executor background,
      Clock clock) {
    this.checkpoint = checkpoint;
    this.candidate = candidate;
    this.follower = new Follower(warmUp, background);
    this.clock = clock;
    this.lookedAt = clock.ticks();
  }

  /**
   * Looks at the checkpoint, and takes over if it is time. Returns when to call it again, which is
   * {@code NEVER} once there is an {@link #outcome}. It outlasts failures of storage.
   *
   * @throws IllegalArgumentException if the job does not fit the checkpoint
   * @throws CheckpointException if the checkpoint is damaged, or too new
   */
  public long step() {
    if (outcome != null) {
      return NEVER;
    }
    long now = clock.ticks();
    try {
      look(now);
    } catch (CheckpointException e) {
      if (e.isDamage()) {
        throw e;
      }
      see(new Sight(sight.owner(), false, "It cannot reach the checkpoint. " + e.getMessage()));
    } catch (OwnershipLostException e) {
      LOG.debug("Another process took over while this one did", e);
    }
    hasWaited = true;
    lookedAt = clock.ticks();
    hasLooked = true;
    takingOver = outcome instanceof Outcome.TookOver;
    return outcome == null ? now + checkpoint.pace().ownerMillis() : NEVER;
  }

  private void look(long now) {
    OwnerState owner = checkpoint.look(now);
    if (owner == OwnerState.NONE && sight.owner() != null && sight.owner() != OwnerState.NONE) {
      // Starting afresh would repeat all output, only because a volume is not mounted, say.
      see(new Sight(sight.owner(), false, "The checkpoint's claims have disappeared."));
      return;
    }
    if (owner.isVacant() || now >= readCommitsAt) {
      readCommit();
      readCommitsAt = now + checkpoint.pace().commitsMillis();
    }
    // A run with --availableNow leaves a job that the next run continues.
    if (outcome == null && owner == OwnerState.FINISHED && hasSeenItRun()) {
      outcome = new Outcome.JobEnded(/* drained= */ false);
    }
    if (outcome != null) {
      LOG.warn("The job at {} has ended, so this standby ends too.", checkpoint.location());
    } else if (owner.isVacant()) {
      takeOver(owner, now);
    } else {
      vacantLooks = 0;
      follow(now);
      see(new Sight(owner, true, reasonFor(owner)));
    }
  }

  private boolean hasSeenItRun() {
    return sight.owner() != null && sight.owner() != OwnerState.FINISHED;
  }

  private void readCommit() {
    RetainedCommit found = checkpoint.readLatest().orElse(null);
    if (found != null && !found.equals(latest)) {
      latest = found;
      JobRecord record = JobRecord.decode(found.commit().metadata());
      if (record.ended()) {
        outcome = new Outcome.JobEnded(record.draining());
      }
    }
  }

  private void follow(long now) {
    RetainedCommit newest = latest;
    if (newest == null) {
      return;
    }
    if (!newest.name().equals(comparedName)) {
      List<?> shape = shapeOf(newest.commit());
      if (!shape.equals(comparedShape)) {
        candidate.refuseMisfit(newest.commit());
        goesBack = candidate.goesBack(newest.commit());
        comparedShape = shape;
      }
      comparedName = newest.name();
    }
    Commit start = goesBack ? newest.commit().reverted().orElseThrow() : newest.commit();
    follower.offer(start, checkpoint.commitsSeen(), now);
  }

  /** What can change the verdict of an upgrade's comparison: a step that has no state may go. */
  private static List<?> shapeOf(Commit commit) {
    JobRecord record = JobRecord.decode(commit.metadata());
    return List.of(
        record.renames(),
        commit.fallback() == null ? 0 : commit.lastFinal().epoch(),
        record.steps().entrySet().stream()
            .map(
                step ->
                    List.of(
                        step.getKey(),
                        step.getValue().layout(),
                        step.getValue().samples().keySet(),
                        step.getValue().isComplete(),
                        commit.storesNamed(step.getKey()).stream().allMatch(StoreVersion::isEmpty)))
            .toList());
  }

  private void takeOver(OwnerState owner, long now) {
    if (!follower.lag(now).isWarm() && vacantLooks++ < LOOKS_WHILE_COLD) {
      return;
    }
    candidate
        .takeOver(this::claim)
        .ifPresent(
            claimed -> {
              if (hasWaited) {
                LOG.warn("Taking over the job at {}. {}", checkpoint.location(), reasonFor(owner));
              }
              outcome = new Outcome.TookOver(claimed);
            });
  }

  private Optional<Checkpoint> claim() {
    Optional<Checkpoint> claimed = checkpoint.claim();
    takingOver = claimed.isPresent();
    return claimed;
  }

  private String reasonFor(OwnerState owner) {
    return switch (owner) {
      case RUNNING -> "Another process runs the job.";
      case COMMAND -> "A command is changing the checkpoint.";
      case WITHOUT_LEASE ->
          "The owner is an older Strobe, which keeps no lease. It counts as gone once it has made no commit for 10 seconds.";
      case STOPPED ->
          "The job was stopped on purpose. To have a standby go on with it, run: strobe resume "
              + checkpoint.location();
      case NONE -> "It has no owner.";
      case HANDED_OVER -> "Its owner has handed it over.";
      case LET_GO -> "Its owner has let go of it.";
      case FINISHED -> "Its last run has caught up.";
      case SILENT -> "Its owner has given no sign of life for the term of its lease.";
    };
  }

  private void see(Sight next) {
    boolean isNews = next.owner() != sight.owner() || next.isSound() != sight.isSound();
    if (isNews && !Thread.currentThread().isInterrupted()) {
      LOG.warn("Standing by for the job at {}. {}", checkpoint.location(), next.reason());
    }
    sight = next;
  }

  /** Empty while it waits. */
  public Optional<Outcome> outcome() {
    return Optional.ofNullable(outcome);
  }

  /** The checkpoint, if the outcome is a takeover. */
  public Optional<Checkpoint> claimed() {
    return outcome instanceof Outcome.TookOver won
        ? Optional.of(won.checkpoint())
        : Optional.empty();
  }

  /** Goes back to waiting, after the checkpoint that it took over was lost and is closed. */
  public void waitAgain() {
    outcome = null;
    lookedAt = clock.ticks();
    hasLooked = false;
    takingOver = false;
    vacantLooks = 0;
    readCommitsAt = Long.MIN_VALUE;
    follower.forget();
    sight = new Sight(OwnerState.RUNNING, true, "Another process has taken the job over.");
  }

  /** The newest commit that it has seen. Any thread may call this. */
  public Optional<Commit> lastCommit() {
    return Optional.ofNullable(latest).map(RetainedCommit::commit);
  }

  /** Any thread may call this. */
  public RoleStatus status() {
    Sight seen = sight;
    long now = clock.ticks();
    Follower.Lag lag = follower.lag(now);
    boolean reaches = seen.isSound() && now - lookedAt < STUCK_MILLIS;
    RoleStatus.Activity waiting =
        reaches ? RoleStatus.Activity.WAITING : RoleStatus.Activity.CUT_OFF;
    RoleStatus.Activity activity = takingOver ? RoleStatus.Activity.TAKING_OVER : waiting;
    return new RoleStatus(
        RoleStatus.Role.STANDBY,
        activity,
        seen.owner(),
        activity == RoleStatus.Activity.WAITING
            && hasLooked
            && seen.owner() != null
            && lag.isWarm(),
        lag.commits(),
        lag.millis(),
        seen.reason());
  }
}
