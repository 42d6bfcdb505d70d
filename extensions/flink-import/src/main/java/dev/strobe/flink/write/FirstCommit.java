package dev.strobe.flink.write;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Move;
import dev.strobe.state.BulkLoader;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreChanges;
import dev.strobe.state.scratch.ScratchFolder;
import dev.strobe.translation.primitives.InFlightSteps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out an import's moves, and makes their result a checkpoint's first commit.
 *
 * <p>A converter's failure is an {@link IOException} that names the transform and the state. An
 * interrupt ends the import with an unchecked exception, and leaves the thread interrupted.
 */
public final class FirstCommit {
  static final long EPOCH = 1;

  private static final Logger LOG = LoggerFactory.getLogger(FirstCommit.class);

  /**
   * What an import may use of the machine.
   *
   * @param bufferBytes the size of each of a thread's two sort buffers
   */
  record Resources(int threads, int bufferBytes, Path scratch) {
    /** Each thread also needs room for its converter, and for its largest value. */
    private static final long HEAP_PER_THREAD = 64 << 20;

    private static final long MAX_BUFFER_BYTES = 64 << 20;

    static Resources ofThisProcess() {
      long heap = Runtime.getRuntime().maxMemory();
      long threads =
          Math.max(1, Math.min(Runtime.getRuntime().availableProcessors(), heap / HEAP_PER_THREAD));
      return new Resources(
          (int) threads,
          (int) Math.min(MAX_BUFFER_BYTES, heap / (8 * threads)),
          Path.of(System.getProperty("java.io.tmpdir")));
    }
  }

  /** A step's stores, one for each task, which the loader has numbered in a row. */
  private record StepStores(int first, int tasks) {
    CountingStore.Sink sinkInto(BulkLoader.Writer writer) {
      return (keyGroup, key, value) ->
          writer.put(
              first + KeyGroupRange.taskOf(keyGroup, tasks, Plan.KEY_GROUPS), keyGroup, key, value);
    }
  }

  private FirstCommit() {}

  /** Converts everything and keeps nothing. The sizes are in the order of the moves. */
  public static List<MoveSize> measure(ImportPlan plan) throws IOException {
    return measure(plan.moves(), Resources.ofThisProcess());
  }

  static List<MoveSize> measure(List<Move> moves, Resources resources) throws IOException {
    try (ScratchFolder scratch = new ScratchFolder(resources.scratch())) {
      ImportProgress progress = progressOf(moves, null);
      Workers workers = new Workers(resources.threads(), progress::reportIfDue);
      return new Conversion(moves, workers, resources.bufferBytes(), scratch, progress)
          .run(() -> step -> (keyGroup, key, value) -> {});
    }
  }

  /**
   * Makes the commit.
   *
   * @param parallelism that of the job. Any other is right too, but makes the job rescale.
   */
  public static void write(ImportPlan plan, Checkpoint checkpoint, int parallelism)
      throws IOException {
    Set<String> filled =
        plan.moves().stream().map(move -> move.to().name()).collect(Collectors.toSet());
    Plan whole = InFlightSteps.add(plan.job().plan(), filled::contains);
    write(
        plan.moves(),
        whole,
        new FirstWatermarks(whole, plan.options(), plan::leastWatermarkOf),
        plan.emptyRecord(),
        checkpoint,
        parallelism,
        Resources.ofThisProcess());
  }

  static void write(
      List<Move> moves,
      Plan plan,
      FirstWatermarks watermarks,
      JobRecord empty,
      Checkpoint checkpoint,
      int parallelism,
      Resources resources)
      throws IOException {
    BulkLoader.Sizes sizes = BulkLoader.Sizes.withBuffer(resources.bufferBytes());
    try (ScratchFolder scratch = new ScratchFolder(resources.scratch());
        BulkLoader loader = new BulkLoader(checkpoint, scratch.path(), sizes)) {
      Map<String, StepStores> stores = new HashMap<>();
      for (Move move : moves) {
        if (!(move instanceof Move.Splits)) {
          stores.computeIfAbsent(
              move.to().name(), name -> addStores(loader, name, tasksOf(name, plan, parallelism)));
        }
      }

      ImportProgress progress = progressOf(moves, loader);
      Workers workers = new Workers(resources.threads(), progress::reportIfDue);
      new Conversion(moves, workers, resources.bufferBytes(), scratch, progress)
          .run(
              () -> {
                BulkLoader.Writer writer = loader.newWriter();
                return step ->
                    watermarks.watch(
                        step, requireNonNull(stores.get(step.name())).sinkInto(writer));
              });
      List<StoreChanges> changes = loader.finish(workers.threads(), workers::runAll);
      Map<String, JobRecord.SavedStep> steps = new LinkedHashMap<>(empty.steps());
      steps.putAll(watermarks.addTo(stepsOf(moves)));
      checkpoint.commit(EPOCH, changes, empty.withSteps(empty.renames(), steps).encode());
    }
  }

  /** A source's tasks are known only once it has split, so its stage will divide one store. */
  private static int tasksOf(String step, Plan plan, int parallelism) {
    Stage stage =
        plan.stages().stream()
            .filter(each -> each.steps().stream().map(Step::name).anyMatch(step::equals))
            .findAny()
            .orElseThrow();
    if (stage.isSource()) {
      return 1;
    }
    return stage.tasks() == Stage.PARALLELISM ? parallelism : stage.tasks();
  }

  private static StepStores addStores(BulkLoader loader, String step, int tasks) {
    int first = loader.addStore(step, KeyGroupRange.of(0, tasks, Plan.KEY_GROUPS));
    for (int task = 1; task < tasks; task++) {
      loader.addStore(step, KeyGroupRange.of(task, tasks, Plan.KEY_GROUPS));
    }
    return new StepStores(first, tasks);
  }

  private static Map<String, JobRecord.SavedStep> stepsOf(List<Move> moves) {
    Map<String, JobRecord.SavedStep> steps = new LinkedHashMap<>();
    for (Move move : moves) {
      Step step = move.to();
      JobRecord.SavedStep saved =
          steps.computeIfAbsent(
              step.name(),
              unused ->
                  new JobRecord.SavedStep(
                      requireNonNull(step.stateLayout()),
                      step.path(),
                      List.of(),
                      new ArrayList<>(),
                      Map.of()));
      if (move instanceof Move.Splits source) {
        saved.splits().addAll(source.splits());
      }
    }
    return steps;
  }

  private static ImportProgress progressOf(List<Move> moves, @Nullable BulkLoader loader) {
    return new ImportProgress(
        Conversion.keyedBytes(moves), loader, CheckpointSettings.Sleeper.SYSTEM::ticks, LOG::info);
  }
}
