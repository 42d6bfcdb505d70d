package dev.strobe.clustertests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.state.BulkLoader;
import dev.strobe.state.ByteStore;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.Commit;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.Stores;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stores that were loaded in bulk, on a real S3 server and on HDFS. */
@Tag("slow")
class BulkLoadTest {
  private static final KeyGroupRange RANGE = new KeyGroupRange(0, 1);
  private static final int ENTRIES = 30_000;

  @TempDir Path scratch;

  @Test
  void onS3() throws IOException {
    loadAndRestore(S3Server.newLocation());
  }

  @Test
  void onHdfs(@TempDir Path folder) throws IOException {
    Network.requireLoopbackOnly();
    try (var hdfs = new MiniDFSCluster.Builder(new Configuration(), folder.toFile()).build()) {
      loadAndRestore(hdfs.getURI() + "/job");
    }
  }

  private void loadAndRestore(String location) {
    try (Checkpoint checkpoint = CheckpointFactory.open(location);
        var loader =
            new BulkLoader(checkpoint, scratch, new BulkLoader.Sizes(1 << 20, 1000, 20 << 20))) {
      int store = loader.addStore("step", RANGE);
      BulkLoader.Writer writer = loader.newWriter();
      for (int i = 0; i < ENTRIES; i++) {
        writer.put(store, 0, bytes(i, 4), bytes(i, 1000));
      }
      checkpoint.commit(
          1, loader.finish(1, tasks -> tasks.parallelStream().forEach(Runnable::run)), new byte[0]);
    }
    // Closing has purged the checkpoint.
    try (Checkpoint checkpoint = CheckpointFactory.open(location);
        Stores stores = new Stores(checkpoint, scratch, 16 << 20)) {
      Commit commit = checkpoint.latest().orElseThrow();
      assertThat(commit.stores().get(0).snapshot()).hasSizeGreaterThan(2);
      ByteStore store = stores.open("step", RANGE, commit.stores());
      for (int i = 0; i < ENTRIES; i += 7) {
        assertThat(store.get(bytes(i, 4))).isEqualTo(bytes(i, 1000));
      }
    }
  }

  private static byte[] bytes(int number, int length) {
    return ByteBuffer.allocate(length).putInt(number).array();
  }
}
