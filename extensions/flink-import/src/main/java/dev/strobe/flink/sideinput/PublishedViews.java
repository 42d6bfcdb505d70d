package dev.strobe.flink.sideinput;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.Namespaces;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.flink.waiting.OperatorStates;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.view.SideInputGate;
import dev.strobe.operators.view.ViewPublisher;
import dev.strobe.operators.view.ViewSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.IterableCoder;
import org.apache.beam.sdk.coders.MapCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.PCollectionViews;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.collect.Iterables;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.HashCode;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hashing;
import org.jspecify.annotations.Nullable;

/**
 * Moves the contents of side inputs. On Flink, each operator that reads a view keeps a copy, as one
 * map from each window's namespace to its elements. Here only the view's publisher does.
 */
public final class PublishedViews implements StateMapper {
  private static final String CONTENTS = "side-input-data-";
  private static final String WINDOWS = "side-input-available-windows-";

  /** The parts of a splittable DoFn that read side inputs, after the name of the whole. */
  private static final List<String> PARTS =
      List.of(
          "",
          "/Pair with initial restriction/ParMultiDo(PairWithRestriction)",
          "/Split restriction/ParMultiDo(SplitRestriction)",
          "/ProcessKeyedElements/SplittableParDoViaKeyedWorkItems.ProcessElements");

  @Override
  public void map(ImportPlan plan) {
    Map<String, Set<String>> tagsByPublisher = new HashMap<>();
    List<Step> combines = new ArrayList<>();
    List<ViewOrder.Reader> paired = new ArrayList<>();
    for (Step step : plan.job().plan().steps()) {
      if (step.factory() instanceof SideInputGate.Factory<?> gate) {
        List<SavedOperator> readers =
            PARTS.stream()
                .flatMap(part -> plan.operator(ImportPlan.transformOf(step) + part).stream())
                .toList();
        if (readers.isEmpty()
            && step.path().segments().stream()
                .anyMatch(each -> each.text().equals("Combine.GroupedValues"))) {
          combines.add(step);
        }
        paired.add(pair(plan, step, gate.views(), tagsOf(readers), tagsByPublisher));
      }
    }
    pairRest(plan, combines, tagsByPublisher).ifPresent(paired::add);
    new ViewOrder(plan, paired).check();
    for (Step step : plan.job().plan().steps()) {
      if (step.factory() instanceof ViewPublisher.Factory<?> publisher) {
        move(plan, tagsByPublisher.getOrDefault(step.name(), Set.of()), step, publisher);
      }
    }
  }

  /** A combine with side inputs has no uid, so its views are among those that are left. */
  private static Optional<ViewOrder.Reader> pairRest(
      ImportPlan plan, List<Step> combines, Map<String, Set<String>> tagsByPublisher) {
    List<ViewSpec> views =
        combines.stream()
            .flatMap(step -> ((SideInputGate.Factory<?>) step.factory()).views().stream())
            .filter(view -> !tagsByPublisher.containsKey(view.publisher()))
            .toList();
    if (views.isEmpty()) {
      return Optional.empty();
    }
    Set<String> rest = tagsOf(plan.savepoint().operators());
    tagsByPublisher.values().forEach(rest::removeAll);
    return Optional.of(pair(plan, combines.get(0), views, rest, tagsByPublisher));
  }

  private static ViewOrder.Reader pair(
      ImportPlan plan,
      Step reader,
      List<ViewSpec> views,
      Set<String> saved,
      Map<String, Set<String>> tagsByPublisher) {
    Map<String, ViewSpec> byTag = new HashMap<>();
    views.forEach(view -> byTag.put(view.tag(), view));
    Function<String, ViewSpec> viewOf = tag -> Objects.requireNonNull(byTag.get(tag));
    Optional<Map<String, String>> tags =
        ViewTags.pair(saved, byTag.keySet(), (old, tag) -> fits(plan, old, viewOf.apply(tag)));
    if (tags.isEmpty()) {
      plan.refuse(
          reader,
          "it reads %d side input(s), and the savepoint has %d, which cannot be paired with them. Give it the side inputs that it had on Flink, and take the savepoint after it has processed an element."
              .formatted(byTag.size(), saved.size()));
    }
    Map<String, ViewSpec> pairs = new HashMap<>();
    tags.orElse(Map.of()).forEach((old, tag) -> pairs.put(old, viewOf.apply(tag)));
    pairs.forEach(
        (old, view) ->
            tagsByPublisher.computeIfAbsent(view.publisher(), unused -> new TreeSet<>()).add(old));
    return new ViewOrder.Reader(reader, views, pairs);
  }

