package dev.strobe.spark.executor;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.execution.job.ExecutorLostException;
import dev.strobe.execution.task.TaskSpec;
import dev.strobe.operators.metrics.JobMetrics;
import dev.strobe.operators.metrics.RemoteMetrics;
import dev.strobe.runner.compat.StartupCheck;
import dev.strobe.spark.adapter.AttemptKey;
import dev.strobe.spark.adapter.MessageSerializer;
import dev.strobe.spark.adapter.Request;
import dev.strobe.spark.adapter.RpcClient;
import dev.strobe.spark.adapter.RpcServer;
import dev.strobe.spark.adapter.SparkTask;
import dev.strobe.spark.protocol.AttemptSetup;
import dev.strobe.spark.protocol.ToDriver;
import dev.strobe.spark.protocol.ToExecutor;
import dev.strobe.state.StoreChanges;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The part of one attempt that runs on this executor. The first Spark task that needs it creates
 * it, and the driver closes it.
 */
final class ExecutorAttempt implements RpcServer.Handler {
  private static final Map<String, ExecutorAttempt> BY_ATTEMPT = new ConcurrentHashMap<>();

  private final AttemptKey key;
  private final RpcServer rpcServer;
  private final RpcClient driver;
  final ExecutorResources resources;
  private final Map<Long, ExecutorTask> tasks = new ConcurrentHashMap<>();
  private final Map<Long, JobMetrics> metrics = new ConcurrentHashMap<>();
  private volatile boolean closed;

  private ExecutorAttempt(AttemptKey key, SparkTask task) {
    this.key = key;
    this.rpcServer = new RpcServer(key.name() + "-" + UUID.randomUUID(), key, this);
    try {
      this.driver = rpcServer.onDriver(key.name()).orElseThrow(task::quit);
      StartupCheck.runOnExecutor();
      AttemptSetup setup = driver.call(new ToDriver.GetSetup());
      ExecutorAgent agent = setup.agents() == null ? null : ExecutorAgent.of(setup.agents(), task);
      this.resources = new ExecutorResources(setup, new RemoteNames(driver), agent);
    } catch (Throwable t) {
      rpcServer.close();
      throw t;
    }
  }

  static synchronized ExecutorAttempt of(AttemptKey key, SparkTask task) {
    ExecutorAttempt attempt = BY_ATTEMPT.get(key.name());
    if (attempt == null) {
      task.stopIfKilled();
      attempt = new ExecutorAttempt(key, task);
      BY_ATTEMPT.put(key.name(), attempt);
      boolean admitted = false;
      try {
        admitted = attempt.driver.call(new ToDriver.Join(SparkTask.executorId()));
      } finally {
        if (!admitted) {
          attempt.close();
        }
      }
    }
    attempt.stopIfClosed(task);
    return attempt;
  }

  void stopIfClosed(SparkTask task) {
    if (closed) {
      throw task.quit();
    }
  }

  /** Creates a task. It starts with its first command. */
  synchronized ExecutorTask createTask(TaskSpec spec, WakeupSignals signals, SparkTask task) {
    stopIfClosed(task);
    ExecutorTask executorTask = new ExecutorTask(spec, signals, resources, driver, this::forget);
    tasks.put(executorTask.location.copy(), executorTask);
    metrics.put(executorTask.location.copy(), executorTask.metrics);
    return executorTask;
  }

  private void forget(ExecutorTask executorTask) {
    tasks.remove(executorTask.location.copy());
    executorTask.outbound.close();
  }

  /** Registers the tasks with the driver, which then sends its commands to them. */
  void register(List<ExecutorTask> created) {
    boolean unused =
        driver.call(
            new ToDriver.RegisterTasks(created.stream().map(task -> task.location).toList()));
  }

  @Nullable ExecutorTask find(long copy) {
    return tasks.get(copy);
  }

  @Override
  public void receive(Object message) {
    if (message instanceof ToExecutor.Deliver deliver) {
      deliver.copies().stream()
          .map(tasks::get)
          .filter(Objects::nonNull)
          .forEach(task -> task.slot.post(deliver.command()));
    } else {
      Set<Long> kept = Set.copyOf(((ToExecutor.KeepOnly) message).copies());
      tasks.values().stream()
          .filter(task -> !kept.contains(task.location.copy()))
          .forEach(ExecutorTask::cancel);
    }
  }

  @Override
  public CompletableFuture<?> answer(Request<?> request, RpcClient sender) {
    if (request instanceof ToExecutor.Save save) {
      return CompletableFuture.supplyAsync(() -> save(save), resources.threads.blockingPool());
    }
    if (request instanceof ToExecutor.QueryStores<?> asked) {
      return CompletableFuture.supplyAsync(
          () -> resources.answer(asked.query()), resources.threads.blockingPool());
    }
    if (request instanceof ToExecutor.GetMetrics) {
      return CompletableFuture.completedFuture(readMetrics(metrics.keySet(), Long.MIN_VALUE));
    }
    if (request instanceof ToExecutor.GetStatuses) {
      return collect(task -> task.slot.read());
    }
    if (request instanceof ToExecutor.Inspect inspect) {
      return collect(task -> task.slot.inspect(inspect.request()));
    }
    if (request instanceof ToExecutor.GetCodeLocations) {
      return collect(task -> task.slot.codeLocation());
    }
    return CompletableFuture.supplyAsync(
        () -> {
          close();
          return readMetrics(metrics.keySet(), Long.MIN_VALUE);
        },
        work -> new DaemonThreads("strobe-close").newThread(work).start());
  }

  private CompletableFuture<?> collect(Function<ExecutorTask, @Nullable Object> reply) {
    return CompletableFuture.completedFuture(
        tasks.values().stream().map(reply).filter(Objects::nonNull).toList());
  }

  @Override
  public void fail(Throwable cause) {
    driver.tell(new ToDriver.AttemptFailed(MessageSerializer.portable(cause)));
  }

  private ToExecutor.Saved save(ToExecutor.Save save) {
    List<StoreChanges> changes =
        save.copies().stream().flatMap(copy -> require(copy).takeChanges().stream()).toList();
    return new ToExecutor.Saved(
        resources.write(save.epoch(), changes),
        readMetrics(save.copies(), save.epoch()),
        resources.splits.exchange(save.splits()));
  }

  private Map<Long, RemoteMetrics> readMetrics(Collection<Long> copies, long epoch) {
    return copies.stream()
        .collect(
            Collectors.toMap(copy -> copy, copy -> requireNonNull(metrics.get(copy)).read(epoch)));
  }

  private ExecutorTask require(long copy) {
    ExecutorTask executorTask = tasks.get(copy);
    if (executorTask == null) {
      throw new ExecutorLostException("A task was stopped before its changes were saved.");
    }
    return executorTask;
  }

  private void close() {
    synchronized (this) {
      closed = true;
    }
    tasks.values().forEach(ExecutorTask::cancel);
    tasks.values().forEach(task -> task.signals.writer().signal());
    try (rpcServer) {
      resources.threads.shutDown();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      BY_ATTEMPT.remove(key.name());
      tasks.values().forEach(task -> task.outbound.close());
      resources.close();
    }
  }
}
