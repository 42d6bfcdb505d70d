package dev.strobe.execution.local;

import dev.strobe.execution.epoch.CheckpointLog;
import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.epoch.InitialState;
import dev.strobe.execution.epoch.JobLetters;
import dev.strobe.execution.epoch.MicroBatchScheduler;
import dev.strobe.execution.epoch.RealTimeScheduler;
import dev.strobe.execution.epoch.TaskGateway;
import dev.strobe.execution.exchange.ExchangeBuffers;
import dev.strobe.execution.exchange.LocalExchange;
import dev.strobe.execution.exchange.TaskChannels;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.ExecutionPolicy;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Topology;
import dev.strobe.execution.task.TaskEnvironment;
import dev.strobe.execution.task.TaskLauncher;
import dev.strobe.execution.task.TaskSlot;
import dev.strobe.execution.task.TaskSpec;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Stores;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/**
 * A job's coordinator, tasks and exchange in one JVM, set up to run from the last commit. It starts
 * no thread, so real threads and the simulator drive the same code.
 */
public final class LocalExecutionGraph implements AutoCloseable {
  /** The threads and executors, real or simulated, that run the graph. */
  public record Context(
      Coordinator.Environment coordinator, TaskLauncher launcher, Executor blockingPool) {}

  private final Clock clock;
  private final boolean speculates;
  private final TaskSlots tasks = new TaskSlots();
  private final LocalExchange exchange;
  private final Coordinator coordinator;

  /**
   * Builds the graph. Nothing runs before the first {@link #step}.
   *
   * @throws IllegalArgumentException if a source has too many splits
   * @throws StepException if a source fails to split
   */
  public LocalExecutionGraph(
      Plan plan,
      JobSettings settings,
      Checkpoint checkpoint,
      Stores stores,
      JobResources resources,
      Path spillFolder,
      Context context) {
    ExecutionPolicy policy = settings.policyFor(plan);
    InitialState start =
        InitialState.of(plan, policy, checkpoint, settings.parallelism(), resources);
    Topology topology = new Topology(plan.edges(), start.taskCounts());
    boolean atOnce = policy.runsStagesAtOnce();
    JobSettings.Recovery recovery = settings.recovery();
    this.clock = context.coordinator().clock();
    this.speculates = recovery.speculation() && !atOnce;
    this.exchange =
        new LocalExchange(
            ExchangeBuffers.local(topology, settings.exchangeBytes(), spillFolder), policy);
    this.coordinator =
        new Coordinator(
            plan,
            start,
            tasks,
            atOnce
                ? new RealTimeScheduler(plan, tasks)
                : new MicroBatchScheduler(plan, policy, tasks),
            settings.intervals(policy).committingTo(checkpoint),
            new CheckpointLog(checkpoint, clock),
            new JobLetters(plan, checkpoint, () -> stores),
            context.coordinator());
    TaskEnvironment environment =
        new TaskEnvironment(
            clock,
            stores,
            settings.uncommittedBytes(),
            new MemoryPool(settings.operatorBytes()),
            context.blockingPool(),
            resources,
            coordinator::post);
    boolean mayRepeat = speculates || (recovery.taskRetries() > 0 && !atOnce);
    for (TaskSpec spec : start.tasks()) {
      TaskChannels taskChannels = exchange.channelsOf(spec.id().stage(), spec.id().partition());
      tasks.add(
          spec.id().stage(),
          new TaskSlot(
              spec,
              environment,
              taskChannels,
              context.launcher(),
              mayRepeat,
              recovery.taskRetries()));
    }
  }

  public Coordinator coordinator() {
    return coordinator;
  }

  public TaskGateway tasks() {
    return tasks;
  }

  /** Steps the coordinator, and returns when to call again if nothing wakes the thread. */
  public long step() {
    long next = coordinator.step();
    return speculates ? Math.min(next, tasks.speculateOnStragglers(clock.ticks())) : next;
  }

  /** Stops all tasks wherever they are, without waiting. */
  public void cancel() {
    tasks.cancel();
  }

  /** Deletes the exchange's files. Call it once the tasks have stopped. */
  @Override
  public void close() {
    exchange.close();
  }
}
