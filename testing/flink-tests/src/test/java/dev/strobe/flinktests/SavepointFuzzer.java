package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.Savepoints;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Damages one file of a savepoint at a time, and reads it all. The reader must refuse it by name,
 * or else find as many entries as before. It must not allocate much more than it does for the
 * original.
 */
final class SavepointFuzzer {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final long EXTRA_BYTES = 16 << 20;
  private static final int[] EXTREMES = {
    0, 1, -1, 0xffff, 1 << 20, 1 << 28, Integer.MAX_VALUE - 9, Integer.MAX_VALUE, Integer.MIN_VALUE
  };

  private SavepointFuzzer() {}

  /** Returns how many of the damaged savepoints were refused. */
  static int run(Path savepoint, long seed, int rounds) throws IOException {
    long start = THREADS.getCurrentThreadAllocatedBytes();
    long entries = readAll(savepoint);
    long allowed = THREADS.getCurrentThreadAllocatedBytes() - start + EXTRA_BYTES;
    List<Path> files = Trees.files(savepoint).stream().sorted().toList();
    Random random = new Random(seed);
    int refused = 0;
    for (int round = 0; round < rounds; round++) {
      Path file =
          random.nextInt(3) == 0
              ? savepoint.resolve("_metadata")
              : files.get(random.nextInt(files.size()));
      String what = "seed %d, round %d, %s".formatted(seed, round, file);
      byte[] original = Files.readAllBytes(file);
      byte[] damaged = damage(original.clone(), random);
      Files.write(file, damaged);
      start = THREADS.getCurrentThreadAllocatedBytes();
      try {
        assertThat(readAll(savepoint)).as(what).isEqualTo(entries);
        assertThat(damaged.length).as(what).isEqualTo(original.length);
      } catch (SavepointException e) {
        assertThat(e).as(what).hasMessageContaining(savepoint + "/");
        refused++;
      } catch (RuntimeException e) {
        throw new AssertionError(what, e);
      }
      assertThat(THREADS.getCurrentThreadAllocatedBytes() - start).as(what).isLessThan(allowed);
      Files.write(file, original);
    }
    return refused;
  }

  private static byte[] damage(byte[] bytes, Random random) {
    int at = placeIn(bytes, random);
    switch (random.nextInt(6)) {
      case 0 -> {
        return Arrays.copyOf(bytes, at);
      }
      case 1 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
      case 2 -> bytes[at] = (byte) random.nextInt();
      case 3 -> ByteBuffer.wrap(bytes).putInt(at, EXTREMES[random.nextInt(EXTREMES.length)]);
      case 4 -> Arrays.fill(bytes, at, Math.min(bytes.length, at + random.nextInt(64)), (byte) 0);
      default -> {
        int from = placeIn(bytes, random);
        int length = Math.min(random.nextInt(64), bytes.length - Math.max(at, from));
        System.arraycopy(bytes, from, bytes, at, length);
      }
    }
    return bytes;
  }

  /** Prefers places near a small byte, since most other bytes are only text. */
  private static int placeIn(byte[] bytes, Random random) {
    int at = random.nextInt(bytes.length);
    for (int tries = random.nextInt(200); tries > 0 && (bytes[at] & 0xff) >= ' '; tries--) {
      at = random.nextInt(bytes.length);
    }
    return Math.min(at, bytes.length - Integer.BYTES);
  }

  private static long readAll(Path folder) {
    AtomicLong count = new AtomicLong();
    try (Savepoint savepoint = Savepoints.open(folder.toString())) {
      for (SavedOperator operator : savepoint.operators()) {
        operator.coordinatorState().ifPresent(state -> count.incrementAndGet());
        operator
            .keyGroups()
            .forEach(group -> group.read(state -> true, entry -> count.incrementAndGet()));
        operator
            .operatorStates()
            .forEach(state -> operator.readItems(state.name(), item -> count.incrementAndGet()));
      }
    }
    return count.get();
  }
}
