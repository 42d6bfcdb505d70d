package dev.strobe.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A replica follows a random job and takes it over again and again, against a sorted map for each
 * store. {@code -Dstrobe.seeds=N} runs more seeds.
 */
class ReplicaModelTest {
  private record Value(int keyGroup, String text) {}

  private record State(String name, List<NavigableMap<String, Value>> stores) {
    /** Of two old stores with the same key, the later one gives the entry. */
    State cutInto(int tasks) {
      List<NavigableMap<String, Value>> cut = new ArrayList<>();
      IntStream.range(0, tasks).forEach(task -> cut.add(new TreeMap<>()));
      stores.forEach(
          store ->
              store.forEach(
                  (key, value) -> cut.get(taskOf(value.keyGroup, tasks)).put(key, value)));
      return new State(name, cut);
    }

    int tasks() {
      return stores.size();
    }
  }

  @TempDir Path scratch;
  private final MemoryStorage storage = new MemoryStorage();

  /** By the label in each commit's metadata. */
  private final Map<String, State> committed = new HashMap<>();

  private Random random;
  private State model = new State("counts", List.of(new TreeMap<>()));
  private TestJob job;
  private Replica replica;
  private int replicaTasks;
  private boolean sharesKeys;
  private final ManualSleeper clock = new ManualSleeper();
  private int takeovers;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("strobe.seeds", 2));
  }

  @AfterEach
  void close() {
    replica.close();
    job.close();
    assertThat(scratch).isEmptyDirectory();
    assertThat(storage.paths(".pin")).isEmpty();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void storesThatTookOverAReplicaMatchTheModel(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    sharesKeys = seed % 2 == 0;
    job = new TestJob(storage, scratch);
    openStores();
    commit();
    newReplica();
    for (int step = 0; step < 120 || takeovers < 2; step++) {
      int choice = random.nextInt(100);
      if (choice < 45) {
        write();
        commit();
      } else if (choice < 65) {
        job.runBackground();
      } else if (choice < 88) {
        follow();
      } else if (choice < 90) {
        int task = random.nextInt(model.tasks());
        job.open.get(task).clear();
        model.stores.get(task).clear();
      } else if (choice < 91) {
        rename();
      } else if (choice < 92) {
        replicaTasks = 1 + random.nextInt(3);
      } else if (choice < 96) {
        checkColdRestore();
      } else {
        takeOver();
      }
    }
    for (int i = 0; i < 8; i++) {
      commit();
      job.runBackground();
    }
    assertThat(job.versions()).allMatch(version -> version.inherited().isEmpty());
    checkColdRestore();
  }

  private void write() {
    for (int left = random.nextInt(random.nextBoolean() ? 10 : 400); left > 0; left--) {
      int number = random.nextInt(2000);
      String key = Integer.toString(10_000 + number);
      int keyGroup =
          (sharesKeys && random.nextInt(100) == 0 ? random.nextInt(1000) : number)
              % TestJob.KEY_GROUPS;
      int choice = random.nextInt(200);
      // A store may be told to delete keys that only another store has.
      int task = choice < 190 ? taskOf(keyGroup, model.tasks()) : random.nextInt(model.tasks());
      ByteStore store = job.open.get(task);
      if (choice < 160) {
        String text = Long.toHexString(random.nextLong());
        store.put(keyGroup, TestJob.bytes(key), TestJob.bytes(text));
        model.stores.get(task).put(key, new Value(keyGroup, text));
      } else if (choice < 199) {
        store.delete(TestJob.bytes(key));
        model.stores.get(task).remove(key);
      } else {
        String end = Integer.toString(10_000 + number + random.nextInt(200));
        store.deleteRange(TestJob.bytes(key), TestJob.bytes(end));
        model.stores.get(task).subMap(key, end).clear();
      }
    }
  }

  private void commit() {
    commit(job.seal());
  }

  private void commit(List<StoreChanges> changes) {
    String label = Integer.toString(committed.size());
    committed.put(
        label,
        new State(
            model.name,
            model.stores.stream().<NavigableMap<String, Value>>map(TreeMap::new).toList()));
    job.checkpoint.commit(job.nextEpoch(), changes, TestJob.bytes(label));
  }

  /** Meanwhile the job may commit and purge, and reads may fail. */
  private void follow() {
    clock.sleep(random.nextInt(4000));
    List<StoreVersion> versions = job.versions();
    List<Replica.Target> targets =
        IntStream.range(0, replicaTasks)
            .mapToObj(task -> new Replica.Target(model.name, rangeOf(task, replicaTasks)))
            .toList();
    if (random.nextInt(4) > 0) {
      assertThat(replica.follow(versions, targets)).isTrue();
      return;
    }
    int[] readsLeft = {random.nextInt(6)};
    boolean fails = random.nextBoolean();
    storage.fault =
        (step, path) -> {
          if (step.equals("read") && readsLeft[0]-- <= 0) {
            if (fails) {
              throw new IOException("Timed out");
            }
            storage.heal();
            for (int i = 0; i < 5; i++) {
              write();
              commit();
              job.runBackground();
            }
          }
        };
    try {
      replica.follow(versions, targets);
    } catch (CheckpointException e) {
      assertThat(e).hasMessageContaining("Timed out");
    }
    storage.heal();
  }

  private void rename() {
    commit();
    job.closeStores();
    model = new State(model.name + "'", model.stores);
    commit(
        job.versions().stream().map(old -> StoreChanges.keeping(old.renamed(model.name))).toList());
    openStores();
  }

  private void takeOver() {
    takeovers++;
    String chosen = null;
    if (random.nextInt(4) == 0) {
      // The replica may then be on a branch that the job leaves.
      try (CheckpointReader reader = new CheckpointReader(storage)) {
        List<RetainedCommit> retained = reader.retained();
        chosen = retained.get(Math.max(0, retained.size() - 2)).name();
      }
    }
    boolean rivalComesFirst = random.nextInt(4) == 0;
    restart(chosen, rivalComesFirst ? null : replica);
    if (rivalComesFirst) {
      write();
      commit();
      restart(null, replica);
    }
    replica.close();
    write();
    commit();
    newReplica();
  }

  private void restart(String chosen, Replica warm) {
    job.close();
    job = new TestJob(storage, scratch, chosen, warm);
    model = stateOf(job).cutInto(warm == null ? 1 + random.nextInt(3) : replicaTasks);
    openStores();
  }

  private void newReplica() {
    CheckpointSettings settings =
        TestJob.settings(CheckpointThreads.simulatedBy(Runnable::run), clock, 1, 1);
    replica =
        random.nextBoolean()
            ? Replica.beside(job.stores, scratch)
            : Replica.open(storage, settings, scratch, TestJob.MEMORY << random.nextInt(4));
    replica.pinAfter(random.nextBoolean() ? 0 : Long.MAX_VALUE);
    replicaTasks = random.nextBoolean() ? model.tasks() : 1 + random.nextInt(3);
  }

  private void openStores() {
    check(job, model);
  }

  private void checkColdRestore() {
    try (TestJob cold = new TestJob(storage.copy(), scratch)) {
      State state = stateOf(cold);
      check(cold, random.nextInt(4) == 0 ? state.cutInto(1 + random.nextInt(3)) : state);
    }
  }

  private State stateOf(TestJob reader) {
    return committed.get(text(reader.checkpoint.latest().orElseThrow().metadata()));
  }

  private static void check(TestJob job, State expected) {
    for (int task = 0; task < expected.tasks(); task++) {
      ByteStore store = job.open(expected.name, rangeOf(task, expected.tasks()));
      Map<String, Value> found = new TreeMap<>();
      store
          .scan(TestJob.FIRST, TestJob.PAST_LAST, Integer.MAX_VALUE)
          .forEach(
              entry ->
                  found.put(text(entry.key()), new Value(entry.keyGroup(), text(entry.value()))));
      assertThat(found).isEqualTo(expected.stores.get(task));
      assertThat(store.isKnownEmpty() && !found.isEmpty()).isFalse();
    }
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  private static KeyGroupRange rangeOf(int task, int tasks) {
    return KeyGroupRange.of(task, tasks, TestJob.KEY_GROUPS);
  }

  private static int taskOf(int keyGroup, int tasks) {
    return KeyGroupRange.taskOf(keyGroup, tasks, TestJob.KEY_GROUPS);
  }
}