  private static Set<String> tagsOf(List<SavedOperator> operators) {
    Set<String> tags = new HashSet<>();
    for (SavedOperator operator : operators) {
      for (StateInfo state : operator.operatorStates()) {
        Stream.of(CONTENTS, WINDOWS)
            .filter(state.name()::startsWith)
            .forEach(prefix -> tags.add(state.name().substring(prefix.length())));
      }
    }
    return tags;
  }

  /** Whether the view can have had the saved view's contents, if there are any. */
  static boolean fits(ImportPlan plan, String tag, ViewSpec view) {
    int most = view.viewFn() instanceof PCollectionViews.IsSingletonView ? 1 : Integer.MAX_VALUE;
    try {
      return copyOf(plan, tag).stream().allMatch(copy -> largestIn(copy, tag, view.type()) <= most);
    } catch (SavepointException otherType) {
      return false;
    }
  }

  /** The most elements that any window has. */
  private static <T> int largestIn(SavedOperator copy, String tag, ElementType<T> type) {
    IntSummaryStatistics sizes = new IntSummaryStatistics();
    SavedValues<Map<String, Iterable<T>>> values = SavedValues.unchanged(tag, coderOf(type));
    read(copy, tag, values, type, (window, contents) -> sizes.accept(Iterables.size(contents)));
    return sizes.getMax();
  }

  private static <T> void move(
      ImportPlan plan, Set<String> tags, Step step, ViewPublisher.Factory<T> publisher) {
    boolean moved = false;
    for (String tag : tags) {
      Optional<SavedOperator> copy = moved ? Optional.empty() : copyOf(plan, tag);
      if (copy.isPresent()) {
        plan.add(moveOf(plan, copy.get(), tag, step, publisher));
        moved = true;
      }
      plan.savepoint()
          .operators()
          .forEach(each -> plan.ignore(each, Set.of(CONTENTS + tag, WINDOWS + tag)));
    }
  }

  private static <T> Move moveOf(
      ImportPlan plan,
      SavedOperator from,
      String tag,
      Step step,
      ViewPublisher.Factory<T> publisher) {
    ElementType<T> type = publisher.type();
    StateInfo state = OperatorStates.filled(from, CONTENTS + tag).orElseThrow();
    SavedValues<Map<String, Iterable<T>>> values =
        new SavedCoders(plan, step).values("contents", state.values(), coderOf(type));
    return new Move.Stored(
        from,
        Set.of(state.name()),
        step,
        target ->
            read(
                from,
                tag,
                values,
                type,
                (window, contents) -> publisher.store(target.store(), window, contents)));
  }

  /** A digest of a saved view's contents, or empty if it has none. */
  static Optional<HashCode> digestOf(ImportPlan plan, String tag) {
    return copyOf(plan, tag).map(copy -> Hashing.murmur3_128().hashBytes(contentsIn(copy, tag)));
  }

  /**
   * After a restore, other subtasks may still have older copies. Flink too reads only the first.
   */
  private static byte[] contentsIn(SavedOperator copy, String tag) {
    AtomicReference<byte @Nullable []> first = new AtomicReference<>();
    copy.readItems(CONTENTS + tag, item -> first.compareAndSet(null, item.bytes()));
    return Objects.requireNonNull(first.get());
  }

  /** Every reader has seen the same panes when a barrier passes, so any copy will do. */
  private static Optional<SavedOperator> copyOf(ImportPlan plan, String tag) {
    return plan.savepoint().operators().stream()
        .filter(each -> OperatorStates.filled(each, CONTENTS + tag).isPresent())
        .findFirst();
  }

  private static <T> void read(
      SavedOperator from,
      String tag,
      SavedValues<Map<String, Iterable<T>>> values,
      ElementType<T> type,
      BiConsumer<BoundedWindow, Iterable<T>> action) {
    Namespaces namespaces = new Namespaces(type.windowing().getWindowFn());
    values
        .decode(contentsIn(from, tag))
        .forEach((text, contents) -> action.accept(namespaces.window(text), contents));
  }

  private static <T> Coder<Map<String, Iterable<T>>> coderOf(ElementType<T> type) {
    return MapCoder.of(StringUtf8Coder.of(), IterableCoder.of(type.coder()));
  }
}
