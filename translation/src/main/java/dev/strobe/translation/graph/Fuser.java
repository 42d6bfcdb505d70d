package dev.strobe.translation.graph;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Probe;
import dev.strobe.execution.operator.StateSampler;
import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.element.ExchangeReader;
import dev.strobe.operators.element.ExchangeWriter;
import dev.strobe.operators.element.KeyedRecordWriter;
import dev.strobe.operators.inspect.ElementProbe;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.mutation.CheckedFanOut;
import dev.strobe.operators.secrets.ElementMasks;
import dev.strobe.operators.stored.CoderSampler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.jspecify.annotations.Nullable;

/** Fuses a graph's nodes into as few stages as their exchanges and side inputs allow. */
public final class Fuser {
  private static final class DraftStage {
    final List<Step> steps = new ArrayList<>();
    final Set<DraftStage> upstream = new LinkedHashSet<>();
    final Map<String, StateSampler.Factory> samplers = new HashMap<>();
    final Map<String, Probe> probes = new HashMap<>();
    final @Nullable Splitter splitter;
    final int tasks;

    DraftStage(@Nullable Splitter splitter, int tasks) {
      this.splitter = splitter;
      this.tasks = tasks;
    }
  }

  private record Position(DraftStage stage, int step) {}

  private record Link(Edge.Kind kind, Position from, Position to, int port) {}

  private final Graph graph;
  private final Lineages lineages;
  private final Map<Node, Map<Integer, List<String>>> collections;
  private final List<DraftStage> drafts = new ArrayList<>();
  private final List<Link> links = new ArrayList<>();
  private final Map<Node, Position> positions = new HashMap<>();

  private Fuser(Graph graph) {
    this.graph = graph;
    this.lineages = new Lineages(graph);
    this.collections = graph.collectionsByPort();
  }

  public static Plan fuse(Plan.Kind kind, Graph graph) {
    Fuser fuser = new Fuser(graph);
    graph.nodes().forEach(fuser::place);
    return fuser.toPlan(kind);
  }

  private void place(Node node) {
    Position position;
    if (node.feed instanceof Node.FromSource source) {
      position = append(newStage(source.splitter(), Stage.PARALLELISM), stepOf(node, List.of()));
    } else if (node.feed instanceof Node.Exchanged exchanged) {
      position = startStage(stepOf(node, List.of()), exchanged, keysOf(node));
    } else {
      position = fuseWithProducers(node, (Node.Fused) node.feed);
    }
    positions.put(node, position);
    ElementProbe.Keys keys = node.feed instanceof Node.Fused ? keysOf(node) : null;
    ElementMasks masks = ElementMasks.of(position.stage().steps.get(position.step()).lineage());
    position
        .stage()
        .probes
        .put(
            node.name.toString(),
            new ElementProbe(keys, node.outputs, collections.getOrDefault(node, Map.of()), masks));
    StateSampler.Factory sampler =
        node.stateLayout == null ? null : CoderSampler.of(node.stateLayout);
    if (sampler != null) {
      position.stage().samplers.put(node.name.toString(), sampler);
    }
    for (int port = 0; port < node.broadcasters.size(); port++) {
      link(Edge.Kind.BROADCAST, positionOf(node.broadcasters.get(port)), position, port);
    }
  }

  private Position fuseWithProducers(Node node, Node.Fused feed) {
    Map<DraftStage, List<Step.Input>> inputs = byStage(feed.producers());
    DraftStage stage = inputs.keySet().iterator().next();
    boolean feedsOwnView =
        node.broadcasters.stream()
            .anyMatch(view -> upstreamOf(positionOf(view).stage()).contains(stage));
    if (inputs.size() == 1 && !feedsOwnView) {
      return append(stage, stepOf(node, requireNonNull(inputs.get(stage))));
    }

    OperatorFactory factory = new ExchangeReader.Factory<>(feed.type());
    Position reader =
        startStage(
            exchangeStep(node.name.withRole("receive"), factory, List.of()),
            Node.Exchanged.elements(
                feed.producers(), feed.type(), ExchangeWriter.Routing.IN_ORDER, Stage.PARALLELISM),
            null);
    return append(reader.stage(), stepOf(node, List.of(new Step.Input(reader.step(), 0))));
  }

