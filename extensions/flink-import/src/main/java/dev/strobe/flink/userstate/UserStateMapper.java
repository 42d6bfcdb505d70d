package dev.strobe.flink.userstate;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.Namespaces;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedElements;
import dev.strobe.flink.beam.SavedTimer;
import dev.strobe.flink.beam.SavedTimers;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.pardo.StatefulParDoOperator;
import dev.strobe.operators.source.DeduplicateFn;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.values.KV;

/** Moves the state and timers of each stateful DoFn. A state that it leaves is an orphan. */
public final class UserStateMapper implements StateMapper {
  private static final String UNSORTED = "sortBuffer";

  /** The least timestamp in {@link #UNSORTED}, and the holds that only groupings have. */
  private static final Set<String> UNNEEDED = Set.of("sortBufferMinStamp", "watermark-holds");

  /** How much of a step's state is searched for timers before the import, which sees them all. */
  private static final long SEARCHED_BYTES = 16 << 20;

  @Override
  public void map(ImportPlan plan) {
    for (Step step : plan.job().plan().steps()) {
      if (step.factory() instanceof StatefulParDoOperator.Factory<?, ?> factory) {
        plan.operatorOf(step).ifPresent(operator -> map(plan, step, factory, operator));
      }
    }
  }

  private static <K, V> void map(
      ImportPlan plan,
      Step step,
      StatefulParDoOperator.Factory<K, V> factory,
      SavedOperator operator) {
    DoFn<?, ?> fn = factory.spec().deserialize().getDoFn();
    if (fn instanceof DeduplicateFn || operator.keyedStates().isEmpty()) {
      // The first works for a source, and the second had no state on Flink.
      return;
    }
    ElementType<KV<K, V>> input = factory.spec().input();
    Coder<K> keyCoder = ((KvCoder<K, V>) input.coder()).getKeyCoder();
    Layout layout = Layout.parse(requireNonNull(step.stateLayout()));
    SavedCoders coders = new SavedCoders(plan, step);
    Map<String, DoFnSignature.StateDeclaration> declared =
        DoFnSignatures.signatureForDoFn(fn).stateDeclarations();
    String transform = step.path().label();

    Set<String> moved = new HashSet<>(Set.of(SavedKeyGroup.PENDING_TIMERS));
    Map<String, StateReader> states = new HashMap<>();
    SavedElements<KV<K, V>> unsorted = null;
    for (StateInfo saved : operator.keyedStates()) {
      String id = saved.name();
      DoFnSignature.StateDeclaration declaration = declared.get(id);
      if (declaration != null) {
        moved.add(id);
        StateField.Form form = layout.field(id).form();
        if (StateReaders.fits(saved, form)) {
          StateReaders readers = new StateReaders(saved, transform, coders);
          states.put(id, DoFnSignatures.getStateSpecOrThrow(declaration, fn).match(readers));
        } else {
          plan.refuse(
              step,
              "state \"%s\" was %s, and is now of the kind %s. Undo that, or give the state a new id and drop the old one."
                  .formatted(id, StateReaders.describe(saved), form));
        }
      } else if (id.equals(UNSORTED) && factory.sortsInput()) {
        moved.add(id);
        unsorted =
            coders.elements(id, saved.values(), input.coder(), input.windowing().getWindowFn());
      } else if (id.equals(UNSORTED) && !plan.job().mayDrop(step.path(), id)) {
        // Every DoFn declares it. As an orphan, it would cost a search of all state for an element.
        moved.add(id);
      } else if (UNNEEDED.contains(id)) {
        plan.ignore(operator, Set.of(id));
      }
    }

    TimerRules timers =
        new TimerRules(
            transform, input, layout.timers(), id -> plan.job().mayDrop(step.path(), id));
    searchTimers(operator, timers).forEach(problem -> plan.refuse(step, problem));
    UserStateConverter.Spec<K, V> spec =
        new UserStateConverter.Spec<>(
            input,
            factory.expiry(),
            coders.keys(operator, keyCoder),
            states,
            unsorted,
            timers,
            RetiredShards.areIn(fn, keyCoder));
    plan.add(
        new Move.Keyed(operator, moved, step, target -> new UserStateConverter<>(spec, target)));
  }

  /** A savepoint does not declare timers, so only those that are set can show a problem. */
  private static Set<String> searchTimers(SavedOperator operator, TimerRules rules) {
    Namespaces namespaces = new Namespaces(rules.input().windowing().getWindowFn());
    Set<String> problems = new LinkedHashSet<>();
    long searched = 0;
    for (SavedKeyGroup group : operator.keyGroups()) {
      searched += group.bytes();
      if (searched > SEARCHED_BYTES) {
        break;
      }
      group.read(
          state -> state.name().equals(SavedKeyGroup.PENDING_TIMERS),
          entry -> {
            SavedTimer timer = SavedTimers.read(entry);
            try {
              rules
                  .problemWith(timer, namespaces.window(timer.namespace()))
                  .ifPresent(problems::add);
            } catch (SavepointException e) {
              // One window stands for all.
              if (problems.isEmpty()) {
                problems.add(String.valueOf(e.getMessage()));
              }
            }
          });
    }
    return problems;
  }
}
