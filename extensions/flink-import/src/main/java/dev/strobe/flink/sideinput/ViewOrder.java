package dev.strobe.flink.sideinput;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.view.ViewSpec;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Refuses a pairing of views that may have swapped their contents. A savepoint has no name for a
 * view, so {@link ViewTags} goes by order. Another order shows if the views differ in their coders,
 * windows or readers. If they do not, only the user can tell.
 */
record ViewOrder(ImportPlan plan, List<ViewOrder.Reader> readers) {
  private static final String SETTING = "viewOrder";

  /**
   * A step with side inputs.
   *
   * @param pairs its views, by the tags that they had on Flink
   */
  record Reader(Step gate, List<ViewSpec> views, Map<String, ViewSpec> pairs) {
    Optional<String> savedTagOf(ViewSpec view) {
      return pairs.keySet().stream().filter(tag -> view.equals(pairs.get(tag))).findAny();
    }
  }

  void check() {
    Map<String, String> publishersBySavedTag = new HashMap<>();
    Map<String, String> savedTagsByTag = new HashMap<>();
    for (Reader reader : readers) {
      reader
          .pairs()
          .forEach(
              (saved, view) -> {
                if (differs(publishersBySavedTag, saved, view.publisher())
                    || differs(savedTagsByTag, view.tag(), saved)) {
                  plan.refuse(
                      reader.gate(),
                      "its side inputs were others on Flink, or were made in another order. Undo that for the move.");
                }
              });
      refuseIfInterchangeable(reader);
    }
  }

  private static boolean differs(Map<String, String> seen, String key, String value) {
    return !seen.computeIfAbsent(key, unused -> value).equals(value);
  }

  private void refuseIfInterchangeable(Reader reader) {
    List<ViewSpec> doubtful =
        reader.views().stream()
            .filter(one -> reader.views().stream().anyMatch(other -> maySwap(reader, one, other)))
            .toList();
    Step gate = reader.gate();
    if (doubtful.isEmpty()
        || plan.job().ignoresSetting(gate.name(), SETTING)
        || areMadeByAnIo(doubtful, gate)) {
      return;
    }
    Comparator<String> order = ViewTags.orderOf(doubtful.stream().map(ViewSpec::tag).toList());
    plan.refuse(
        gate,
        ("a savepoint tells its side inputs of one type apart only by the order in which the program makes them, which is now %s."
                + " If that was their order on Flink, add --acceptChange='%s:%s'. If not, restore that order first.")
            .formatted(
                doubtful.stream()
                    .sorted(Comparator.comparing(ViewSpec::tag, order))
                    .map(view -> '"' + BeamNames.shortened(view.publisher()) + '"')
                    .collect(joining(", ")),
                BeamNames.shortened(ImportPlan.transformOf(gate)),
                SETTING));
  }

  private boolean maySwap(Reader reader, ViewSpec one, ViewSpec other) {
    Optional<String> first = reader.savedTagOf(one);
    Optional<String> second = reader.savedTagOf(other);
    return !one.publisher().equals(other.publisher())
        && Encodings.of(one.type().coder()).isSameAs(Encodings.of(other.type().coder()))
        && readersOf(one).equals(readersOf(other))
        && !first
            .flatMap(tag -> PublishedViews.digestOf(plan, tag))
            .equals(second.flatMap(tag -> PublishedViews.digestOf(plan, tag)))
        && first.stream().allMatch(tag -> PublishedViews.fits(plan, tag, other))
        && second.stream().allMatch(tag -> PublishedViews.fits(plan, tag, one));
  }

  /** Only those count that had side inputs on Flink. */
  private Set<String> readersOf(ViewSpec view) {
    return readers.stream()
        .filter(reader -> !reader.pairs().isEmpty())
        .filter(reader -> reader.views().stream().anyMatch(each -> each.tag().equals(view.tag())))
        .map(reader -> reader.gate().name())
        .collect(toSet());
  }

  /** The user's code has no say in the order of the views that one of Beam's IOs makes itself. */
  private boolean areMadeByAnIo(List<ViewSpec> views, Step gate) {
    String within = gate.path().outermost() + "/";
    return views.stream().allMatch(view -> view.publisher().contains(within))
        && plan.job().plan().steps().stream()
            .filter(step -> ImportPlan.transformOf(step).equals(ImportPlan.transformOf(gate)))
            .flatMap(step -> InFlightSteps.doFnOf(step).stream())
            .map(spec -> spec.deserialize().getDoFn().getClass().getName())
            .anyMatch(name -> name.startsWith(BeamInternals.JAVA_IO_PACKAGE));
  }
}
