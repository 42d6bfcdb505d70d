package dev.strobe.execution.local;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds, in a task's stack, the user's code that the engine has called. */
final class UserFrames {
  private static final List<String> ENGINE =
      List.of("dev.strobe.execution.", "dev.strobe.operators.", "dev.strobe.state.");
  private static final List<String> LIBRARIES =
      List.of("java.", "jdk.", "sun.", "org.apache.beam.");

  /** The user's frames are then in another process. */
  private static final String WORKER_CLIENT = "dev.strobe.portable.stage.";

  private UserFrames() {}

  /** Returns null if the task is in the engine's code, as when it waits for another task. */
  static @Nullable String describe(StackTraceElement[] stack) {
    List<StackTraceElement> called =
        Arrays.stream(stack)
            .takeWhile(frame -> !isIn(ENGINE, frame))
            .filter(frame -> frame.getFileName() != null)
            .toList();
    StackTraceElement entry = null;
    for (StackTraceElement frame : called) {
      boolean isBeams = frame.getClassName().startsWith("org.apache.beam.");
      if (!isIn(LIBRARIES, frame) || (isBeams && (entry == null || isIn(LIBRARIES, entry)))) {
        entry = frame;
      }
    }
    if (entry != null && entry.getClassName().startsWith(WORKER_CLIENT)) {
      return "a call to its worker";
    }
    return entry == null ? null : plain(entry) + ", at " + plain(called.get(0));
  }

  /** Returns the frame without its class loader and module. */
  private static StackTraceElement plain(StackTraceElement frame) {
    return new StackTraceElement(
        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber());
  }

  private static boolean isIn(List<String> packages, StackTraceElement frame) {
    return packages.stream().anyMatch(frame.getClassName()::startsWith);
  }
}