  /** Returns null if the node is not keyed, or has only one key. */
  private static ElementProbe.@Nullable Keys keysOf(Node node) {
    Coder<?> coder = null;
    if (node.feed instanceof Node.Fused feed && feed.type().coder() instanceof KvCoder<?, ?> pair) {
      coder = pair.getKeyCoder();
    } else if (node.feed instanceof Node.Exchanged feed
        && feed.senders().get(feed.senders().size() - 1).factory()
            instanceof KeyedRecordWriter.Factory<?, ?> writer) {
      coder = writer.keyCoder();
    }
    return coder == null || coder instanceof VoidCoder || !node.keepsKeyedResults()
        ? null
        : new ElementProbe.Keys(node.name.toString(), coder);
  }

  /** The head's keys are counted at the first sender, before a combine there hides them. */
  private Position startStage(Step head, Node.Exchanged feed, ElementProbe.@Nullable Keys keys) {
    Position receiver = append(newStage(null, feed.tasks()), head);
    byStage(feed.producers())
        .forEach(
            (stage, produced) -> {
              List<Step.Input> inputs = produced;
              int first = stage.steps.size();
              for (Node.Sender sender : feed.senders()) {
                StepName name = head.path().withRole(sender.role());
                Position added = append(stage, exchangeStep(name, sender.factory(), inputs));
                inputs = List.of(new Step.Input(added.step(), 0));
              }
              stage.probes.put(stage.steps.get(first).name(), new ElementProbe(keys, Map.of()));
              link(feed.kind(), new Position(stage, stage.steps.size() - 1), receiver, 0);
            });
    return receiver;
  }

  private Map<DraftStage, List<Step.Input>> byStage(List<Node.Port> producers) {
    Map<DraftStage, List<Step.Input>> inputs = new LinkedHashMap<>();
    for (Node.Port producer : producers) {
      Position position = positionOf(producer.node());
      inputs
          .computeIfAbsent(position.stage(), unused -> new ArrayList<>())
          .add(new Step.Input(position.step(), producer.index()));
    }
    return inputs;
  }

  /** The stage and all that feed it, directly or not, each after its own upstream. */
  private static Set<DraftStage> upstreamOf(DraftStage stage) {
    Set<DraftStage> found = new LinkedHashSet<>();
    collectUpstream(stage, found);
    return found;
  }

  private static void collectUpstream(DraftStage stage, Set<DraftStage> found) {
    if (!found.contains(stage)) {
      stage.upstream.forEach(producer -> collectUpstream(producer, found));
      found.add(stage);
    }
  }

  private Plan toPlan(Plan.Kind kind) {
    Set<DraftStage> sorted = new LinkedHashSet<>();
    drafts.forEach(stage -> collectUpstream(stage, sorted));
    Map<DraftStage, Integer> ids = new HashMap<>();
    List<Stage> stages = new ArrayList<>();
    for (DraftStage draft : sorted) {
      ids.put(draft, stages.size());
      stages.add(
          new Stage(
              List.copyOf(draft.steps), draft.splitter, draft.tasks, draft.samplers, draft.probes));
    }
    Function<Position, Edge.End> end =
        position -> new Edge.End(requireNonNull(ids.get(position.stage())), position.step());
    List<Edge> edges = new ArrayList<>();
    for (Link link : links) {
      edges.add(new Edge(link.kind(), end.apply(link.from()), end.apply(link.to()), link.port()));
    }
    return new Plan(kind, stages, edges);
  }

  private DraftStage newStage(@Nullable Splitter splitter, int tasks) {
    DraftStage stage = new DraftStage(splitter, tasks);
    drafts.add(stage);
    return stage;
  }

  private void link(Edge.Kind kind, Position from, Position to, int port) {
    links.add(new Link(kind, from, to, port));
    to.stage().upstream.add(from.stage());
  }

  private Position positionOf(Node node) {
    return requireNonNull(positions.get(node));
  }

  private static Position append(DraftStage stage, Step step) {
    stage.steps.add(step);
    return new Position(stage, stage.steps.size() - 1);
  }

  private Step exchangeStep(StepName name, OperatorFactory factory, List<Step.Input> inputs) {
    StepName unique = graph.claim(name);
    return new Step(unique.toString(), unique, factory, null, false, inputs, null);
  }

  private Step stepOf(Node node, List<Step.Input> inputs) {
    Layout layout = node.stateLayout;
    return new Step(
        node.name.toString(),
        node.name,
        node.factory,
        layout == null ? null : layout.toJson(),
        layout != null && layout.keys() != null,
        inputs,
        node.feed instanceof Node.Fused feed ? new CheckedFanOut(feed.type().coder()) : null,
        lineages.of(node));
  }
}
