package dev.strobe.flink.grouping;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.waiting.OperatorStates;
import dev.strobe.flink.waiting.PushedBackElements;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.grouping.GroupingWriter;
import dev.strobe.operators.layout.StateField;
import dev.strobe.translation.ResumableCombine;
import dev.strobe.translation.ResumableCombine.TagFn;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.values.KV;

/**
 * Moves combines with side inputs, in windows that do not merge, into {@link ResumableCombine}s.
 * Flink runs each as one operator that has no uid, so their coders must tell which is whose.
 */
final class SideInputCombines {
  private static final String GROUPING = "/" + ResumableCombine.GROUPING;

  /** Each stateful or splittable DoFn declares one of these states. */
  private static final Set<String> OF_DO_FNS = Set.of("sortBuffer", "restriction");

  private record Combine<V, AccumT>(Step tagging, TagFn<?, V, AccumT> fn, Step grouping) {
    boolean hasCodersOf(SavedOperator operator) {
      StateInfo buffers = SavedBuffers.stateOf(operator);
      return PushedBackElements.hasInput(operator, fn.inputCoder)
          && (buffers == null || SavedCoders.isSame(buffers.values(), fn.accumulatorCoder));
    }

    void takeOver(ImportPlan plan, SavedOperator from) {
      var mode = GroupingWriter.specOf(grouping.factory()).orElseThrow().windowing().getMode();
      GroupingConverter.addMove(plan, from, grouping, mode, entriesOf(plan, from));
      PushedBackElements.mapOfCombine(plan, from, tagging, fn.inputCoder);
    }

    private SavedBuffers entriesOf(ImportPlan plan, SavedOperator from) {
      StateInfo buffers = SavedBuffers.stateOf(from);
      if (buffers == null) {
        return saved -> action -> {};
      }
      SavedValues<AccumT> accumulators =
          new SavedCoders(plan, grouping)
              .values(StateField.ACCUMULATORS, buffers.values(), fn.accumulatorCoder);
      var entries = Codec.of(fn.entryCoder());
      return saved ->
          action -> action.accept(entries.toBytes(KV.of(null, accumulators.decode(saved))));
    }
  }

  private SideInputCombines() {}

  static boolean isGrouping(Step step) {
    return step.name().endsWith(GROUPING);
  }

  static void map(ImportPlan plan) {
    List<SavedOperator> operators =
        new ArrayList<>(
            plan.savepoint().operators().stream().filter(each -> isCombine(plan, each)).toList());
    List<Combine<?, ?>> unpaired = new ArrayList<>();
    for (Combine<?, ?> combine : combinesIn(plan)) {
      Optional<SavedOperator> mapped = plan.operatorOf(combine.grouping());
      mapped.ifPresent(operators::remove);
      mapped.ifPresentOrElse(from -> combine.takeOver(plan, from), () -> unpaired.add(combine));
    }
    for (SavedOperator operator : operators) {
      List<Combine<?, ?>> owners =
          operators.size() == 1 && unpaired.size() == 1
              ? unpaired
              : unpaired.stream().filter(each -> each.hasCodersOf(operator)).toList();
      if (owners.isEmpty()) {
        continue;
      }
      Combine<?, ?> first = owners.get(0);
      if (owners.stream().allMatch(each -> plan.job().mayDrop(each.grouping().path()))) {
        plan.ignore(operator, keyedStatesOf(operator));
        plan.note(first.grouping(), "its open windows are dropped.");
      } else if (owners.size() == 1 && operators.stream().filter(first::hasCodersOf).count() <= 1) {
        first.takeOver(plan, operator);
      } else {
        plan.ignore(operator, keyedStatesOf(operator));
        plan.refuse(
            ("Flink saves no name for a combine with side inputs, and its operator %s has the coders of %s."
                    + " Give its owner with --transformNameMapping='{\"%1$s\":\"NAME\"}', or give up their windows with --dropState.")
                .formatted(
                    operator.id(),
                    owners.stream()
                        .map(each -> '"' + nameOf(each.grouping()) + '"')
                        .collect(joining(" and "))));
      }
    }
  }

  private static List<Combine<?, ?>> combinesIn(ImportPlan plan) {
    List<Step> steps = plan.job().plan().steps();
    List<Combine<?, ?>> combines = new ArrayList<>();
    for (Step grouping : steps) {
      if (isGrouping(grouping) && GroupingWriter.specOf(grouping.factory()).isPresent()) {
        for (Step step : steps) {
          if (step.path().isPartOf(nameOf(grouping))
              && InFlightSteps.doFnOf(step).map(spec -> spec.deserialize().getDoFn()).orElse(null)
                  instanceof TagFn<?, ?, ?> fn) {
            combines.add(new Combine<>(step, fn, grouping));
          }
        }
      }
    }
    return combines;
  }

  private static String nameOf(Step grouping) {
    String name = grouping.name();
    return BeamNames.shortened(name.substring(0, name.length() - GROUPING.length()));
  }

  private static boolean isCombine(ImportPlan plan, SavedOperator operator) {
    return operator.uid().isEmpty()
        && !plan.hasOwner(operator)
        && OperatorStates.hasSideInputs(operator)
        && !operator.keyedStates().isEmpty()
        && Collections.disjoint(keyedStatesOf(operator), OF_DO_FNS);
  }

  private static Set<String> keyedStatesOf(SavedOperator operator) {
    return operator.keyedStates().stream().map(StateInfo::name).collect(toSet());
  }
}
