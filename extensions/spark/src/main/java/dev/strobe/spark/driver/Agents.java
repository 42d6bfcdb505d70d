package dev.strobe.spark.driver;

import dev.strobe.spark.adapter.AttemptKey;
import dev.strobe.spark.adapter.ExecutorRef;
import dev.strobe.spark.adapter.JobGraph;
import dev.strobe.spark.adapter.Request;
import dev.strobe.spark.adapter.RpcClient;
import dev.strobe.spark.adapter.RpcServer;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.executor.ExecutorAgent;
import dev.strobe.spark.protocol.AgentMessages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver's connections to a job's {@link ExecutorAgent}s. Thread-safe. */
final class Agents implements RpcServer.Handler, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Agents.class);
  private static final long POLL_MILLIS = 200;
  private static final long CLOSE_SECONDS = 10;

  private final SparkLease spark;

  private final String jobName;
  private final AttemptKey key = new AttemptKey();
  private final Map<String, RpcClient> joined = new ConcurrentHashMap<>();
  private final RpcServer rpcServer;
  private final Runnable removeLossListener;

  Agents(SparkLease spark, String jobName) {
    this.spark = spark;

    this.jobName = jobName;
    this.rpcServer = new RpcServer(key.name(), key, this);
    this.removeLossListener =
        spark.whenExecutorIsLost((executor, reason) -> joined.remove(executor));
  }

  AttemptKey key() {
    return key;
  }

  Set<String> executors() {
    return Set.copyOf(joined.keySet());
  }

  /** Returns whether every executor has followed. One that is lost meanwhile has not. */
  boolean follow(Map<ExecutorRef, AgentMessages.Follow> requests) throws InterruptedException {
    startOn(requests.keySet());
    Map<String, CompletableFuture<Boolean>> replies = new HashMap<>();
    requests.forEach(
        (executor, request) -> {
          RpcClient agent = joined.get(executor.id());
          replies.put(
              executor.id(),
              agent == null ? CompletableFuture.completedFuture(false) : agent.ask(request));
        });
    boolean all = true;
    for (Map.Entry<String, CompletableFuture<Boolean>> reply : replies.entrySet()) {
      all &= await(reply.getKey(), reply.getValue());
    }
    return all;
  }

  private void startOn(Set<ExecutorRef> executors) throws InterruptedException {
    List<JobGraph.PlacedTask> work =
        executors.stream()
            .filter(executor -> !joined.containsKey(executor.id()))
            .map(executor -> new JobGraph.PlacedTask(new ExecutorAgent.Start(key), executor))
            .toList();
    if (!work.isEmpty()) {
      new JobRunner(spark, jobName).runOnEach("preparing executors", "Prepare executors", work);
    }
  }

  private boolean await(String executor, CompletableFuture<Boolean> reply)
      throws InterruptedException {
    while (joined.containsKey(executor) && !spark.isStopped()) {
      try {
        return reply.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException e) {
        LOG.trace("Executor {} is still copying state", executor, e);
      } catch (ExecutionException e) {
        throw new IllegalStateException(
            "Executor %s cannot copy the job's state: %s".formatted(executor, e.getCause()), e);
      }
    }
    return false;
  }

  void release(long generation) {
    joined.values().forEach(agent -> agent.tell(new AgentMessages.Release(generation)));
  }

  /** Lets an executor without tasks go. */
  void dismiss(String executor) {
    RpcClient agent = joined.remove(executor);
    if (agent != null) {
      var unused = agent.ask(new AgentMessages.Close());
    }
  }

  @Override
  public void receive(Object message) {
    LOG.warn("An executor sent the unexpected message {}", message);
  }

  @Override
  public CompletableFuture<?> answer(Request<?> request, RpcClient sender) {
    joined.put(((AgentMessages.Join) request).executor(), sender);
    return CompletableFuture.completedFuture(true);
  }

  @Override
  public void fail(Throwable cause) {
    LOG.warn("Could not handle a message from an executor", cause);
  }

  @Override
  public void close() {
    if (spark.isStopped()) {
      return;
    }
    removeLossListener.run();
    rpcServer.close();
    joined.values().stream()
        .map(agent -> agent.ask(new AgentMessages.Close()))
        .map(reply -> reply.completeOnTimeout(false, CLOSE_SECONDS, TimeUnit.SECONDS))
        .toList()
        .forEach(reply -> reply.exceptionally(gone -> false).join());
  }
}
