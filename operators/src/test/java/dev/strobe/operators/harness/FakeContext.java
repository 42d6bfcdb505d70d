package dev.strobe.operators.harness;

import dev.strobe.connector.BlockingExecutor;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.EdgeOutput;
import dev.strobe.execution.operator.EpochControl;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.PoisonControl;
import dev.strobe.execution.operator.PooledCall;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.execution.operator.SpillFile;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.state.KeyGroupRange;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.jspecify.annotations.Nullable;

/** The engine as one operator sees it: a single task that owns every key group. */
public final class FakeContext implements OperatorContext {
  private static final PipelineOptions OPTIONS = PipelineOptionsFactory.create();
  private static final long AMPLE_BYTES = 1L << 40;
  private static final long BALLAST_BYTES = 4 * AMPLE_BYTES;

  private final ManualTime time = new ManualTime();
  private final ManualEpochs epochs = new ManualEpochs();
  private final BeamResources resources = new BeamResources(OPTIONS);
  private final long memoryLimit;
  private MemoryAccount memory;
  private MemoryStore store = new MemoryStore();
  private MemoryStore committed = new MemoryStore();
  private Receiver<?> output = element -> {};
  private List<EdgeOutput> edgeOutputs = List.of();
  private Executor blockingPool = Runnable::run;

  public FakeContext() {
    this(AMPLE_BYTES);
  }

  public FakeContext(long memoryLimit) {
    this.memoryLimit = memoryLimit;
    this.memory = new MemoryPool(memoryLimit).openAccount();
  }

  public <T> FakeContext emittingTo(Receiver<T> receiver) {
    output = receiver;
    return this;
  }

  public FakeContext blockingOn(Executor threads) {
    blockingPool = threads;
    return this;
  }

  /** Whether an operator has asked for the open epoch to commit early. */
  public boolean expectsCommit() {
    return epochs.commitExpected;
  }

  public boolean isCommitDemanded() {
    return epochs.commitDemanded;
  }

  /** Hands each record that the operator sends to the consumer. */
  public FakeContext sendingTo(Consumer<byte[]> consumer) {
    edgeOutputs =
        List.of(
            new EdgeOutput() {
              @Override
              public int partitions() {
                return 1;
              }

              @Override
              public void send(int partition, byte[] record, int length) {
                consumer.accept(Arrays.copyOf(record, length));
              }
            });
    return this;
  }

  /** Overdraws the account so far that no eviction can help, or takes that back. */
  public void starve(boolean starved) {
    if (starved != (memory.bytes() > AMPLE_BYTES)) {
      memory.add(starved ? BALLAST_BYTES : -BALLAST_BYTES);
    }
  }

  /** Makes the store's contents durable, and opens the next epoch. */
  public void commit() throws Exception {
    committed = store.copy();
    epochs.commit();
  }

  /** Returns to the last commit's store, with nothing in memory. Time and metrics go on. */
  public void restart() {
    store = committed.copy();
    memory = new MemoryPool(memoryLimit).openAccount();
  }

  public long counter(String name) {
    long sum = 0;
    for (MetricResult<Long> counter : resources.metrics().allMetrics().getCounters()) {
      sum += counter.getName().getName().equals(name) ? counter.getAttempted() : 0;
    }
    return sum;
  }

  @Override
  public String name() {
    return "step";
  }

  @Override
  public int partition() {
    return 0;
  }

  @Override
  public KeyGroupRange keyGroups() {
    return new KeyGroupRange(0, Plan.KEY_GROUPS);
  }

  @Override
  public ManualTime time() {
    return time;
  }

  @Override
  public EpochControl epochs() {
    return epochs;
  }

  @Override
  @SuppressWarnings("unchecked") // The test knows what its operator emits.
  public <T> Receiver<T> output(int port) {
    return (Receiver<T>) output;
  }

  @Override
  public List<EdgeOutput> edgeOutputs() {
    return edgeOutputs;
  }

  @Override
  public MemoryStore store() {
    return store;
  }

  @Override
  public SpillFile newSpillFile() {
    return new SpillFile(
        Path.of(System.getProperty("java.io.tmpdir"), "spill-" + UUID.randomUUID()));
  }

  @Override
  public List<byte[]> splits() {
    return List.of();
  }

  @Override
  public MemoryAccount memory() {
    return memory;
  }

  @Override
  public BlockingExecutor blockingExecutor(Runnable whenEnded) {
    return PooledCall.executor(blockingPool, whenEnded);
  }

  @Override
  public JobResources resources() {
    return resources;
  }

  @Override
  public RuntimeException fail(Throwable cause) {
    return new StepException(name(), partition(), epochs.current(), cause);
  }

  @Override
  public RuntimeException fail(Throwable cause, CallRecord call) {
    return fail(cause);
  }

  @Override
  public PoisonControl poison() {
    return new PoisonControl() {
      @Override
      public boolean startsCarefully() {
        return false;
      }

      @Override
      public void endCare() {}

      @Override
      public boolean setsAside() {
        return false;
      }

      @Override
      public void setAside(CallRecord call) {
        throw new UnsupportedOperationException();
      }

      @Override
      public @Nullable String sourcePosition() {
        return null;
      }

      @Override
      public void emitDelayed(Runnable emit) {
        emit.run();
      }
    };
  }

  @Override
  public @Nullable String stateLayout() {
    return null;
  }
}
