package dev.strobe.execution.inspect;

import dev.strobe.execution.operator.Receiver;

/**
 * Spells a step's index into the stack, with a frame for each binary digit. A task may change steps
 * millions of times a second, so no field could say which step a sampled stack belongs to.
 */
final class StackMarks {
  private StackMarks() {}

  static <T> void call(int step, Receiver<T> receiver, T element) {
    spell(step + 1, receiver, element);
  }

  private static <T> void spell(int digits, Receiver<T> receiver, T element) {
    if (digits == 1) {
      arrive(receiver, element);
    } else if (digits % 2 == 0) {
      zero(digits / 2, receiver, element);
    } else {
      one(digits / 2, receiver, element);
    }
  }

  private static <T> void zero(int rest, Receiver<T> receiver, T element) {
    spell(rest, receiver, element);
  }

  private static <T> void one(int rest, Receiver<T> receiver, T element) {
    spell(rest, receiver, element);
  }

  private static <T> void arrive(Receiver<T> receiver, T element) {
    receiver.accept(element);
  }

  /** Returns the step of the innermost complete mark, or the fallback if there is none. */
  static int read(StackTraceElement[] stack, int fallback) {
    int at = 0;
    while (at < stack.length && !isMark(stack[at], "arrive")) {
      at++;
    }
    int digits = 1;
    for (; at < stack.length; at++) {
      if (isMark(stack[at], "call")) {
        return digits - 1;
      } else if (isMark(stack[at], "zero")) {
        digits = 2 * digits;
      } else if (isMark(stack[at], "one")) {
        digits = 2 * digits + 1;
      }
    }
    return fallback;
  }

  /** Whether the frames above this one belong to another step than those below. */
  static boolean entersStep(StackTraceElement frame) {
    return isMark(frame, "arrive") || frame.getClassName().startsWith(Link.class.getName());
  }

  private static boolean isMark(StackTraceElement frame, String method) {
    return frame.getClassName().equals(StackMarks.class.getName())
        && frame.getMethodName().equals(method);
  }
}
