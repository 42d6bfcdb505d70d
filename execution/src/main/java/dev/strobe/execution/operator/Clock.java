package dev.strobe.execution.operator;

/** A source of real time. It is passed in so that a test can advance it manually. */
public interface Clock {
  Clock SYSTEM =
      new Clock() {
        @Override
        public long millis() {
          return System.currentTimeMillis();
        }

        @Override
        public long nanos() {
          return System.nanoTime();
        }
      };

  /** Milliseconds since 1970, for processing time. It may jump. */
  long millis();

  /** Nanoseconds since some fixed moment, for measuring. It never jumps. */
  long nanos();

  /** {@link #nanos()} in milliseconds: the scale of the engine's own deadlines. */
  default long ticks() {
    return Math.floorDiv(nanos(), 1_000_000);
  }

  /** Blocks the calling thread. A manual clock moves its time on instead. */
  default void sleep(long millis) throws InterruptedException {
    Thread.sleep(millis);
  }
}
