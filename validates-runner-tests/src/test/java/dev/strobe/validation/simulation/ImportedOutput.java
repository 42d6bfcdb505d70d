package dev.strobe.validation.simulation;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.pardo.InFlightOutput;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.operators.stored.WaitingWriter;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.Stores;
import dev.strobe.state.VersionedStore;
import dev.strobe.translation.primitives.InFlightSteps;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/** Records that the job's first DoFn had output before an import, and that no source has. */
final class ImportedOutput {
  static final String IMPORTED = "starts from imported output";

  private ImportedOutput() {}

  /** None for most seeds, and none for shards, whose order check knows only the log's records. */
  static List<Item> pick(long seed, Plans.Shape shape) {
    return IntStream.range(0, seed % 4 == 3 && !shape.sharded() ? 9 : 0)
        .mapToObj(number -> new Item(number % 4, 1000 + number, 1000 + 37L * number))
        .toList();
  }

  /** Makes the first commit, in which each record is a queue that leaves in a turn of its own. */
  @SuppressWarnings("unchecked") // The first DoFn's output has this type.
  static void commit(Simulator.Job job, Checkpoint checkpoint, Path scratch) {
    Step flaky =
        job.plan().steps().stream()
            .filter(step -> InFlightSteps.doFnOf(step).isPresent())
            .findFirst()
            .orElseThrow();
    Step step = InFlightSteps.after(flaky, 0);
    var factory = (InFlightOutput.Factory<KV<Integer, Long>>) step.factory();
    try (Stores stores = new Stores(checkpoint, scratch, 1 << 20);
        VersionedStore store =
            stores.open(step.name(), new KeyGroupRange(0, Plan.KEY_GROUPS), List.of())) {
      WaitingWriter<KV<Integer, Long>> writer =
          new WaitingWriter<>(
              store,
              new MemoryPool(1 << 20).openAccount(),
              new UniqueIds(1),
              factory.type(),
              false);
      int rank = 0;
      for (Item item : job.imported()) {
        writer.addInTurn(
            rank++,
            Element.inGlobalWindow(
                KV.of(item.key(), item.value()), Instant.ofEpochMilli(item.time())));
      }
      writer.finish();
      JobRecord.SavedStep saved =
          new JobRecord.SavedStep(step.stateLayout(), step.path(), List.of(), List.of(), Map.of());
      checkpoint.commit(
          1,
          List.of(store.seal(1)),
          JobRecord.EMPTY.withSteps(Map.of(), Map.of(step.name(), saved)).encode());
    }
  }
}
