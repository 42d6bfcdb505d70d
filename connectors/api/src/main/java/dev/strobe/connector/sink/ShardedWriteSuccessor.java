package dev.strobe.connector.sink;

import java.io.IOException;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Sink} that takes the place of an exactly-once write of Beam's, which numbers the records
 * of each shard. A job that comes from another runner asks it how far that write has got.
 */
@Internal
public interface ShardedWriteSuccessor {
  /** Where it writes, as the names of Beam's transforms have it. Null if the records decide. */
  @Nullable String destination();

  /**
   * Returns the number of the last record that each shard has written, or nothing if the system
   * knows none of the writers. It changes nothing.
   *
   * @param writerIds the ids that some of the shards had taken
   */
  Map<Integer, Long> lastWritten(Map<Integer, String> writerIds)
      throws IOException, InterruptedException;
}
