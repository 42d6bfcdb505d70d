package dev.strobe.clustertests;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.testing.Job;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlinkImportOnSparkTest {
  @Test
  void theExecutorsFindTheStateThatTheDriverHasImported(
      @TempDir Path savepoint, @TempDir File checkpoint) throws IOException {
    try (CheckpointStorage storage = CheckpointStorage.inFolder(savepoint)) {
      var unused = JobFromFlink.copySavepointTo(storage);
    }
    Job.runToEnd(JobFromFlink.pipeline(savepoint.toString(), checkpoint, "--cluster=local[2]"));
  }
}
