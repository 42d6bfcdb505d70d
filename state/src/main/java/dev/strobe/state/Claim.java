package dev.strobe.state;

import dev.strobe.state.format.FileId;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a claim says of its owner.
 *
 * <pre>
 * claim = random:u64 processId:u64 isJob:u8 termMillis:u32
 * </pre>
 *
 * Version 1 ends after the process id. The random number lets a process whose write timed out tell
 * its own claim from a rival's.
 *
 * @param isJob false for a command, such as a repair
 * @param termMillis the term of the owner's {@link Lease}, or 0 if it keeps none
 */
record Claim(long random, long processId, boolean isJob, int termMillis) {

  static Claim ofThisProcess(boolean isJob, int termMillis) {
    return new Claim(
        ThreadLocalRandom.current().nextLong(), ProcessHandle.current().pid(), isJob, termMillis);
  }

  static Claim read(FileId file, CheckpointFiles files) {
    ByteBuffer in = ByteBuffer.wrap(files.readOnlySection(file));
    long random = in.getLong();
    long processId = in.getLong();
    return in.hasRemaining()
        ? new Claim(random, processId, in.get() != 0, in.getInt())
        : new Claim(random, processId, true, 0);
  }

  boolean hasLease() {
    return termMillis > 0;
  }

  byte[] encode() {
    return ByteBuffer.allocate(2 * Long.BYTES + 1 + Integer.BYTES)
        .putLong(random)
        .putLong(processId)
        .put((byte) (isJob ? 1 : 0))
        .putInt(termMillis)
        .array();
  }
}
