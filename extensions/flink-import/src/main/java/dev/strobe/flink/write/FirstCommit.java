package dev.strobe.flink.write;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.Target;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.runner.upgrade.OfflineCommit;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.VersionedStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Carries out an import's moves, and makes their result a checkpoint's first commit. */
public final class FirstCommit {
  private static final Comparator<KeyedEntry> ORDER =
      Comparator.comparing(KeyedEntry::namespace)
          .thenComparing(entry -> entry.state().name())
          .thenComparing(KeyedEntry::mapKey, Arrays::compareUnsigned);

  private FirstCommit() {}

  /** Converts everything and keeps nothing. The sizes are in the order of the moves. */
  public static List<MoveSize> measure(ImportPlan plan) throws IOException {
    List<MoveSize> sizes = new ArrayList<>();
    for (Move move : plan.moves()) {
      CountingStore store = new CountingStore((keyGroup, key, value) -> {});
      Target target =
          new Target(
              store,
              new UniqueIds(1),
              new dev.strobe.execution.operator.MemoryPool(64 << 20).openAccount());
      long keys = 0;
      long splitBytes = 0;
      if (move instanceof Move.Keyed keyed) {
        keys = convert(keyed, keyed.converters().apply(target));
      } else if (move instanceof Move.Stored stored) {
        stored.writer().writeTo(target);
      } else if (move instanceof Move.Splits source) {
        splitBytes = source.splits().stream().mapToLong(split -> split.length).sum();
      }
      sizes.add(new MoveSize(move, keys, store.bytes() + splitBytes));
    }
    return sizes;
  }

  /**
   * Makes the commit.
   *
   * @param parallelism that of the job. Any other is right too, but makes the job rescale.
   */
  public static void write(ImportPlan plan, Checkpoint checkpoint, int parallelism)
      throws IOException {
    try (OfflineCommit offline = new OfflineCommit(checkpoint, 1)) {
      Map<String, JobRecord.SavedStep> steps = new LinkedHashMap<>();
      Map<String, VersionedStore> stores = new LinkedHashMap<>();
      UniqueIds ids = new UniqueIds(offline.epoch());
      for (Move move : plan.moves()) {
        Step step = move.to();
        JobRecord.SavedStep saved =
            steps.computeIfAbsent(
                step.name(),
                unused ->
                    new JobRecord.SavedStep(
                        java.util.Objects.requireNonNull(step.stateLayout()),
                        step.path(),
                        List.of(),
                        new ArrayList<>(),
                        Map.of()));
        if (move instanceof Move.Splits source) {
          saved.splits().addAll(source.splits());
          continue;
        }
        VersionedStore store =
            stores.computeIfAbsent(
                step.name(),
                name -> offline.open(name, new KeyGroupRange(0, Plan.KEY_GROUPS), List.of()));
        Target target = new Target(store, ids, offline.openAccount());
        if (move instanceof Move.Keyed keyed) {
          convert(keyed, keyed.converters().apply(target));
        } else if (move instanceof Move.Stored stored) {
          stored.writer().writeTo(target);
        }
        target.memory().releaseAll();
      }
      stores.values().forEach(offline::finish);
      offline.commit(JobRecord.EMPTY.withSteps(plan.job().plan().renames(), steps));
    }
  }

  private static long convert(Move.Keyed move, KeyedConverter converter) throws IOException {
    long keys = 0;
    for (SavedKeyGroup group : move.from().keyGroups()) {
      Map<byte[], List<KeyedEntry>> byKey = new TreeMap<>(Arrays::compareUnsigned);
      group.read(
          state -> move.states().contains(state.name()),
          entry -> byKey.computeIfAbsent(entry.key(), unused -> new ArrayList<>()).add(entry));
      for (Map.Entry<byte[], List<KeyedEntry>> key : byKey.entrySet()) {
        key.getValue().sort(ORDER);
        converter.convert(key.getKey(), key.getValue().iterator());
        keys++;
      }
    }
    converter.finish();
    return keys;
  }
}
