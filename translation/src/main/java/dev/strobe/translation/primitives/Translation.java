package dev.strobe.translation.primitives;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.ExchangeReader;
import dev.strobe.operators.element.ExchangeWriter.Routing;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.pardo.OnePerKeyGate;
import dev.strobe.operators.pardo.QueueLimit;
import dev.strobe.operators.pardo.StableInputGate;
import dev.strobe.operators.pardo.StableSideInputGate;
import dev.strobe.translation.graph.Graph;
import dev.strobe.translation.graph.Node;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.jspecify.annotations.Nullable;

/** The state that translators share: the graph so far, and each collection's producers. */
public final class Translation {
  /** A collection, with the nodes that produce it. Flatten just joins such lists. */
  record Flow<T>(List<Node.Port> producers, ElementType<T> type) {

    /** The same collection, after a node that changes nothing about it. */
    Flow<T> after(Node node) {
      return new Flow<>(node.output(0), type);
    }
  }

  final Plan.Kind kind;
  final PlanSettings settings;
  final Types types;
  final Views views = new Views(this);
  private final RunnerApi.Components components;

  private final Map<String, ForeignStage> foreignStages;
  private final Graph graph = new Graph();
  private final Map<String, List<Node.Port>> producers = new HashMap<>();

  public Translation(
      RunnerApi.Components components,
      Map<String, ForeignStage> foreignStages,
      Plan.Kind kind,
      PlanSettings settings) {
    this.components = components;
    this.types = new Types(components);
    this.foreignStages = foreignStages;
    this.kind = kind;
    this.settings = settings;
  }

  public Graph graph() {
    return graph;
  }

  <T> Flow<T> flow(String collection) throws IOException {
    return new Flow<>(producersOf(collection), types.of(collection));
  }

  List<Node.Port> producersOf(String collection) {
    return requireNonNull(producers.get(collection), collection);
  }

  /** Whether an earlier translator has taken on the transform's work. */
  boolean hasProduced(Primitive primitive) {
    Collection<String> outputs = primitive.outputs();
    return !outputs.isEmpty() && producers.keySet().containsAll(outputs);
  }

  /** The transforms without parts that read the collection. */
  List<RunnerApi.PTransform> consumersOf(String collection) {
    return components.getTransformsMap().values().stream()
        .filter(each -> each.getSubtransformsCount() == 0)
        .filter(each -> each.getInputsMap().containsValue(collection))
        .toList();
  }

  void produce(String collection, List<Node.Port> ports) {
    producers.put(collection, ports);
    graph.describeCollection(collection, ports);
    // The ports that a Flatten joins are described already.
    if (ports.size() == 1) {
      try {
        graph.describeOutput(ports.get(0), collection, types.of(collection));
      } catch (IOException | RuntimeException unknownToJava) {
        // Such a collection cannot be sampled. A step that needs its type reports the failure.
      }
    }
  }

  /** Records that the node produces the transform's only output. */
  void produce(Primitive primitive, Node node) {
    produce(primitive.output(), node.output(0));
  }

  /** Adds a node that is fused with the producers of its input, where that is possible. */
  Node add(StepName name, OperatorFactory factory, @Nullable Layout layout, Flow<?> input) {
    return graph.add(name, factory, layout, new Node.Fused(input.producers(), input.type()));
  }

  ForeignStage foreignStage(String name) {
    return requireNonNull(foreignStages.get(name), name);
  }

  String nameOf(String collection) {
    return components.getPcollectionsOrThrow(collection).getUniqueName();
  }

  /** Whether a collection's windows may fire more than once. */
  boolean mayRefire(String collection) throws IOException {
    WindowingStrategy<?, ?> windowing = types.of(collection).windowing();
    return !(windowing.getTrigger() instanceof DefaultTrigger
        && windowing.getAllowedLateness().getMillis() == 0);
  }

  /** The collection as it arrives in the tasks that the routing picks. */
  <T> Flow<T> shuffle(StepName name, Flow<T> input, Routing routing) {
    return input.after(exchange(name, input, routing, Stage.PARALLELISM));
  }

  /** The collection as it arrives in a single task, in the order of each sender. */
  <T> Flow<T> gather(StepName transform, Flow<T> input) {
    return input.after(exchange(transform.withRole("gather"), input, Routing.IN_ORDER, 1));
  }

  /** Starts a stage of the given number of tasks, with a node that emits the collection. */
  Node exchange(StepName name, Flow<?> input, Routing routing, int tasks) {
    Node.Feed feed = Node.Exchanged.elements(input.producers(), input.type(), routing, tasks);
    return graph.add(name, new ExchangeReader.Factory<>(input.type()), null, feed);
  }

  /** The input of a DoFn that requires it to be stable. */
  <T> Flow<T> stabilizeInputOf(Primitive parDo, Flow<T> input) {
    if (!parDo.isMarked(Writers.ONE_PER_KEY) || !(input.type().coder() instanceof KvCoder)) {
      return stabilize(parDo.path(), input);
    }
    return stabilizeByKey(parDo.path(), input);
  }

  /** Returns stable pairs, of which each key has one for each commit. */
  <T> Flow<T> stabilizeByKey(StepName transform, Flow<T> input) {
    Flow<T> byKey = shuffle(transform.withRole("route"), input, Routing.BY_KEY);
    StepName name = transform.withRole("await commit by key");
    Layout layout = Layouts.ofWaiting(input.type(), true);
    return input.after(add(name, new OnePerKeyGate.Factory<>(input.type()), layout, byKey));
  }

  /** Returns the collection in a form that is the same for every retry of later steps. */
  <T> Flow<T> stabilize(StepName transform, Flow<T> input) {
    if (kind == Plan.Kind.BATCH && !settings.restarts()) {
      // The job never starts again. Only a task may, and that reads the same stored exchange.
      return settings.repeatsTasks()
          ? shuffle(transform.withRole("store"), input, Routing.IN_ORDER)
          : input;
    }
    return addGate(transform, input, new StableInputGate.Factory<>(input.type(), queueBounds()));
  }

  /** Returns the collection in a form whose side input becomes ready only after a commit. */
  <T> Flow<T> stabilizeSideInput(StepName transform, Flow<T> input) {
    return addGate(
        transform, input, new StableSideInputGate.Factory<>(input.type(), queueBounds()));
  }

  private <T> Flow<T> addGate(StepName transform, Flow<T> input, OperatorFactory gate) {
    Layout layout = Layouts.ofWaiting(input.type(), false);
    return input.after(add(transform.withRole("await commit"), gate, layout, input));
  }

  private QueueLimit.Bounds queueBounds() {
    return kind == Plan.Kind.STREAMING ? QueueLimit.Bounds.STREAMING : QueueLimit.Bounds.NONE;
  }
}
