package dev.strobe.spark.driver;

import dev.strobe.spark.adapter.ExecutorRef;
import dev.strobe.spark.protocol.Layers;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Spreads the Spark tasks of a real-time job over executors, each of which has so many slots. */
final class LayerPlacement {
  /** One Spark task of a layer. */
  record Slot(int layer, int index) {}

  private LayerPlacement() {}

  /**
   * Returns no placement if the tasks do not fit. The sources' layer comes last, so that the places
   * of the others are known before the sources have split.
   */
  static Map<Slot, ExecutorRef> of(Layers layers, Map<ExecutorRef, Integer> slots) {
    Map<ExecutorRef, Integer> free = new LinkedHashMap<>(slots);
    Map<Slot, ExecutorRef> placed = new HashMap<>();
    if (free.values().stream().mapToInt(count -> count).sum() < layers.slots()) {
      return placed;
    }
    for (int layer = layers.count() - 1; layer >= 0; layer--) {
      for (int index = 0; index < layers.widths().get(layer); index++) {
        ExecutorRef emptiest =
            Collections.max(free.entrySet(), Map.Entry.comparingByValue()).getKey();
        free.merge(emptiest, -1, Integer::sum);
        placed.put(new Slot(layer, index), emptiest);
      }
    }
    return placed;
  }
}
