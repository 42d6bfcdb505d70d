package dev.strobe.execution.task;

import static java.util.Objects.requireNonNull;

import dev.strobe.connector.BlockingExecutor;
import dev.strobe.execution.exchange.EdgeWriter;
import dev.strobe.execution.inspect.KeyCounts;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.EdgeOutput;
import dev.strobe.execution.operator.EpochControl;
import dev.strobe.execution.operator.Hold;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.Lineage;
import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.PoisonControl;
import dev.strobe.execution.operator.PooledCall;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.execution.operator.SpillFile;
import dev.strobe.execution.operator.StateSampler;
import dev.strobe.execution.plan.Step;
import dev.strobe.state.ByteStore;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.VersionedStore;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The context of one step in one task: its store, watermarks, memory and outgoing edges. */
final class StepContext implements OperatorContext {
  private final Step step;
  private final OperatorChain chain;
  private final StepWatermarks time;
  private final List<EdgeWriter> senders;
  private final MemoryAccount memory;
  private @Nullable VersionedStore store;
  private @Nullable StateSampler sampler;

  StepContext(Step step, OperatorChain chain, StepWatermarks time, List<EdgeWriter> senders) {
    this.step = step;
    this.chain = chain;
    this.time = time;
    this.senders = senders;
    this.memory = chain.environment.memory().openAccount();
  }

  void openStore() {
    if (step.stateLayout() != null) {
      List<StoreVersion> versions =
          chain.spec.stores().stream().filter(version -> version.name().equals(name())).toList();
      store = chain.environment.stores().open(name(), keyGroups(), versions);
      StateSampler.Factory factory = chain.spec.stage().samplers().get(name());
      if (factory != null && chain.environment.stores().areDurable()) {
        sampler = factory.create();
      }
    }
  }

  /** Moves the output watermark as far as the operator allows, and tells the stages downstream. */
  void advanceOutput(Operator operator) {
    time.advanceOutput(operator.eventTimeHold(), operator.processingTimeHold());
    sendProgress();
  }

  void sendProgress() {
    for (int i = 0; i < senders.size(); i++) {
      senders.get(i).sendProgress(time.outputWatermark(), time.outputSynchronizedTime());
    }
  }

  StepReport save(Operator operator) throws Exception {
    List<byte[]> splits = operator.save();
    return new StepReport(
        name(),
        progress(),
        holdOf(operator),
        splits,
        sampler == null ? Map.of() : sampler.sample(store()),
        store == null ? null : store.seal(epochs().current()));
  }

  StepStatus read(Operator operator, @Nullable KeyCounts keys) {
    return new StepStatus(
        name(), progress(), holdOf(operator), memory.bytes(), operator.gauges(), keys);
  }

  private @Nullable Hold holdOf(Operator operator) {
    return time.outputWatermark() < time.inputWatermark() ? operator.explainHold() : null;
  }

  StepProgress progress() {
    return new StepProgress(keyGroups(), time.inputWatermark(), time.outputWatermark());
  }

  long unsealedBytes() {
    return store == null ? 0 : store.unsealedBytes();
  }

  void close() {
    memory.releaseAll();
    if (store != null) {
      store.close();
    }
  }

  @Override
  public String name() {
    return step.name();
  }

  @Override
  public int partition() {
    return chain.spec.id().partition();
  }

  @Override
  public KeyGroupRange keyGroups() {
    return chain.spec.keyGroups();
  }

  @Override
  public StepWatermarks time() {
    return time;
  }

  @Override
  public EpochControl epochs() {
    return chain.epochs;
  }

  @Override
  public <T> Receiver<T> output(int port) {
    return chain.consumersOf(step, port);
  }

  @Override
  public List<EdgeOutput> edgeOutputs() {
    return List.copyOf(senders);
  }

  @Override
  public ByteStore store() {
    return requireNonNull(store, "The step declares no state layout");
  }

  @Override
  public SpillFile newSpillFile() {
    return new SpillFile(chain.environment.stores().newScratchPath());
  }

  @Override
  public List<byte[]> splits() {
    return chain.spec.splits();
  }

  @Override
  public MemoryAccount memory() {
    return memory;
  }

  @Override
  public BlockingExecutor blockingExecutor(Runnable whenEnded) {
    return PooledCall.executor(chain.environment.blockingPool(), whenEnded);
  }

  @Override
  public JobResources resources() {
    return chain.environment.resources();
  }

  @Override
  public RuntimeException fail(Throwable cause) {
    return chain.fail(name(), cause, null);
  }

  @Override
  public RuntimeException fail(Throwable cause, CallRecord call) {
    return chain.fail(name(), cause, call);
  }

  @Override
  public PoisonControl poison() {
    return new StepPoison(name(), chain);
  }

  @Override
  public Lineage lineage() {
    return step.lineage();
  }

  @Override
  public @Nullable String stateLayout() {
    return step.stateLayout();
  }
}
