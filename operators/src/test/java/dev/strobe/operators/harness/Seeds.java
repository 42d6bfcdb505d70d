package dev.strobe.operators.harness;

import java.util.List;
import java.util.Random;

/** Repeats a randomized check. {@code -Dseed=N} runs one seed, {@code -Dseeds=N} that many. */
public final class Seeds {
  /** A check that takes all its choices from one source. */
  public interface Check {
    void run(Random random) throws Exception;
  }

  private Seeds() {}

  public static void forEach(int usualCount, Check check) {
    Long only = Long.getLong("seed");
    long first = only == null ? 0 : only;
    long count = only == null ? Long.getLong("seeds", usualCount) : 1;
    for (long seed = first; seed < first + count; seed++) {
      try {
        // Random's first values are much alike for neighbouring seeds, so spread them.
        check.run(new Random(seed * 0x9E3779B97F4A7C15L));
      } catch (Exception | AssertionError e) {
        throw new AssertionError("With -Dseed=" + seed + ": " + e.getMessage(), e);
      }
    }
  }

  public static <T> T pick(Random random, List<? extends T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  public static byte[] bytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
