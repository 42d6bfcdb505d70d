package dev.strobe.translation.graph;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.ExchangeReader;
import dev.strobe.operators.element.ExchangeWriter;
import dev.strobe.operators.inspect.ElementProbe;
import dev.strobe.operators.layout.Fingerprint;
import dev.strobe.operators.layout.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A step before fusion. Nodes are compared by identity. */
public final class Node {
  /** One output of a node. */
  public record Port(Node node, int index) {}

  /** How a node gets its input, and so whether it starts a stage. */
  public sealed interface Feed {
    default List<Port> producers() {
      return List.of();
    }
  }

  /** The node is a source. */
  public record FromSource(Splitter splitter) implements Feed {}

  /** The node takes objects from its producers, and joins their stage if it can. */
  public record Fused(List<Port> producers, ElementType<?> type) implements Feed {}

  /**
   * The node takes records from an exchange.
   *
   * @param senders the steps, in order, that lead to the exchange in each stage that has a producer
   */
  public record Exchanged(List<Port> producers, List<Sender> senders, Edge.Kind kind, int tasks)
      implements Feed {
    /** Whole elements, which an {@link ExchangeReader} decodes. */
    public static Exchanged elements(
        List<Port> producers, ElementType<?> type, ExchangeWriter.Routing routing, int tasks) {
      Edge.Kind kind =
          routing == ExchangeWriter.Routing.IN_ORDER ? Edge.Kind.FORWARD : Edge.Kind.SHUFFLE;
      Sender writer = new Sender("send", new ExchangeWriter.Factory<>(type, routing));
      return new Exchanged(producers, List.of(writer), kind, tasks);
    }
  }

  /** A stateless step on the way to an exchange. */
  public record Sender(String role, OperatorFactory factory) {}

  final StepName name;
  final OperatorFactory factory;
  @Nullable Layout stateLayout;
  final Feed feed;

  /** The nodes that broadcast to it, in the order of its ports. */
  final List<Node> broadcasters = new ArrayList<>();

  /** What its ports emit, as far as that is known. */
  final Map<Integer, ElementProbe.Output> outputs = new TreeMap<>();

  List<Object> workerSettings = List.of();
  boolean readsInWorker;
  boolean createsOne;

  Node(StepName name, OperatorFactory factory, @Nullable Layout stateLayout, Feed feed) {
    this.name = name;
    this.factory = factory;
    this.stateLayout = stateLayout;
    this.feed = feed;
  }

  public StepName name() {
    return name;
  }

  /** One of its outputs, as the only producer of a collection. */
  public List<Port> output(int index) {
    return List.of(new Port(this, index));
  }

  public OperatorFactory factory() {
    return factory;
  }

  /** Whether it has state that is the result of a grouping, or that a DoFn keeps by key. */
  public boolean keepsKeyedResults() {
    return stateLayout != null
        && (stateLayout.hasRows() || stateLayout.kind() == Layout.Kind.BATCH_GROUPS);
  }

  /** Adds a fingerprint to its layout, if it has state. It replaces one of the same role. */
  public void describe(String role, Fingerprint fingerprint) {
    changeLayout(layout -> layout.withFunction(role, fingerprint));
  }

  /** Changes its layout, if it has state. */
  public void changeLayout(UnaryOperator<Layout> change) {
    if (stateLayout != null) {
      stateLayout = change.apply(stateLayout);
    }
  }

  /** The nodes whose elements it takes. */
  public List<Node> producers() {
    return feed.producers().stream().map(Port::node).toList();
  }

  /** Gives the settings of the DoFns that a worker runs for it, and whether one reads for ever. */
  public void describeWorker(List<Object> settings, boolean readsEndlessly) {
    workerSettings = settings;
    readsInWorker = readsEndlessly;
  }

  /** Says that it is a {@code Create} of one element. */
  public void markAsCreateOfOne() {
    createsOne = true;
  }

  public void addBroadcaster(Node broadcaster) {
    broadcasters.add(broadcaster);
  }
}
