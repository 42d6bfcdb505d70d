package dev.strobe.translation.graph;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Lineage;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.ExchangeReader;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.pardo.StableInputGate;
import dev.strobe.operators.pardo.WindowAssigner;
import dev.strobe.operators.secrets.ElementMasks;
import dev.strobe.operators.secrets.SettingsGraph;
import dev.strobe.operators.secrets.StepSettings;
import dev.strobe.operators.source.BoundedRead;
import dev.strobe.operators.source.Creates;
import dev.strobe.operators.source.ImpulseRead;
import dev.strobe.operators.splittable.RestrictionSplitter;
import dev.strobe.operators.splittable.SplittableSpec;
import dev.strobe.operators.splittable.Supervision;
import dev.strobe.operators.view.SideInputGate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.DoFn;

/** Works out each node's {@link Lineage}. */
final class Lineages {
  /** The nodes that emit the one element of an Impulse or a Create. */
  private final Set<Node> single = new HashSet<>();

  private final Set<Node> afterStream = new HashSet<>();
  private final Set<Node> beforeStream = new HashSet<>();

  private final SettingsGraph settings = new SettingsGraph();
  private final Map<Node, Integer> indexes = new HashMap<>();

  Lineages(Graph graph) {
    graph.nodes().forEach(this::add);
  }

  Lineage of(Node node) {
    boolean startsSource =
        takesSingle(node) || (beforeStream.contains(node) && !afterStream.contains(node));
    return new Lineage(
        startsSource,
        new ElementMasks(node.name.toString(), settings, requireNonNull(indexes.get(node))));
  }

  private void add(Node node) {
    List<StepSettings> own =
        Stream.concat(settingsOf(node).stream(), node.workerSettings.stream().map(StepSettings::of))
            .toList();
    List<Integer> before =
        Stream.concat(node.producers().stream(), node.broadcasters.stream())
            .filter(indexes::containsKey)
            .map(indexes::get)
            .toList();
    indexes.put(node, settings.add(own, before));

    if (node.createsOne
        || node.factory instanceof ImpulseRead.Spec
        || (passesOn(node.factory) && takesSingle(node))) {
      single.add(node);
    }
    if (readsStream(node) || node.producers().stream().anyMatch(afterStream::contains)) {
      afterStream.add(node);
    }
    if (node.readsInWorker || isEndless(node.factory)) {
      beforeStream.addAll(Graph.upstreamOf(node.feed.producers()));
    }
  }

  private boolean takesSingle(Node node) {
    return node.producers().size() == 1 && single.containsAll(node.producers());
  }

  private static boolean passesOn(OperatorFactory step) {
    return step instanceof ExchangeReader.Factory
        || step instanceof RestrictionSplitter.Factory
        || step instanceof WindowAssigner.Factory
        || step instanceof SideInputGate.Factory
        || step instanceof StableInputGate.Factory;
  }

  private static boolean isEndless(OperatorFactory step) {
    return step instanceof SplittableSpec<?> spec
        && (spec.runs() == SplittableSpec.Runs.UNBOUNDED
            || spec.runs() == SplittableSpec.Runs.ONCE);
  }

  /** An endless DoFn that no connector knows may only be watching for a reader's partitions. */
  private static boolean readsStream(Node node) {
    if (node.feed instanceof Node.FromSource) {
      return !(node.factory instanceof ImpulseRead.Spec
          || node.factory instanceof BoundedRead.Spec);
    }
    return node.readsInWorker
        || (node.factory instanceof SplittableSpec<?> spec
            && !spec.supervisor().equals(Supervision.NONE));
  }

  private static Optional<StepSettings> settingsOf(Node node) {
    if (node.factory instanceof BoundedRead.Spec read) {
      return Optional.of(
          StepSettings.of(unlessUndecodable(() -> Creates.settingsOf(read.source()))));
    }
    boolean createsOne = node.createsOne;
    return DoFns.calledBy(node.factory)
        .map(spec -> StepSettings.onDemand(() -> settingsOf(spec, createsOne)));
  }

  private static Object settingsOf(DoFnSpec<?> spec, boolean createsOne) {
    DoFn<?, ?> fn = spec.deserialize().getDoFn();
    return createsOne ? unlessUndecodable(() -> Creates.createdBy(fn).orElseThrow()) : fn;
  }

  private static Object unlessUndecodable(Callable<Object> created) {
    try {
      return created.call();
    } catch (Exception undecodable) {
      // The step meets the same failure when it runs, and so emits nothing.
      return List.of();
    }
  }
}
