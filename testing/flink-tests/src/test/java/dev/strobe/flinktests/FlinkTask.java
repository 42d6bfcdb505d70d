package dev.strobe.flinktests;

import java.lang.reflect.Field;

/** Looks into the task of Flink's that runs on this thread, as Beam hides barriers from a DoFn. */
final class FlinkTask {
  private FlinkTask() {}

  /** Whether the task has taken its part of a stop's savepoint. False on any other thread. */
  static boolean isPastSavepoint() {
    Thread thread = Thread.currentThread();
    if (!thread.getThreadGroup().getName().equals("Flink Task Threads")) {
      return false;
    }
    Object task = field(field(thread, "target"), "invokable");
    Object lastSnapshot = field(field(task, "subtaskCheckpointCoordinator"), "lastCheckpointId");
    return lastSnapshot.equals(field(task, "syncSavepoint"));
  }

  private static Object field(Object owner, String name) {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      try {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
      } catch (ReflectiveOperationException e) {
        // A superclass may have it.
      }
    }
    throw new IllegalStateException(owner.getClass() + " has no field " + name);
  }
}
