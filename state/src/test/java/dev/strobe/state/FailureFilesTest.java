package dev.strobe.state;

import static dev.strobe.state.TestJob.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailureFilesTest {
  @TempDir Path folder;

  private Checkpoint claim() {
    return CheckpointFactory.open(folder.resolve("job").toString());
  }

  @Test
  void aFailureIsPrivateAndOutlivesPurgesButIsNotCopiedToASavepoint() throws IOException {
    Path saved;
    try (Checkpoint first = claim()) {
      saved = Path.of(first.saveFailure(bytes("the case")));
    }
    try (Checkpoint second = claim()) {
      second.commit(1, List.of(), bytes("job"));
    }
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(saved)))
        .isEqualTo("rw-------");
    assertThat(FailureFiles.read(saved.toString()).payload()).isEqualTo(bytes("the case"));
    assertThat(FailureFiles.read(saved.toString()).location()).isEqualTo(folder + "/job/");
    assertThat(FailureFiles.read(folder + "/job").name()).isEqualTo(saved.toString());

    try (CheckpointReader reader = CheckpointReader.open(folder + "/job");
        PinnedCommit pinned = reader.pin(null);
        Checkpoint savepoint = CheckpointFactory.open(folder + "/copy")) {
      savepoint.startFrom(reader, pinned.commit(), (bytes, total) -> {});
    }
    assertThatThrownBy(() -> FailureFiles.read(folder + "/copy"))
        .hasMessageContaining("There is no saved failure");

    Path moved = Files.move(saved, folder.resolve("for a colleague.failure"));
    assertThat(FailureFiles.read(moved.toString()).payload()).isEqualTo(bytes("the case"));
  }

  @Test
  void onlyTheNewestAreKeptAndAReplacedOwnerSavesNone() {
    try (Checkpoint old = claim();
        Checkpoint owner = claim()) {
      for (int i = 0; i < FailureFiles.KEPT + 3; i++) {
        owner.saveFailure(new byte[] {(byte) i});
      }
      assertThatThrownBy(() -> old.saveFailure(bytes("late")))
          .isInstanceOf(OwnershipLostException.class);
      assertThat(folder.resolve("job/failures").toFile().list()).hasSize(FailureFiles.KEPT);
      assertThat(owner.deleteFailures(payload -> payload[0] <= 4)).isEqualTo(2);
      assertThat(FailureFiles.read(folder + "/job").payload())
          .containsExactly(FailureFiles.KEPT + 2);
    }
  }
}
