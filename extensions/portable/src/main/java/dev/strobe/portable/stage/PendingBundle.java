package dev.strobe.portable.stage;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.execution.operator.OperatorTime;
import dev.strobe.operators.element.ByteSink;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.beam.sdk.transforms.windowing.AfterProcessingTime;
import org.apache.beam.sdk.transforms.windowing.AfterSynchronizedProcessingTime;
import org.apache.beam.sdk.transforms.windowing.Trigger;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;

/**
 * The input of a stage's next bundle, which holds the watermarks back until it has run. In a
 * streaming job a bundle is sent as soon as its input pauses, so bundles grow with the load.
 */
final class PendingBundle {
  private static final int MAX_BYTES = 4 << 20;
  private static final long MAX_AGE_MILLIS = 50;

  /** No barrier can pass a running bundle, so its size is kept to what takes about this long. */
  private static final long RUN_MILLIS = 400;

  private final OperatorTime time;
  private final boolean batch;
  private final boolean waitsToFill;
  private final ByteSink elements = new ByteSink();
  private final Map<String, ByteSink> timers = new HashMap<>();
  private long limit;
  private int count;
  private int countSeen;
  private long hold = NEVER;
  private long oldAt;

  PendingBundle(OperatorTime time, StageSpec<?> spec) {
    this.time = time;
    this.batch = spec.batch();
    this.waitsToFill = batch && !followsTheClock(spec.input().windowing().getTrigger());
    this.limit = batch ? NEVER : 64;
  }

  /** Early panes must reach the next grouping before the end of the input does. */
  private static boolean followsTheClock(Trigger trigger) {
    return trigger instanceof AfterProcessingTime
        || trigger instanceof AfterSynchronizedProcessingTime
        || trigger.subTriggers().stream().anyMatch(PendingBundle::followsTheClock);
  }

  /** Counts one more element, and returns the buffer to write it to. */
  ByteSink addElement() {
    add();
    return elements;
  }

  ByteSink addTimer(String family) {
    add();
    return timers.computeIfAbsent(family, unused -> new ByteSink());
  }

  private void add() {
    if (count++ == 0) {
      hold = Math.min(time.inputWatermark(), END_OF_TIME - 1);
      oldAt = time.clock().ticks() + MAX_AGE_MILLIS;
    }
  }

  boolean isEmpty() {
    return count == 0;
  }

  boolean isFull() {
    return count >= limit || elements.size() >= MAX_BYTES;
  }

  /** Whether the bundle should run now. Call this once in each round of the operator's work. */
  boolean isDue() {
    boolean paused = count == countSeen;
    countSeen = count;

    boolean hasWaited = batch ? !waitsToFill : paused || time.clock().ticks() >= oldAt;
    return count > 0 && (time.expectsNoInput() || hasWaited);
  }

  /** Runs the bundle, unless it is empty. */
  void runWith(StageClient client) throws IOException, InterruptedException {
    if (count == 0) {
      return;
    }
    Map<String, ByteString> families = new HashMap<>();
    timers.forEach((family, encoded) -> families.put(family, copyOf(encoded)));
    long startedAt = time.clock().ticks();
    client.run(copyOf(elements), families);
    adaptLimit(time.clock().ticks() - startedAt);
    clear();
  }

  void clear() {
    elements.reset();
    timers.clear();
    count = 0;
    countSeen = 0;
    hold = NEVER;
  }

  private void adaptLimit(long tookMillis) {
    if (batch) {
      return;
    }
    if (tookMillis > RUN_MILLIS) {
      limit = Math.max(1, count / 2);
    } else if (count >= limit && tookMillis < RUN_MILLIS / 2) {
      limit *= 2;
    }
  }

  long wakeUpAt() {
    return count == 0 || waitsToFill ? NEVER : time.clock().ticks();
  }

  long eventTimeHold() {
    return hold;
  }

  long processingTimeHold() {
    return count == 0 ? NEVER : START_OF_TIME;
  }

  private static ByteString copyOf(ByteSink bytes) {
    return ByteString.copyFrom(bytes.array(), 0, bytes.size());
  }
}
