package dev.strobe.validation.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Partitions of records. Like a queue, it forgets what is acknowledged, so an early ack loses it.
 */
final class InputLog {
  private static final int KEYS = 6;

  private final List<List<Item>> partitions = new ArrayList<>();
  private final int[] acknowledged;

  InputLog(Random random) {
    acknowledged = new int[random.nextInt(1, 4)];
    while (partitions.size() < acknowledged.length) {
      partitions.add(new ArrayList<>());
    }
    int records = random.nextInt(30, 60) * acknowledged.length;
    for (int number = 0; number < records; number++) {
      long time = 1000 + 10L * number + random.nextInt(80);
      partitions
          .get(random.nextInt(partitions.size()))
          .add(new Item(random.nextInt(KEYS), number, time));
    }
  }

  int partitions() {
    return partitions.size();
  }

  List<Item> partition(int index) {
    return partitions.get(index);
  }

  List<Item> all() {
    return partitions.stream().flatMap(List::stream).toList();
  }

  int firstKept(int partition) {
    return acknowledged[partition];
  }

  void acknowledge(int partition, int upTo) {
    acknowledged[partition] = Math.max(acknowledged[partition], upTo);
  }
}
