package dev.strobe.operators.pardo;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.connector.sink.WriteToSink;
import dev.strobe.execution.operator.OperatorTime;
import org.apache.beam.sdk.coders.VoidCoder;

/**
 * Starts and finishes a DoFn's bundles. A bundle ends with its epoch; in a streaming job also when
 * it is large or old, or its input falls quiet. While it is open it holds the watermark.
 */
final class Bundles {
  private static final long MAX_ELEMENTS = 1_000_000;
  private static final long QUIET_MILLIS = 10;

  /** The longest bundle of a DoFn with output, since an open bundle delays results downstream. */
  private static final long PROMPT_AGE_MILLIS = 100;

  /**
   * The longest bundle of a sink, such as Kafka's, whose flush only delays the next record. This is
   * longer than a default epoch, so that such a sink flushes only once for each commit.
   */
  private static final long SINK_AGE_MILLIS = 2000;

  private final DoFnInstance<?, ?> instance;
  private final OperatorTime time;
  private final boolean endsEarly;
  private final boolean hasFinish;
  private final long maxAgeMillis;

  private boolean open;
  private long hold = NEVER;
  private long elements;
  private long elementsSeen;
  private long oldAt;
  private long quietAt;

  Bundles(DoFnInstance<?, ?> instance, DoFnSpec<?> spec, OperatorTime time) {
    this.instance = instance;
    this.time = time;
    this.hasFinish = instance.signature().finishBundle() != null;
    // A preparer's results wait for the commit anyway, and short bundles would make tiny files.
    boolean prepares = instance.signature().fnClass().equals(WriteToSink.PrepareFn.class);
    this.endsEarly =
        !spec.batch() && !prepares && (hasFinish || instance.signature().startBundle() != null);
    boolean sink = spec.outputs().stream().allMatch(output -> output.coder() instanceof VoidCoder);
    this.maxAgeMillis = sink ? SINK_AGE_MILLIS : PROMPT_AGE_MILLIS;
  }

  /** Starts a bundle if none is open. Must be called before each element or timer. */
  void ensureOpen() {
    if (!open) {
      start();
    }
    elements++;
  }

  private void start() {
    open = true;
    elements = 0;
    elementsSeen = 0;
    hold = hasFinish ? Math.min(time.outputWatermark(), END_OF_TIME - 1) : NEVER;
    oldAt = time.clock().ticks() + maxAgeMillis;
    instance.startBundle();
  }

  /** Returns whether it finished a bundle. */
  boolean finishIfDue() {
    if (!open || !endsEarly) {
      return false;
    }
    long now = time.clock().ticks();
    if (elements != elementsSeen) {
      elementsSeen = elements;
      quietAt = now + QUIET_MILLIS;
    }
    boolean due = now >= dueAt() || elements >= MAX_ELEMENTS;
    if (due) {
      finish();
    }
    return due;
  }

  void finish() {
    if (open) {
      open = false;
      instance.finishBundle();
      hold = NEVER;
    }
  }

  /** Forgets the open bundle, whose DoFn is being replaced. */
  void abandon() {
    open = false;
    hold = NEVER;
  }

  boolean hasFinish() {
    return hasFinish;
  }

  long dueAt() {
    return open && endsEarly ? Math.min(oldAt, quietAt) : NEVER;
  }

  long hold() {
    return hold;
  }
}
