package dev.strobe.validation.simulation;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Partitions of records. Like a queue, it forgets what is acknowledged, so an early ack loses it.
 */
final class InputLog {
  /** A range of one partition, which is read after its parents, as after a reshard. */
  record Shard(int partition, int from, int to, List<Integer> parents) {}

  private static final int KEYS = 6;
  private static final int GENERATIONS = 3;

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

  /** Cuts the partitions into shards. Each follows one of its own partition and one of the next. */
  List<Shard> shards() {
    return IntStream.range(0, GENERATIONS * partitions()).mapToObj(this::shard).toList();
  }

  private Shard shard(int index) {
    int generation = index / partitions();
    int partition = index % partitions();
    int size = partition(partition).size();
    int before = (generation - 1) * partitions();
    return new Shard(
        partition,
        size * generation / GENERATIONS,
        size * (generation + 1) / GENERATIONS,
        generation == 0
            ? List.of()
            : List.of(before + partition, before + (partition + 1) % partitions()));
  }

  List<Item> itemsOf(Shard shard) {
    return partition(shard.partition()).subList(shard.from(), shard.to());
  }

  List<Item> all() {
    return partitions.stream().flatMap(List::stream).toList();
  }

  /**
   * What a drained job has read: each partition up to its last record that was acknowledged or
   * delivered.
   */
  List<Item> upToDrain(Collection<String> delivered) {
    List<Item> read = new ArrayList<>();
    for (int index = 0; index < partitions(); index++) {
      List<Item> items = partition(index);
      int end = items.size();
      while (end > acknowledged[index]
          && !delivered.contains(items.get(end - 1).describe("record"))) {
        end--;
      }
      read.addAll(items.subList(0, end));
    }
    return read;
  }

  int firstKept(int partition) {
    return acknowledged[partition];
  }

  void acknowledge(int partition, int upTo) {
    acknowledged[partition] = Math.max(acknowledged[partition], upTo);
  }
}
