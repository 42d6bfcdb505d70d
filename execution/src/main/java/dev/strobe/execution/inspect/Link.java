package dev.strobe.execution.inspect;

import dev.strobe.execution.operator.Receiver;
import org.jspecify.annotations.Nullable;

/**
 * Passes elements to a fused step, and notes that the task is in that step. {@link Links} loads
 * copies of this class, so it must have no nested class or lambda.
 */
final class Link<T> implements Receiver<T> {
  private final Activity activity;
  private final int step;
  private final Receiver<T> next;
  private final Receiver<T> whileInspected;
  private final @Nullable KeySampler keys;

  Link(
      Activity activity,
      int step,
      Receiver<T> next,
      Receiver<T> whileInspected,
      @Nullable KeySampler keys) {
    this.activity = activity;
    this.step = step;
    this.next = next;
    this.whileInspected = whileInspected;
    this.keys = keys;
  }

  @Override
  public void accept(T element) {
    if (keys != null) {
      keys.offer(element);
    }
    if (activity.inspected) {
      whileInspected.accept(element);
      return;
    }
    int caller = activity.step;
    activity.step = step;
    try {
      next.accept(element);
    } finally {
      activity.step = caller;
    }
  }

  @Override
  public Receiver<T> target() {
    return next.target();
  }
}
