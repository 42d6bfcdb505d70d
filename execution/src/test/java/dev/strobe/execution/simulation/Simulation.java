package dev.strobe.execution.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.epoch.MicroBatchScheduler;
import dev.strobe.execution.epoch.Pacing;
import dev.strobe.execution.epoch.RealTimeScheduler;
import dev.strobe.execution.epoch.StartingPoint;
import dev.strobe.execution.epoch.Tasks;
import dev.strobe.execution.exchange.LocalExchange;
import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.execution.operator.Services;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.task.Command;
import dev.strobe.execution.task.Task;
import dev.strobe.execution.task.TaskEnvironment;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskSpec;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Stores;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** Runs a real coordinator and real tasks on one thread, taking turns in a seeded order. */
final class Simulation implements Tasks, AutoCloseable {
  enum Mode {
    REAL_TIME,
    MICRO_BATCH
  }

  private static final int MAX_TURNS = 200_000;
  private static final long MEMORY_BYTES = 64 << 20;

  final Journal journal = new Journal();
  final Coordinator coordinator;

  private final ManualClock clock = new ManualClock();
  private final Queue<Runnable> commits = new ArrayDeque<>();
  private final Map<TaskId, Task> running = new LinkedHashMap<>();
  private final Random random;
  private final List<Integer> taskCounts;
  private final Stores stores;
  private final LocalExchange exchange;
  private boolean storageStalls;

  Simulation(
      Plan plan, Mode mode, int parallelism, Checkpoint checkpoint, Path scratch, Random random) {
    this.random = random;
    boolean realTime = mode == Mode.REAL_TIME;
    Services services = new Services(List.of(journal));
    StartingPoint start =
        StartingPoint.of(plan, checkpoint.latest().orElse(null), parallelism, services);
    taskCounts = start.taskCounts();
    stores = new Stores(checkpoint, scratch.resolve("stores"), MEMORY_BYTES);
    exchange =
        new LocalExchange(
            plan,
            taskCounts,
            realTime ? LocalExchange.Kind.STREAMED : LocalExchange.Kind.STORED,
            MEMORY_BYTES,
            scratch);
    coordinator =
        new Coordinator(
            plan,
            start,
            this,
            realTime ? new RealTimeScheduler(plan, this) : new MicroBatchScheduler(plan, this),
            realTime ? Pacing.realTime(null) : Pacing.microBatch(null),
            new Coordinator.Environment(clock, checkpoint, this::startCommit, () -> {}));
    TaskEnvironment environment =
        new TaskEnvironment(
            clock,
            stores,
            checkpoint.isDurable(),
            new MemoryPool(MEMORY_BYTES),
            Runnable::run,
            services,
            coordinator::post);
    for (TaskSpec spec : start.tasks()) {
      running.put(
          spec.id(),
          new Task(spec, environment, exchange.wiringOf(spec.id().stage(), spec.id().partition())));
    }
  }

  void stallStorage(boolean stalls) {
    storageStalls = stalls;
  }

  void runToTheEnd() throws Exception {
    runUntil(running::isEmpty);
  }

  void runUntil(BooleanSupplier condition) throws Exception {
    for (int turn = 0; !condition.getAsBoolean(); turn++) {
      assertThat(turn).as("turns taken").isLessThan(MAX_TURNS);
      takeTurn();
    }
  }

  void runFor(int turns) throws Exception {
    for (int turn = 0; turn < turns && !running.isEmpty(); turn++) {
      takeTurn();
    }
  }

  private void takeTurn() throws Exception {
    switch (random.nextInt(10)) {
      case 0 -> clock.advance(random.nextInt(150));
      case 1 -> coordinator.step();
      case 2 -> finishCommit();
      default -> stepTask(List.copyOf(running.keySet()).get(random.nextInt(running.size())));
    }
  }

  private void stepTask(TaskId id) throws Exception {
    if (running.get(id).step() == Task.Outcome.DONE) {
      running.remove(id).close();
    }
  }

  /** The coordinator commits an epoch as it ends, before any task can end the next. */
  private void startCommit(Runnable commit) {
    long epoch =
        journal.all(Journal.Ended.class).stream()
            .mapToLong(Journal.Ended::epoch)
            .max()
            .orElseThrow();
    commits.add(
        () -> {
          commit.run();
          journal.entries.add(new Journal.Durable(epoch));
        });
    assertThat(commits).as("commits under way").hasSize(1);
  }

  private void finishCommit() {
    if (!storageStalls && !commits.isEmpty() && random.nextInt(4) == 0) {
      commits.remove().run();
    }
  }

  @Override
  public int countIn(int stage) {
    return taskCounts.get(stage);
  }

  @Override
  public void send(int stage, Command command) {
    running.forEach(
        (id, task) -> {
          if (id.stage() == stage) {
            task.post(command);
          }
        });
  }

  /** Stops wherever the job is, as a crash would. */
  @Override
  public void close() {
    running.values().forEach(Task::close);
    exchange.close();
    stores.close();
  }
}
