package dev.strobe.translation.graph;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.inspect.ElementProbe;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Fingerprint;
import dev.strobe.operators.layout.Layout;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's steps before fusion, as nodes in topological order. */
public final class Graph {
  private final Map<String, Node> nodes = new LinkedHashMap<>();
  private final Map<Node.Port, String> collections = new HashMap<>();
  private final Map<String, List<Node.Port>> producers = new HashMap<>();
  private final Set<String> names = new HashSet<>();

  /** Adds a node under the given name, or a numbered one if that is taken. */
  public Node add(
      StepName name, OperatorFactory factory, @Nullable Layout stateLayout, Node.Feed feed) {
    Node node = new Node(claim(name), factory, stateLayout, feed);
    nodes.put(node.name.toString(), node);
    if (feed instanceof Node.Fused fused) {
      ElementProbe.Output output = new ElementProbe.Output(fused.type(), null);
      fused.producers().forEach(port -> port.node().outputs.putIfAbsent(port.index(), output));
    }
    return node;
  }

  /** Notes that a port emits the collection with this id. */
  public void describeOutput(Node.Port port, String collection, ElementType<?> type) {
    collections.put(port, collection);
    port.node().outputs.put(port.index(), new ElementProbe.Output(type, null));
  }

  /** Notes all the ports whose elements make up the collection with this id. */
  public void describeCollection(String collection, List<Node.Port> ports) {
    producers.put(collection, ports);
  }

  /** By node and port, the ids of the collections that the port's elements belong to. */
  Map<Node, Map<Integer, List<String>>> collectionsByPort() {
    Map<Node, Map<Integer, List<String>>> found = new HashMap<>();
    producers.forEach(
        (collection, ports) ->
            ports.forEach(
                port ->
                    found
                        .computeIfAbsent(port.node(), unused -> new HashMap<>())
                        .computeIfAbsent(port.index(), unused -> new ArrayList<>())
                        .add(collection)));
    return found;
  }

  /** Replaces the encoding by which each collection is shown. The function also gets its id. */
  public void showOutputsAs(BiFunction<String, Encoding, Encoding> shown) {
    collections.forEach(
        (port, collection) ->
            port.node()
                .outputs
                .computeIfPresent(
                    port.index(),
                    (index, output) ->
                        new ElementProbe.Output(
                            output.type(), shown.apply(collection, output.encoding()))));
  }

  /** The nodes that do one part of the named step's work, such as holding its input back. */
  public Stream<Node> partsOf(StepName whole) {
    return nodes().stream().filter(node -> node.name.isRoleOf(whole));
  }

  /** Adds a fingerprint to the named node, if there is one. */
  public void describe(String name, String role, Fingerprint fingerprint) {
    named(name).ifPresent(node -> node.describe(role, fingerprint));
  }

  public List<Node> statefulNodes() {
    return nodes().stream().filter(node -> node.stateLayout != null).toList();
  }

  public Optional<Node> named(String name) {
    return Optional.ofNullable(nodes.get(name));
  }

  /** Returns the nodes of these ports and all nodes upstream of them, nearest first. */
  public static List<Node> upstreamOf(List<Node.Port> ports) {
    List<Node> found = new ArrayList<>(ports.stream().map(Node.Port::node).distinct().toList());
    for (int i = 0; i < found.size(); i++) {
      found.get(i).producers().stream().filter(each -> !found.contains(each)).forEach(found::add);
    }
    return found;
  }

  /** The named sources, and the nodes whose elements and side inputs all stem from those. */
  public Set<Node> fedOnlyBy(Set<String> sources) {
    Set<Node> found = new HashSet<>();
    for (Node node : nodes()) {
      if (node.feed instanceof Node.FromSource
          ? sources.contains(node.name.toString())
          : found.containsAll(node.producers()) && found.containsAll(node.broadcasters)) {
        found.add(node);
      }
    }
    return found;
  }

  /** Whether the output of these nodes is used only as side inputs of other nodes. */
  public boolean onlyBroadcast(Set<Node> some) {
    Set<Node> used = new HashSet<>();
    for (Node node : nodes()) {
      if (!some.contains(node) && node.producers().stream().anyMatch(some::contains)) {
        return false;
      }
      used.addAll(node.producers());
      used.addAll(node.broadcasters);
    }
    return used.containsAll(some);
  }

  StepName claim(StepName name) {
    StepName unique = name;
    for (int number = 2; !names.add(unique.toString()); number++) {
      unique = name.with(StepName.Kind.NUMBER, Integer.toString(number));
    }
    return unique;
  }

  Collection<Node> nodes() {
    return nodes.values();
  }
}
