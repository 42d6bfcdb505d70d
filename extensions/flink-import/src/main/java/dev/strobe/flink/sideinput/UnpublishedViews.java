package dev.strobe.flink.sideinput;

import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.flink.beam.Namespaces;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.grouping.GroupingConverter;
import dev.strobe.flink.grouping.SavedBuffers;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.flink.plan.Target;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.Metadata;
import dev.strobe.operators.grouping.GroupingSpec;
import dev.strobe.operators.grouping.GroupingWriter;
import dev.strobe.operators.grouping.WindowState;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.pardo.InFlightOutput;
import dev.strobe.operators.stored.WaitingWriter;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** Moves the elements that Flink has gathered for a view's next pane. */
public final class UnpublishedViews implements StateMapper {
  /** What Flink's runner adds to a view that is not a singleton. */
  private static final String CONCATENATE =
      "/View.CreatePCollectionView/Combine.globally(Concatenate)/Combine.perKey(Concatenate)";

  @Override
  public void map(ImportPlan plan) {
    for (Step step : plan.job().plan().steps()) {
      if (step.path().segments().get(0).kind() == StepName.Kind.VIEW) {
        GroupingWriter.specOf(step.factory())
            .ifPresent(
                spec ->
                    concatenateOf(plan, step).ifPresent(from -> moveLists(plan, from, step, spec)));
      }
    }
    for (RunnerApi.PTransform transform :
        plan.pipeline().getComponents().getTransformsMap().values()) {
      if (transform.getSpec().getUrn().equals(PTransformTranslation.COMBINE_PER_KEY_TRANSFORM_URN)
          && transform.getUniqueName().endsWith("Combine.perKey(Singleton)")
          && stepOf(plan, transform, step -> GroupingWriter.specOf(step.factory())).isEmpty()) {
        plan.operator(transform.getUniqueName())
            .ifPresent(from -> moveSingleton(plan, from, transform));
      }
    }
  }

  /** A view is named after its collection, which is made somewhere within the view's transform. */
  private static Optional<SavedOperator> concatenateOf(ImportPlan plan, Step gather) {
    List<StepName.Segment> path = gather.path().segments();
    for (int end = path.size() - 1; end > 1; end--) {
      Optional<SavedOperator> found =
          plan.operator(new StepName(path.subList(1, end)) + CONCATENATE);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  private static void moveLists(
      ImportPlan plan, SavedOperator from, Step to, GroupingSpec<?, ?> spec) {
    SavedBuffers buffers =
        bufferOf(from)
            .map(state -> listsOf(plan, to, state, spec.reducer().recordCoder()))
            .orElse(saved -> action -> {});
    GroupingConverter.addMove(plan, from, to, spec.windowing().getMode(), buffers);
  }

  private static <T> SavedBuffers listsOf(
      ImportPlan plan, Step to, StateInfo state, Coder<T> coder) {
    SavedValues<List<T>> lists =
        new SavedCoders(plan, to).values(StateField.VALUES, state.values(), ListCoder.of(coder));
    Codec<T> codec = Codec.of(coder);
    return saved ->
        action -> lists.decode(saved).forEach(each -> action.accept(codec.toBytes(each)));
  }

  /**
   * A singleton that may be refreshed has no combine here. A value that Flink's still holds becomes
   * the output of the step before it.
   */
  @SuppressWarnings("unchecked") // The input of a global combine has this type.
  private static void moveSingleton(
      ImportPlan plan, SavedOperator from, RunnerApi.PTransform combine) {
    Collection<String> input = combine.getInputsMap().values();
    Optional<Step> producer =
        plan.pipeline().getComponents().getTransformsMap().values().stream()
            .filter(
                each ->
                    each.getSubtransformsCount() == 0
                        && each.getOutputsMap().values().containsAll(input))
            .flatMap(each -> stepOf(plan, each, InFlightSteps::doFnOf).stream())
            .findAny();
    if (producer.isEmpty()) {
      return;
    }
    Step to = InFlightSteps.after(producer.get(), 0);
    var type = ((InFlightOutput.Factory<KV<@Nullable Void, Object>>) to.factory()).type();
    plan.ignore(from, from.keyedStates().stream().map(StateInfo::name).collect(Collectors.toSet()));
    if (bufferOf(from).isPresent()) {
      plan.add(
          new Move.Stored(
              from, Set.of(WindowState.BUFFER), to, target -> writeHeld(from, to, type, target)));
    }
  }

  /** The accumulator is a byte that says whether there is a value, and then that value. */
  private static <T> void writeHeld(
      SavedOperator from, Step to, ElementType<KV<@Nullable Void, T>> type, Target target) {
    Namespaces namespaces = new Namespaces(type.windowing().getWindowFn());
    SavedValues<KV<@Nullable Void, T>> values =
        SavedValues.unchanged(to.path().label(), type.coder());
    var writer = new WaitingWriter<>(target.store(), target.memory(), target.ids(), type, false);
    for (SavedKeyGroup group : from.keyGroups()) {
      group.read(
          state -> state.name().equals(WindowState.BUFFER),
          entry -> {
            byte[] held = Objects.requireNonNull(entry.value());
            if (held.length > 0 && held[0] == 1) {
              BoundedWindow window = namespaces.window(entry.namespace());
              KV<@Nullable Void, T> value = values.decode(Arrays.copyOfRange(held, 1, held.length));
              writer.addInTurn(
                  0, new Element<>(value, window.maxTimestamp(), List.of(window), Metadata.NONE));
            }
          });
    }
    writer.finish();
  }

  private static Optional<Step> stepOf(
      ImportPlan plan, RunnerApi.PTransform transform, Function<Step, Optional<?>> kind) {
    return plan.job().plan().steps().stream()
        .filter(
            step -> step.name().equals(transform.getUniqueName()) && kind.apply(step).isPresent())
        .findAny();
  }

  private static Optional<StateInfo> bufferOf(SavedOperator operator) {
    return operator.keyedStates().stream()
        .filter(state -> state.name().equals(WindowState.BUFFER))
        .findAny();
  }
}
