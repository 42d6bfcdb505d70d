package dev.strobe.spark.executor;

import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.runner.compat.StartupCheck;
import dev.strobe.spark.adapter.AttemptKey;
import dev.strobe.spark.adapter.Request;
import dev.strobe.spark.adapter.RpcClient;
import dev.strobe.spark.adapter.RpcServer;
import dev.strobe.spark.adapter.ShuffleRecord;
import dev.strobe.spark.adapter.SparkTask;
import dev.strobe.spark.adapter.SparkTaskBody;
import dev.strobe.spark.protocol.AgentMessages;
import dev.strobe.state.Replica;
import dev.strobe.state.SharedCheckpoint;
import dev.strobe.state.Stores;
import dev.strobe.state.scratch.ScratchFolder;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a streaming job keeps on this executor across attempts, and while its driver stands by: warm
 * copies of the stores that a later attempt will open here. It takes no Spark slot.
 */
public final class ExecutorAgent implements RpcServer.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorAgent.class);
  private static final Map<String, ExecutorAgent> BY_JOB = new HashMap<>();

  /** The Spark task that starts an agent where no attempt has. */
  public record Start(AttemptKey key) implements SparkTaskBody {
    @Override
    public Iterator<ShuffleRecord> run(SparkTask task) {
      var unused = of(key, task);
      return Collections.emptyIterator();
    }
  }

  private final AttemptKey key;
  private final RpcServer rpcServer;
  private final ScratchFolder scratch =
      new ScratchFolder(Path.of(System.getProperty("java.io.tmpdir")));
  private final ExecutorService threads =
      Executors.newCachedThreadPool(new DaemonThreads("strobe-replica"));

  private @Nullable Stores running;
  private @Nullable Replica replica;
  private long generation;
  private long released;

  private ExecutorAgent(AttemptKey key) {
    this.key = key;
    this.rpcServer = new RpcServer(key.name() + "-" + UUID.randomUUID(), key, this);
  }

  static ExecutorAgent of(AttemptKey key, SparkTask task) {
    synchronized (BY_JOB) {
      ExecutorAgent agent = BY_JOB.get(key.name());
      if (agent == null) {
        StartupCheck.runOnExecutor();
        agent = new ExecutorAgent(key);
        agent.join(task);
        BY_JOB.put(key.name(), agent);
      }
      return agent;
    }
  }

  private void join(SparkTask task) {
    try {
      RpcClient driver = rpcServer.onDriver(key.name()).orElseThrow(task::quit);
      String executor = SparkTask.executorId();
      boolean unused = driver.call(new AgentMessages.Join(executor));

    } catch (RuntimeException | Error e) {
      rpcServer.close();
      throw e;
    }
  }

  /** An attempt's stores, which take over the copies of that generation if they are here. */
  synchronized Stores openStores(SharedCheckpoint checkpoint, Path folder, long bytes, long warm) {
    running = new Stores(checkpoint, folder, bytes, warm == generation ? replica : null);
    return running;
  }

  synchronized void forget(Stores stores) {
    if (stores.equals(running)) {
      running = null;
    }
  }

  /** See {@link AgentMessages.Release}. */
  void release(long upTo) {
    Replica dropped = null;
    synchronized (this) {
      released = Math.max(released, upTo);
      if (generation <= upTo) {
        dropped = replica;
        replica = null;
      }
    }
    if (dropped != null) {
      dropped.close();
    }
  }

  @Override
  public void receive(Object message) {
    threads.execute(() -> release(((AgentMessages.Release) message).generation()));
  }

  @Override
  public CompletableFuture<?> answer(Request<?> request, RpcClient sender) {
    return CompletableFuture.supplyAsync(
        () -> request instanceof AgentMessages.Follow follow ? follow(follow) : close(), threads);
  }

  private boolean follow(AgentMessages.Follow request) {
    release(request.generation() - 1);
    Replica copies = replicaFor(request);
    return copies != null && copies.follow(request.versions(), request.targets());
  }

  /** Null if the request has been overtaken by its release. */
  private synchronized @Nullable Replica replicaFor(AgentMessages.Follow request) {
    if (request.generation() <= released) {
      return null;
    }
    if (replica == null) {
      generation = request.generation();
      Path folder = scratch.newPath("replica");
      request.properties().forEach(System.getProperties()::putIfAbsent);
      long memory = ExecutorResources.memoryBytes(request.memoryMegabytes());
      replica =
          running == null
              ? Replica.open(
                  request.location(),
                  folder,
                  request.settings().withMemoryBytes(memory).storeBytes())
              : Replica.beside(running, folder);
    }
    return replica;
  }

  private boolean close() {
    synchronized (BY_JOB) {
      BY_JOB.remove(key.name());
    }
    try (rpcServer;
        scratch) {
      release(Long.MAX_VALUE);
      return true;
    } finally {
      threads.shutdown();
    }
  }

  @Override
  public void fail(Throwable cause) {
    LOG.warn("Could not handle a message from the driver", cause);
  }
}
