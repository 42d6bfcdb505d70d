package dev.strobe.runner.upgrade;

import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.StoreChanges;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses whether a job resumes from a provisional commit or from its fallback. Nothing was
 * processed between the two, so either is complete, but the upgrade may have dropped what the old
 * code needs.
 *
 * @param upgrade the comparison with the chosen commit
 * @param goesBack whether that is the fallback
 */
public record Resumption(Upgrade upgrade, boolean goesBack) {
  private static final Logger LOG = LoggerFactory.getLogger(Resumption.class);

  /** Compares the job with the latest commit, and with its fallback. It changes nothing. */
  public static Resumption of(Commit latest, String location, NewJob job) {
    Upgrade onward = new Upgrade(latest, location, job);
    return latest
        .reverted()
        .map(reverted -> new Upgrade(reverted, location, job))
        .filter(back -> isBetter(back, onward))
        .map(back -> new Resumption(back, true))
        .orElseGet(() -> new Resumption(onward, false));
  }

  /** A source that was added may have chosen its start, and would choose a later one next time. */
  private static boolean isBetter(Upgrade back, Upgrade onward) {
    return back.fit() != Upgrade.Fit.NONE
        && back.fit().compareTo(onward.fit()) >= 0
        && back.resumedSources().containsAll(onward.resumedSources());
  }

  /** This choice, if it was made for the same commit. */
  public Optional<Resumption> reusedFor(Commit latest) {
    return (goesBack ? latest.reverted() : Optional.of(latest))
        .flatMap(upgrade::reusedFor)
        .map(same -> this);
  }

  /** Makes the checkpoint's latest commit, which must be the one compared, fit the job. */
  public void applyTo(Checkpoint checkpoint) {
    if (goesBack) {
      Commit reverted = checkpoint.latest().flatMap(Commit::reverted).orElseThrow();
      LOG.warn("Undoing the last upgrade, since its code has processed nothing.");
      checkpoint.commit(
          reverted.epoch(),
          reverted.stores().stream().map(StoreChanges::keeping).toList(),
          reverted.metadata());
    }
    upgrade.applyTo(checkpoint);
  }
}
