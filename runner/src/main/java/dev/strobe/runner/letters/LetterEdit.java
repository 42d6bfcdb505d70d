package dev.strobe.runner.letters;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.runner.upgrade.OfflineCommit;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.Commit;
import dev.strobe.state.PinnedCommit;
import dev.strobe.state.VersionedStore;
import java.util.List;

/** A change to the dead letters in a stopped job's checkpoint. */
public enum LetterEdit {
  DISCARD,

  /** Only marks them. The job deletes each in the commit that holds the effects of its call. */
  FEED_BACK;

  /**
   * Returns how many letters it would change.
   *
   * @throws IllegalArgumentException if the change cannot be made
   */
  public int check(CheckpointReader checkpoint, LetterChoice choice) {
    try (PinnedCommit pinned = checkpoint.pin(null)) {
      int count = new CommittedLetters(checkpoint, pinned.commit()).list(choice).size();
      if (count > 0) {
        refuseEndedJob(JobRecord.decode(pinned.commit().metadata()));
      }
      return count;
    }
  }

  /** Takes the checkpoint, makes one commit, and returns how many letters that has changed. */
  public int commit(String location, LetterChoice choice) {
    // Only the job knows its --retainedCommits.
    CheckpointSettings keepAll =
        CheckpointSettings.defaults().withRetainedCommits(Integer.MAX_VALUE);
    try (Checkpoint checkpoint = CheckpointFactory.open(location, keepAll, null)) {
      // A job may have committed since the check, so all is read again under the claim.
      Commit last = checkpoint.latest().orElseThrow();
      JobRecord record = JobRecord.decode(last.metadata());
      refuseEndedJob(record);
      try (OfflineCommit next = new OfflineCommit(checkpoint, last.epoch() + 1)) {
        VersionedStore bytes = next.open(LetterStore.NAME, LetterStore.RANGE, last.stores());
        LetterStore store = new LetterStore(bytes);
        List<DeadLetter> chosen = choice.among(store.list());
        chosen.forEach(
            this == DISCARD ? store::discard : letter -> store.update(letter.markedToFeedBack()));
        if (store.isEmpty()) {
          bytes.clear();
        }
        last.stores().stream()
            .filter(other -> !other.name().equals(LetterStore.NAME))
            .forEach(next::keep);
        next.finish(bytes);
        next.commit(record);
        return chosen.size();
      }
    }
  }

  private void refuseEndedJob(JobRecord record) {
    if (this == FEED_BACK && (record.draining() || record.isComplete())) {
      throw new IllegalArgumentException(
          "The job was drained or has finished, so it takes no more input. Export the letters, and give their elements to a new job.");
    }
  }
}
