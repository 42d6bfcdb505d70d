package dev.strobe.cli;

import dev.strobe.runner.inspect.Savepoints;
import dev.strobe.state.CheckpointReader;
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

  private static final long BYTES_PER_REPORT = 256 << 20;

  @Parameters(index = "1", paramLabel = "FOLDER", description = "A new or empty folder.")
  private String folder;

  private long reportedBytes;

  @Override
  int run(CheckpointReader checkpoint) throws IOException {
    Savepoints.Made made =
        pinned(
            checkpoint, pinned -> Savepoints.copy(checkpoint, pinned, folder, this::showProgress));
    report(
        made,
        List.of(
            "Saved commit %s (epoch %d, %,d bytes of state) in %s"
                .formatted(made.commit(), made.epoch(), made.bytes(), made.savepoint())));
    return ExitCode.OK;
  }

  private void showProgress(long bytes, long total) {
    if (bytes - reportedBytes >= BYTES_PER_REPORT) {
      reportedBytes = bytes;
      warn("Copied %,d of %,d MB".formatted(bytes / 1_000_000, total / 1_000_000));
    }
  }
}
