package dev.strobe.spark.driver;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.epoch.TaskGateway;
import dev.strobe.execution.inspect.Inspection;
import dev.strobe.execution.job.ExecutorLostException;
import dev.strobe.execution.task.TaskCommand;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskStatus;
import dev.strobe.spark.adapter.Request;
import dev.strobe.spark.adapter.RpcClient;
import dev.strobe.spark.protocol.TaskLocation;
import dev.strobe.spark.protocol.ToExecutor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks which executor runs each task, and delivers commands there. Commands for a task that is
 * not yet registered are queued. Thread-safe.
 */
final class TaskLocations implements TaskGateway {
  private static final Logger LOG = LoggerFactory.getLogger(TaskLocations.class);
  private static final long ANSWER_SECONDS = 2;
  private static final long TEARDOWN_MILLIS = 30_000;

  private final List<Integer> taskCounts;
  private final Map<String, RpcClient> executors = new HashMap<>();
  private final Set<String> lostExecutors = new HashSet<>();
  private final Map<TaskId, TaskLocation> locations = new HashMap<>();
  private final Map<TaskId, List<TaskCommand>> waiting = new HashMap<>();

  /** The executor of each task copy that was registered and has not yet closed. */
  private final Map<Long, String> openCopies = new HashMap<>();

  private TaskCommand.@Nullable Committed lastCommit;
  private boolean draining;
  private boolean admitting = true;

  TaskLocations(List<Integer> taskCounts) {
    this.taskCounts = taskCounts;
  }

  /** Adds an executor to the attempt. Returns false if the attempt is over. */
  synchronized boolean admit(String executor, RpcClient client) {
    if (admitting) {
      executors.put(executor, client);
    }
    return admitting;
  }

  /** Stops admitting executors, and returns those that have joined. */
  synchronized List<RpcClient> closeAdmission() {
    admitting = false;
    return executors();
  }

  synchronized List<RpcClient> executors() {
    return List.copyOf(executors.values());
  }

  /** Stops the task copies whose output Spark has not used. */
  synchronized void evictUnregistered() {
    Map<RpcClient, List<Long>> kept = copiesByExecutor();
    for (RpcClient executor : executors.values()) {
      executor.tell(new ToExecutor.KeepOnly(kept.getOrDefault(executor, List.of())));
    }
  }

  /** Records the loss of an executor, and returns whether any task was running there. */
  synchronized boolean lose(String executor) {
    executors.remove(executor);
    lostExecutors.add(executor);
    return openCopies.containsValue(executor);
  }

  /** Registers all the locations, or none and returns false if any is on a lost executor. */
  synchronized boolean register(List<TaskLocation> added) {
    if (added.stream().anyMatch(location -> lostExecutors.contains(location.executor()))) {
      return false;
    }
    for (TaskLocation location : added) {
      if (locations.putIfAbsent(location.task(), location) != null) {
        throw new ExecutorLostException("Spark has started a task of the job twice.");
      }
      openCopies.put(location.copy(), location.executor());
      requireNonNullElse(waiting.remove(location.task()), List.<TaskCommand>of())
          .forEach(command -> deliver(List.of(location), command));
    }
    return true;
  }

  synchronized Map<TaskId, TaskLocation> byTask() {
    return Map.copyOf(locations);
  }

  /** Whether the task copy was registered and has not yet closed. */
  synchronized boolean isRegistered(long copy) {
    return openCopies.containsKey(copy);
  }

  synchronized boolean hasTasksOn(String executor) {
    return openCopies.containsValue(executor);
  }

  synchronized void closed(long copy) {
    openCopies.remove(copy);
    notifyAll();
  }

  /** Returns whether every task has closed within the timeout. */
  synchronized boolean awaitAllClosed(long millis) throws InterruptedException {
    return await(openCopies::isEmpty, millis);
  }

  private boolean await(BooleanSupplier condition, long millis) throws InterruptedException {
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (!condition.getAsBoolean() && end - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
    }
    return condition.getAsBoolean();
  }

