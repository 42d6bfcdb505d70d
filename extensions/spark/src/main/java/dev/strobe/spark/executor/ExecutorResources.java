package dev.strobe.spark.executor;

import dev.strobe.execution.exchange.ExchangeBuffers;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.local.TaskThreads;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.execution.task.TaskEnvironment;
import dev.strobe.execution.task.TaskEvent;
import dev.strobe.operators.metrics.JobMetrics;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.operators.shared.SharedViews;
import dev.strobe.operators.shared.SplitWatermarks;
import dev.strobe.runner.StrobeOptions;
import dev.strobe.spark.protocol.AttemptSetup;
import dev.strobe.spark.protocol.ShuffleLayout;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.DataNames;
import dev.strobe.state.SharedCheckpoint;
import dev.strobe.state.StoreChanges;
import dev.strobe.state.StoreQuery;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.Stores;
import dev.strobe.state.scratch.ScratchFolder;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** The threads, memory and files that one attempt's tasks share on this executor. */
final class ExecutorResources {
  final AttemptSetup setup;
  private final JobSettings settings;
  private final PipelineOptions options;
  private final @Nullable SharedCheckpoint checkpoint;
  private final ScratchFolder scratch;
  private final Stores stores;
  private final @Nullable ExecutorAgent agent;
  private final MemoryPool memory;
  final ExchangeBuffers exchange;
  final ShuffleLayout layout;
  final TaskThreads threads = new TaskThreads(Clock.SYSTEM);
  private final SharedViews views = new SharedViews();
  final SplitWatermarks splits = SplitWatermarks.awaitingSummary();

  ExecutorResources(AttemptSetup setup, DataNames names, @Nullable ExecutorAgent agent) {
    this.agent = agent;
    this.setup = setup;
    this.options = setup.options().get();
    this.settings =
        setup
            .settings()
            .withMemoryBytes(memoryBytes(options.as(StrobeOptions.class).getMemoryMegabytes()));
    SharedCheckpoint.Handle handle = setup.checkpoint();
    this.checkpoint = handle == null ? null : SharedCheckpoint.join(handle, names);
    this.scratch = ScratchFolder.create();
    Path folder = scratch.path().resolve("stores");
    this.stores =
        checkpoint == null
            ? new Stores(CheckpointFactory.inMemory(), folder, settings.storeBytes())
            : agent == null
                ? new Stores(checkpoint, folder, settings.storeBytes())
                : agent.openStores(
                    checkpoint, folder, settings.storeBytes(), setup.warmGeneration());
    this.memory = new MemoryPool(settings.operatorBytes());
    this.exchange =
        ExchangeBuffers.remote(
            setup.topology(), settings.exchangeBytes(), setup.executors(), scratch.path());
    this.layout = new ShuffleLayout(setup.topology());
    MetricsEnvironment.setMetricsSupported(true);
  }

  static long memoryBytes(@Nullable Long megabytes) {
    long heap = Runtime.getRuntime().maxMemory() >> 20;
    if (megabytes != null && megabytes > heap) {
      throw new IllegalArgumentException(
          "--memoryMegabytes=%d is not valid. Give from 1 to an executor's heap of %d, or raise spark.executor.memory."
              .formatted(megabytes, heap));
    }
    return megabytes == null ? JobSettings.defaultMemoryBytes() : megabytes << 20;
  }

  TaskEnvironment environment(JobMetrics metrics, Consumer<TaskEvent> events) {
    JobResources resources = new BeamResources(options, metrics, views, splits, setup.sourceEnds());
    return new TaskEnvironment(
        Clock.SYSTEM,
        stores,
        settings.uncommittedBytes(),
        memory,
        threads.blockingPool(),
        resources,
        events);
  }

  List<StoreVersion> write(long epoch, List<StoreChanges> changes) {
    return checkpoint == null ? List.of() : checkpoint.write(epoch, changes);
  }

  /** Call it once the threads have ended. */
  void close() {
    if (agent != null) {
      agent.forget(stores);
    }
    try (scratch;
        checkpoint) {
      stores.close();
    }
  }

  <T extends Serializable> List<StoreQuery.Answer<T>> answer(StoreQuery<T> query) {
    return stores.answer(query);
  }
}
