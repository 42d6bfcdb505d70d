package dev.strobe.cli;

import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.PinnedCommit;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
    name = "savepoint",
    description = "Makes a self-contained, movable copy of a commit, even while its job runs.",
    footer = {
      "%nExample:",
      "  strobe savepoint /var/lib/job /backups/monday",
      "  java ... --fromSavepoint=/backups/monday --checkpointLocation=/var/lib/job2"
    })
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class Savepoint extends CheckpointCommand {
  record Made(String savepoint, String commit, long epoch, long bytes) {}

  private static final long BYTES_PER_REPORT = 256 << 20;

  @Parameters(index = "1", paramLabel = "FOLDER", description = "A new or empty folder.")
  private String folder;

  private long reportedBytes;

  @Override
  int run(CheckpointReader checkpoint) throws IOException {
    // Before the claim, which would stop a job that runs there.
    try (CheckpointReader target = CheckpointReader.open(folder)) {
      if (target.hasCommits()) {
        throw new IllegalArgumentException(
            folder + " holds a commit already. Give a new or empty folder.");
      }
    }
    Made made = pinned(checkpoint, pinned -> copy(checkpoint, pinned));
    report(
        made,
        List.of(
            "Saved commit %s (epoch %d, %,d bytes of state) in %s"
                .formatted(made.commit(), made.epoch(), made.bytes(), folder)));
    return ExitCode.OK;
  }

  private Made copy(CheckpointReader checkpoint, PinnedCommit pinned) {
    try (Checkpoint savepoint = Checkpoint.open(folder)) {
      savepoint.startFrom(checkpoint, pinned.commit(), this::showProgress);
    }
    return new Made(folder, pinned.name(), pinned.commit().epoch(), pinned.commit().sizeInBytes());
  }

  private void showProgress(long bytes, long total) {
    if (bytes - reportedBytes >= BYTES_PER_REPORT) {
      reportedBytes = bytes;
      say("Copied %,d of %,d MB".formatted(bytes / 1_000_000, total / 1_000_000));
    }
  }
}