  /**
   * Waits until the epoch is committed, and then until these tasks have run its callbacks and
   * closed.
   */
  synchronized void retireAfter(long epoch, Set<TaskId> tasks) throws InterruptedException {
    while (lastCommit == null || lastCommit.notice().epoch() < epoch) {
      wait();
    }
    List<TaskLocation> leaving =
        tasks.stream().map(task -> requireNonNull(locations.remove(task))).toList();
    deliver(leaving, new TaskCommand.Finish());
    if (!await(
        () -> leaving.stream().noneMatch(location -> isRegistered(location.copy())),
        TEARDOWN_MILLIS)) {
      throw new ExecutorLostException("A task that was to move to another executor did not stop.");
    }
  }

  /** The earlier commands that a task must receive before its next barrier. */
  synchronized List<TaskCommand> priorCommands() {
    return Stream.<@Nullable TaskCommand>of(lastCommit, draining ? new TaskCommand.Drain() : null)
        .filter(Objects::nonNull)
        .toList();
  }

  /** The copies of tasks that each executor holds. */
  synchronized Map<RpcClient, List<Long>> copiesByExecutor() {
    return byExecutor(locations.values());
  }

  @Override
  public int countIn(int stage) {
    return taskCounts.get(stage);
  }

  @Override
  public void send(int stage, TaskCommand command) {
    if (command instanceof TaskCommand.Drain) {
      // A round trip ensures that later stages know of the drain before they see its watermark.
      List<String> unused = codeLocation();
    }
    dispatch(stage, command);
  }

  private synchronized void dispatch(int stage, TaskCommand command) {
    List<TaskLocation> registered = new ArrayList<>();
    for (int partition = 0; partition < countIn(stage); partition++) {
      TaskId task = new TaskId(stage, partition);
      TaskLocation location = locations.get(task);
      if (location == null) {
        waiting.computeIfAbsent(task, unused -> new ArrayList<>()).add(command);
      } else {
        registered.add(location);
      }
    }
    deliver(registered, command);
    draining |= command instanceof TaskCommand.Drain;
    if (command instanceof TaskCommand.Committed committed && stage == taskCounts.size() - 1) {
      lastCommit = committed;
      notifyAll();
    }
  }

  @Override
  public List<String> codeLocation() {
    return askAll(new ToExecutor.GetCodeLocations());
  }

  @Override
  public List<TaskStatus> read() {
    return askAll(new ToExecutor.GetStatuses());
  }

  @Override
  public List<Inspection.Findings> inspect(Inspection request) {
    return askAll(new ToExecutor.Inspect(request));
  }

  /** Asks all executors, and leaves out those that do not answer soon. */
  private <T> List<T> askAll(Request<List<T>> request) {
    List<CompletableFuture<List<T>>> replies =
        executors().stream()
            .map(executor -> executor.ask(request))
            .map(
                reply ->
                    reply
                        .completeOnTimeout(List.of(), ANSWER_SECONDS, TimeUnit.SECONDS)
                        .exceptionally(
                            failure -> {
                              LOG.debug("An executor did not answer {}", request, failure);
                              return List.of();
                            }))
            .toList();
    return replies.stream().flatMap(reply -> reply.join().stream()).toList();
  }

  /** A lost executor gets nothing, since its loss has failed the attempt. */
  private void deliver(List<TaskLocation> tasks, TaskCommand command) {
    byExecutor(
            tasks.stream().filter(location -> executors.containsKey(location.executor())).toList())
        .forEach((executor, copies) -> executor.tell(new ToExecutor.Deliver(copies, command)));
  }

  private Map<RpcClient, List<Long>> byExecutor(Collection<TaskLocation> tasks) {
    Map<RpcClient, List<Long>> copies = new HashMap<>();
    for (TaskLocation location : tasks) {
      RpcClient executor = executors.get(location.executor());
      if (executor == null) {
        throw new ExecutorLostException("Executor %s is gone.".formatted(location.executor()));
      }
      copies.computeIfAbsent(executor, unused -> new ArrayList<>()).add(location.copy());
    }
    return copies;
  }
}
