package dev.strobe.operators.secrets;

import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;

/** The settings of all of a plan's steps, and which steps' elements reach which. */
public final class SettingsGraph implements Serializable {
  private static final long serialVersionUID = 1L;

  private record Entry(List<StepSettings> own, List<Integer> producers) implements Serializable {}

  private final List<Entry> steps = new ArrayList<>();

  /** Adds a step after those whose indexes are given, and returns its own index. */
  public int add(List<StepSettings> own, List<Integer> producers) {
    steps.add(new Entry(List.copyOf(own), List.copyOf(producers)));
    return steps.size() - 1;
  }

  /**
   * The settings of the step and of all before it, nearest first. A step's number is stored with
   * its secrets, so steps that have none must not shift it.
   */
  List<TextSettings.Setting> reaching(int step) {
    List<TextSettings.Setting> all = new ArrayList<>();
    int number = 1;
    BitSet seen = new BitSet();
    Deque<Integer> next = new ArrayDeque<>(List.of(step));
    while (!next.isEmpty()) {
      int index = next.pop();
      if (!seen.get(index)) {
        seen.set(index);
        Entry entry = steps.get(index);
        for (StepSettings own : entry.own()) {
          number += all.addAll(own.numbered(number)) ? 1 : 0;
        }
        for (int i = entry.producers().size() - 1; i >= 0; i--) {
          next.push(entry.producers().get(i));
        }
      }
    }
    return all;
  }
}
