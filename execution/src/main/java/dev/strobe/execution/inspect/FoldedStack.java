package dev.strobe.execution.inspect;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * The part of a stack that belongs to one step, with the engine's frames folded.
 *
 * @param frames outermost first, each as a class and a method
 */
public record FoldedStack(String step, List<String> frames) implements Serializable {
  /** Stands for any number of the engine's frames, with the library code that they call. */
  public static final String ENGINE = "[Strobe]";

  private static final int MOST_FRAMES = 100;
  private static final List<String> ENGINE_CLASSES =
      List.of(
          "dev.strobe.execution.",
          "dev.strobe.operators.",
          "dev.strobe.state.",
          "dev.strobe.portable.",
          "dev.strobe.spark.",
          "org.apache.beam.repackaged.strobe.",
          "org.apache.beam.runners.",
          "org.apache.beam.sdk.transforms.reflect.");
  private static final List<String> SHARED_CLASSES =
      List.of("java.", "jdk.", "sun.", "org.apache.beam.vendor.", "org.rocksdb.", "org.joda.");

  static FoldedStack of(String step, StackTraceElement[] stack) {
    int end = 0;
    while (end < stack.length && !StackMarks.entersStep(stack[end])) {
      end++;
    }
    List<String> frames = new ArrayList<>();
    boolean inEngine = true;
    for (int i = end - 1; i >= 0 && frames.size() < MOST_FRAMES; i--) {
      String type = stack[i].getClassName();
      if (type.contains("$$Lambda") || type.contains("$DoFnInvoker")) {
        continue;
      }
      boolean isEngines = isIn(ENGINE_CLASSES, type) || (inEngine && isIn(SHARED_CLASSES, type));
      if (!isEngines) {
        frames.add(type + "." + stack[i].getMethodName());
      } else if (!inEngine) {
        frames.add(ENGINE);
      }
      inEngine = isEngines;
    }
    return new FoldedStack(step, frames.isEmpty() ? List.of(ENGINE) : List.copyOf(frames));
  }

  private static boolean isIn(List<String> prefixes, String type) {
    return prefixes.stream().anyMatch(type::startsWith);
  }
}
