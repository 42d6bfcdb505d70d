package dev.strobe.portable.stage;

import static java.util.Objects.requireNonNull;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.execution.operator.SpillFile;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.poison.HeldOutput;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.operators.view.SideInputs;
import dev.strobe.portable.harness.TestStreamClock;
import dev.strobe.portable.worker.Bundle;
import dev.strobe.portable.worker.BundleInput;
import dev.strobe.portable.worker.WireCodec;
import dev.strobe.portable.worker.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.ProcessBundleRequest.CacheToken;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.StateRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.StateResponse;
import org.apache.beam.sdk.values.ValueKind;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Runs one task's bundles of a stage: it emits their output, serves their side inputs and keeps
 * their metrics.
 */
final class StageClient implements Bundle.Handler {
  /** Answers the requests that are not for side inputs. */
  interface StateServer {
    StateServer NONE =
        (request, pages) -> StateResponse.newBuilder().setError("This step has no state");

    StateResponse.Builder serve(StateRequest request, StatePager pages);

    default void timers(String family, ByteSource timers) {}

    /** Called when a bundle has ended, while its requests are still served. */
    default void finish(Bundle bundle) throws IOException, InterruptedException {}

    /** Keeps workers from using what they have cached, since it has been rolled back. */
    default void invalidateCaches() {}

    default List<CacheToken> cacheTokens() {
      return List.of();
    }
  }

  private record Output(WireCodec<Object> codec, HeldOutput.Port<Object> port) {}

  private final StageSpec<?> spec;
  private final OperatorContext context;
  private final StateServer state;
  private final List<Output> outputs = new ArrayList<>();
  private final StatePager pages = new StatePager();
  private final DiskSync disks = new DiskSync();
  private final SideInputHandler views;
  private final WorkerMetrics metrics;
  private ValueKind kind = ValueKind.INSERT;
  private volatile boolean awaited;

  // While effects are held back: the output, and the bundles that have passed.
  private @Nullable HeldOutput held;
  private final List<Bundle> heldBundles = new ArrayList<>();

  StageClient(
      StageSpec<?> spec,
      OperatorContext context,
      IntFunction<Receiver<Element<Object>>> ports,
      StateServer state) {
    this.spec = spec;
    this.context = context;
    this.state = state;
    this.views = new SideInputHandler(spec, pages);
    this.metrics = new WorkerMetrics(BeamResources.of(context).metrics(), spec.names());
    for (int port = 0; port < spec.outputs().size(); port++) {
      ElementType<Object> type = spec.outputs().get(port);
      outputs.add(new Output(new WireCodec<>(type), HeldOutput.Port.of(type, ports.apply(port))));
    }
  }

  void use(SideInputs sideInputs) {
    views.use(sideInputs);
  }

  /** The value kind of the next bundle's input and output. The Fn API does not carry it. */
  ValueKind kind() {
    return kind;
  }

  void setKind(ValueKind next) {
    kind = next;
  }

  /** Refuses any kind but INSERT, for steps whose bundles cannot be kept to one value kind. */
  void requireInsert(Element<?> element, String obstacle) {
    if (element.getValueKind() != ValueKind.INSERT) {
      throw new NonRetryableException(
          "\"%s\" has got an element of the value kind %s, which a step in a worker cannot keep if it %s. Before this step, move the kind into the value in Java, and output that as an INSERT."
              .formatted(spec.transform(), element.getValueKind(), obstacle));
    }
  }

  /** Runs a bundle to its end. */
  void run(ByteString elements, Map<String, ByteString> timers)
      throws IOException, InterruptedException {
    awaited = true;
    Bundle bundle = start(elements, timers, !spec.batch());
    try (bundle) {
      bundle.awaitEnd();
      state.finish(bundle);
      if (held == null) {
        ended(bundle);
      } else {
        heldBundles.add(bundle);
      }
    } finally {
      pages.forget(bundle.id);
      awaited = false;
    }
  }

  /**
   * Holds back the metrics and callbacks of the next bundles, and returns where their output goes.
   */
  HeldOutput holdEffects() {
    held = new HeldOutput(context, outputs.stream().<HeldOutput.Port<?>>map(Output::port).toList());
    return held;
  }

  /** Ends the holding, and leaves the output to the caller. */
  void applyEffects() {
    held = null;
    heldBundles.forEach(this::ended);
    heldBundles.clear();
  }

  void dropEffects() {
    requireNonNull(held).discard();
    held = null;
    heldBundles.clear();
    state.invalidateCaches();
  }

  Bundle start(ByteString elements, Map<String, ByteString> timers, boolean demandsProgress)
      throws InterruptedException {
    Worker worker = spec.workers().lease(spec.descriptor().environment(), context.partition());
    List<CacheToken> tokens =
        Stream.concat(state.cacheTokens().stream(), views.cacheTokens().stream()).toList();
    return Bundle.start(
        worker,
        spec.descriptor(),
        new BundleInput(elements, timers, tokens),
        this,
        demandsProgress);
  }

  /** Call this once for each bundle that has succeeded. */
  void ended(Bundle bundle) {
    bundle.close();
    pages.forget(bundle.id);
    if (spec.writesFiles() && context.epochs().isDurable()) {
      disks.noteWrites();
    }
    metrics.add(bundle.response().getMonitoringInfosList());
    if (bundle.response().getRequiresFinalization() && context.finalizes()) {
      context.epochs().afterCommit(notice -> bundle.finalizeInWorker(spec.transform()));
    }
  }

  /** Prepares the files and metrics of the finished bundles for a commit. */
  void save() throws IOException, InterruptedException {
    disks.await();
    metrics.save(context.epochs());
  }

  @Override
  public void output(int port, ByteSource elements) {
    Output output = outputs.get(port);
    HeldOutput holder = held;
    output
        .codec()
        .readAll(
            elements,
            kind,
            holder == null
                ? output.port().receiver()
                : element -> holder.add(port, output.port(), element));
  }

  @Override
  public void timers(String family, ByteSource timers) {
    state.timers(family, timers);
  }

  @Override
  public StateResponse.Builder serve(StateRequest request) {
    if (TestStreamClock.isAskedFor(request)) {
      return TestStreamClock.answer(context.time().processingTime());
    }
    return switch (request.getStateKey().getTypeCase()) {
      case ITERABLE_SIDE_INPUT -> views.elements(request);
      case MULTIMAP_KEYS_SIDE_INPUT -> views.keys(request);
      case MULTIMAP_SIDE_INPUT -> views.values(request);
      default -> state.serve(request, pages);
    };
  }

  @Override
  public void wakeUp() {
    if (!awaited) {
      context.epochs().announceWork();
    }
  }

  @Override
  public SpillFile overflow() {
    return context.newSpillFile();
  }
}
