package dev.strobe.translation.graph;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.layout.Layout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A job's nodes, each after those that feed it. */
public final class Graph {
  private final List<Node> nodes = new ArrayList<>();
  private final Set<String> names = new HashSet<>();

  /** Adds a node under the given name, or a numbered one if that is taken. */
  public Node add(
      String name, OperatorFactory factory, @Nullable Layout stateLayout, Node.Feed feed) {
    Node node = new Node(claim(name), factory, stateLayout, feed);
    nodes.add(node);
    return node;
  }

  /** The name of a step that does one part of a transform's work. */
  public static String nameOfPart(String transform, String role) {
    return transform + " [" + role + "]";
  }

  String claim(String name) {
    String unique = name;
    for (int number = 2; !names.add(unique); number++) {
      unique = name + " #" + number;
    }
    return unique;
  }

  List<Node> nodes() {
    return nodes;
  }
}
