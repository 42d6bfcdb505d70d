package dev.strobe.state;

import java.io.Serializable;
import java.util.Objects;

/** The key groups from {@code start} up to, but not including, {@code end}. */
public record KeyGroupRange(int start, int end) implements Serializable {
  private static final int MAX_KEY_GROUPS = 1 << 16;

  public KeyGroupRange {
    if (start < 0 || end < start || end > MAX_KEY_GROUPS) {
      throw new IllegalArgumentException(
          "[%d, %d) is not a range within [0, %d)".formatted(start, end, MAX_KEY_GROUPS));
    }
  }

  /** The range that a task owns. Some ranges are empty if there are more tasks than key groups. */
  public static KeyGroupRange of(int task, int tasks, int keyGroups) {
    Objects.checkIndex(task, tasks);
    return new KeyGroupRange(startOf(task, tasks, keyGroups), startOf(task + 1, tasks, keyGroups));
  }

  /** The task whose range holds a key group. */
  public static int taskOf(int keyGroup, int tasks, int keyGroups) {
    return (int) ((long) keyGroup * tasks / keyGroups);
  }

  private static int startOf(int task, int tasks, int keyGroups) {
    return (int) (((long) task * keyGroups + tasks - 1) / tasks);
  }

  public boolean contains(int keyGroup) {
    return start <= keyGroup && keyGroup < end;
  }

  public boolean overlaps(KeyGroupRange other) {
    return Math.max(start, other.start) < Math.min(end, other.end);
  }

  @Override
  public String toString() {
    return "[" + start + ", " + end + ")";
  }
}
