package dev.strobe.validation.simulation;

import dev.strobe.execution.plan.Scale;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Checks the promises that the output cannot show: a hand-over repeats no work, a stop or a drain
 * holds, and a scale lasts. Claims are compared by their paths, which sort by generation.
 */
final class RoleChecker {
  static final String HAND_OVER = "hand-over";
  static final String STOPPED = "stop on purpose";
  static final String DRAIN_GOES_ON = "drain goes on in another process";
  static final String SCALE_LASTS = "scale outlasts its process";

  private final Environment environment;
  private final BitSet handedOver = new BitSet();
  private final List<Scale> scales = new ArrayList<>();
  private int confirmedScale = -1;
  private String handedOverBy = "";
  private String stoppedClaim;
  private String newestPlainClaim = "";
  private String drainingClaim;
  private boolean hasEnded;

  RoleChecker(Environment environment) {
    this.environment = environment;
  }

  /** An attempt has stopped with a commit, so no later owner may read these records again. */
  void stoppedCleanly(String claim, BitSet read) {
    if (claim.compareTo(handedOverBy) >= 0) {
      handedOverBy = claim;
      handedOver.or(read);
    }
  }

  void reads(String claim, int record) {
    environment.require(
        claim.compareTo(handedOverBy) < 0 || !handedOver.get(record),
        "A record is read again after a clean stop");
    environment.require(
        drainingClaim == null || claim.compareTo(drainingClaim) <= 0,
        "A job reads again after its drain was committed");
  }

  /** The owner's mark of a stop is on the disk, and nobody has claimed the checkpoint since. */
  void stopped(String claim) {
    environment.happened(STOPPED);
    stoppedClaim = claim;
  }

  boolean isStopped() {
    return stoppedClaim != null && newestPlainClaim.compareTo(stoppedClaim) <= 0;
  }

  void resumed() {
    stoppedClaim = null;
  }

  /** A start without {@code --standby} ends any earlier stop. */
  void plainStartClaims(String claim) {
    newestPlainClaim = claim.compareTo(newestPlainClaim) > 0 ? claim : newestPlainClaim;
  }

  void standbyOwns(String claim, boolean hadEndedBeforeItsLook) {
    environment.require(
        !isStopped() || claim.compareTo(stoppedClaim) <= 0,
        "A standby revives a job that was stopped on purpose");
    environment.require(!hadEndedBeforeItsLook, "A standby revives a job that has ended");
  }

  void committedDrain(String claim) {
    if (drainingClaim == null) {
      drainingClaim = claim;
    } else if (claim.compareTo(drainingClaim) > 0) {
      environment.faults.add(DRAIN_GOES_ON);
    }
  }

  /** Whether any commit has said that the job drains. */
  boolean isDrained() {
    return drainingClaim != null;
  }

  /** The end is recorded, or else someone has started the ended job again by hand. */
  void setEnded(boolean ended) {
    hasEnded = ended;
  }

  boolean hasEnded() {
    return hasEnded;
  }

  /** Returns what to run once the scale is committed. */
  Runnable asksFor(Scale scale) {
    int index = scales.size();
    scales.add(scale);
    return () -> confirmedScale = Math.max(confirmedScale, index);
  }

  int confirmedScale() {
    return confirmedScale;
  }

  /** For a process with the same options as all before it. */
  void startsWith(Scale scale, int confirmedBeforeItsClaim) {
    if (confirmedBeforeItsClaim >= 0) {
      environment.happened(SCALE_LASTS);
      environment.require(
          scales.lastIndexOf(scale) >= confirmedBeforeItsClaim, "A committed scale is forgotten");
    }
  }
}
