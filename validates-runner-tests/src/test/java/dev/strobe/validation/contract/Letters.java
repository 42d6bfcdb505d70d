package dev.strobe.validation.contract;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.runner.upgrade.OfflineCommit;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.Commit;
import dev.strobe.state.PinnedCommit;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.VersionedStore;
import dev.strobe.state.scratch.ScratchFolder;
import dev.strobe.validation.support.Job;
import java.util.ArrayList;
import java.util.List;

/** Reads and marks the dead letters in a test's checkpoint. */
final class Letters {
  record Letter(DeadLetter header, FailedCall call) {
    Object element() {
      return Codec.of(call.element().encoding().toCoder()).fromBytes(call.element().value());
    }
  }

  private Letters() {}

  static List<Letter> of(Job job) {
    List<Letter> found = new ArrayList<>();
    try (CheckpointReader reader = CheckpointReader.open(job.checkpoint().toString());
        ScratchFolder scratch = ScratchFolder.create()) {
      if (!reader.hasCommits()) {
        return found;
      }
      try (PinnedCommit pinned = reader.pin(null)) {
        for (StoreVersion version : pinned.commit().storesNamed(LetterStore.NAME)) {
          reader.read(
              version,
              scratch.path(),
              store -> {
                LetterStore letters = new LetterStore(store);
                letters
                    .list()
                    .forEach(
                        each ->
                            found.add(
                                new Letter(each, FailedCall.parse(letters.contentsOf(each)))));
              });
        }
      }
    }
    return found;
  }

  /** Marks all letters of a stopped job to be fed back. */
  static void markAll(Job job) {
    try (Checkpoint checkpoint = CheckpointFactory.open(job.checkpoint().toString())) {
      Commit last = checkpoint.latest().orElseThrow();
      try (OfflineCommit offline = new OfflineCommit(checkpoint, last.epoch() + 1)) {
        last.stores().stream()
            .filter(each -> !each.name().equals(LetterStore.NAME))
            .forEach(offline::keep);
        VersionedStore store = offline.open(LetterStore.NAME, LetterStore.RANGE, last.stores());
        LetterStore letters = new LetterStore(store);
        letters.list().forEach(letter -> letters.update(letter.markedToFeedBack()));
        offline.finish(store);
        offline.commit(JobRecord.decode(last.metadata()));
      }
    }
  }
}
