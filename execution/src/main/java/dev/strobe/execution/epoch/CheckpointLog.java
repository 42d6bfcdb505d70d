package dev.strobe.execution.epoch;

import dev.strobe.execution.operator.Clock;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.StoreChanges;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A commit log that writes to a checkpoint, and skips epochs in which nothing happened. */
public final class CheckpointLog implements CommitLog {
  /** How often an idle job checks that it owns the checkpoint, if each request costs money. */
  private static final long CHARGED_CHECK_MILLIS = 10_000;

  private final Checkpoint checkpoint;
  private final Clock clock;
  private long checkedAt;

  public CheckpointLog(Checkpoint checkpoint, Clock clock) {
    this.checkpoint = checkpoint;
    this.clock = clock;
  }

  @Override
  public boolean commit(long epoch, List<StoreChanges> changes, byte[] record, Activity activity) {
    boolean unchanged =
        activity == Activity.IDLE
            && checkpoint.isDurable()
            && checkpoint
                .latest()
                .filter(last -> StoreChanges.changeNothing(changes, last))
                .isPresent();
    if (!unchanged) {
      checkpoint.commit(
          epoch,
          changes,
          record,
          activity == Activity.WORKED ? null : fallbackFor(changes, record));
      checkedAt = clock.ticks();
      return true;
    }
    changes.forEach(StoreChanges::skip);
    if (!checkpoint.chargesByRequest() || clock.ticks() >= checkedAt + CHARGED_CHECK_MILLIS) {
      checkpoint.confirmOwnership();
      checkedAt = clock.ticks();
    }
    return false;
  }

  /**
   * New code that has processed nothing has proved nothing, so the old code keeps its commit. With
   * the same layouts it needs none, and a reset transform would get its state back by mistake.
   */
  private @Nullable Commit fallbackFor(List<StoreChanges> changes, byte[] record) {
    return checkpoint
        .latest()
        .filter(last -> checkpoint.isDurable() && StoreChanges.writeNothing(changes, last))
        .map(Commit::lastFinal)
        .filter(before -> !layoutsIn(before.metadata()).equals(layoutsIn(record)))
        .orElse(null);
  }

  private static Map<String, String> layoutsIn(byte[] record) {
    return JobRecord.decode(record).steps().entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, step -> step.getValue().layout()));
  }
}
