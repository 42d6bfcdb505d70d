package dev.strobe.translation.graph;

import dev.strobe.execution.operator.Lineage;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.ExchangeReader;
import dev.strobe.operators.pardo.ParDoOperator;
import dev.strobe.operators.pardo.StableInputGate;
import dev.strobe.operators.pardo.StatefulParDoOperator;
import dev.strobe.operators.pardo.WindowAssigner;
import dev.strobe.operators.secrets.ElementMasks;
import dev.strobe.operators.source.BoundedRead;
import dev.strobe.operators.source.Creates;
import dev.strobe.operators.source.ImpulseRead;
import dev.strobe.operators.splittable.RestrictionSplitter;
import dev.strobe.operators.splittable.SplittableSpec;
import dev.strobe.operators.splittable.Supervision;
import dev.strobe.operators.view.SideInputGate;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.DoFn;

/** Works out each node's {@link Lineage}. */
final class Lineages {
  /** The nodes that emit the one element of an Impulse or a Create. */
  private final Set<Node> single = new HashSet<>();

  private final Set<Node> afterStream = new HashSet<>();
  private final Set<Node> beforeStream = new HashSet<>();

  /** For each node, the settings that have secrets and may reach it, nearest first. */
  private final Map<Node, Set<Settings>> reaching = new HashMap<>();

  /** Compared by identity, so that no method of the user's is called. */
  private static final class Settings {
    final Object value;

    Settings(Object value) {
      this.value = value;
    }
  }

  Lineages(Graph graph) {
    graph.nodes().forEach(this::add);
  }

  Lineage of(Node node) {
    boolean startsSource =
        takesSingle(node) || (beforeStream.contains(node) && !afterStream.contains(node));
    List<Object> settings = reachingOf(node).map(each -> each.value).toList();
    return new Lineage(
        startsSource, settings.isEmpty() ? null : new ElementMasks(node.name.toString(), settings));
  }

  private void add(Node node) {
    List<Object> own = settingsOf(node);
    Set<Settings> all = new LinkedHashSet<>();
    Stream.concat(own.stream(), node.workerSettings.stream())
        .filter(ElementMasks::hasSecrets)
        .map(Settings::new)
        .forEach(all::add);
    Stream.concat(node.producers().stream(), node.broadcasters.stream())
        .flatMap(this::reachingOf)
        .forEach(all::add);
    reaching.put(node, all);

    if (makesSingle(node, own) || (passesOn(node.factory) && takesSingle(node))) {
      single.add(node);
    }
    if (readsStream(node) || node.producers().stream().anyMatch(afterStream::contains)) {
      afterStream.add(node);
    }
    if (node.readsInWorker || isEndless(node.factory)) {
      beforeStream.addAll(Graph.upstreamOf(node.feed.producers()));
    }
  }

  private Stream<Settings> reachingOf(Node node) {
    return reaching.getOrDefault(node, Set.of()).stream();
  }

  private boolean takesSingle(Node node) {
    return node.producers().size() == 1 && single.containsAll(node.producers());
  }

  /** Only a {@code Create}'s settings are a list. */
  private static boolean makesSingle(Node node, List<Object> settings) {
    return node.factory instanceof ImpulseRead.Spec
        || settings.stream().anyMatch(each -> each instanceof List<?> list && list.size() == 1);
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

  private static List<Object> settingsOf(Node node) {
    List<Object> settings = new ArrayList<>();
    try {
      if (node.factory instanceof BoundedRead.Spec read) {
        settings.add(Creates.settingsOf(read.source()));
      } else if (node.factory instanceof ParDoOperator.Factory<?> parDo) {
        DoFn<?, ?> fn = parDo.spec().deserialize().getDoFn();
        Optional<List<?>> created =
            node.producers().stream().allMatch(each -> each.factory instanceof ImpulseRead.Spec)
                ? Creates.createdBy(fn)
                : Optional.empty();
        settings.add(created.isPresent() ? created.get() : fn);
      } else if (node.factory instanceof StatefulParDoOperator.Factory<?, ?> stateful) {
        settings.add(stateful.spec().deserialize().getDoFn());
      } else if (node.factory instanceof SplittableSpec<?> splittable) {
        settings.add(splittable.doFn().deserialize().getDoFn());
      }
    } catch (IOException | RuntimeException undecodable) {
      // The step meets the same failure when it runs, and so emits nothing.
    }
    return settings;
  }
}
