package dev.strobe.portable.plan;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.secrets.SecretHidingCoder;
import dev.strobe.portable.stage.PlainView;
import dev.strobe.portable.stage.SizedRestrictions;
import dev.strobe.portable.stage.SplittableStage;
import dev.strobe.portable.stage.StageSpec;
import dev.strobe.portable.stage.StatefulStage;
import dev.strobe.portable.stage.StatelessStage;
import dev.strobe.portable.stage.UserStateSpec;
import dev.strobe.portable.worker.BundleDescriptor;
import dev.strobe.portable.worker.Workers;
import dev.strobe.translation.primitives.ForeignStage;
import dev.strobe.translation.primitives.Layouts;
import dev.strobe.translation.primitives.Primitive;
import dev.strobe.translation.primitives.Types;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.util.construction.ModelCoders;
import org.apache.beam.sdk.util.construction.PCollectionViewTranslation;
import org.apache.beam.sdk.util.construction.ParDoTranslation;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollectionViews;

/** Chooses the operator for fused steps, and describes them to the planner. */
record StageTranslator(
    PipelineComponents components,
    BundleDescriptors descriptors,
    WindowingTranslator windows,
    Types types,
    Workers.Reference workers,
    WorkerSecrets secrets,
    boolean batch) {
  /** The input is grouped if it comes straight from a GroupByKey. */
  ForeignStage translate(FusedSteps fused, List<String> outputs, boolean grouped)
      throws IOException {
    Primitive root = fused.root();
    RunnerApi.ParDoPayload doFn = PrimitiveSteps.doFnOf(root);
    String input = PrimitiveSteps.mainInputOf(root);
    ForeignStage.Routing routing = ForeignStage.Routing.ANY;
    OperatorFactory factory;
    Layout layout = null;
    if (PrimitiveSteps.processesRestrictions(root)) {
      routing = ForeignStage.Routing.EACH_IN_TURN;
      factory = splittable(fused, outputs);
      layout = Layouts.ofResiduals(SizedRestrictions.keptAs(types.of(input)));
    } else if (PrimitiveSteps.isStateful(doFn)) {
      DeclaredState declared = new DeclaredState(root);
      UserStateSpec state = declared.spec(types, descriptors);
      routing = ForeignStage.Routing.BY_KEY;
      factory =
          new StatefulStage.Factory<>(
              this.<KV<Object, Object>>specOf(fused.steps(), outputs, outputs, false), state);
      layout = declared.layout(types.of(input), state);
    } else {
      RunnerApi.Environment environment =
          components.environment(PrimitiveSteps.environmentOf(root));
      boolean pagesGroups =
          grouped
              && environment
                  .getCapabilitiesList()
                  .contains(ModelCoders.STATE_BACKED_ITERABLE_CODER_URN);
      factory =
          new StatelessStage.Factory<>(
              specOf(fused.steps(), outputs, outputs, pagesGroups), pagesGroups);
    }
    return new ForeignStage(
        input,
        sideInputsOf(root),
        outputs,
        routing,
        doFn.getRequiresStableInput(),
        factory,
        layout,
        WorkerSecrets.readableSettingsOf(fused.steps()),
        factory instanceof SplittableStage.Factory reader && reader.unbounded());
  }

  private OperatorFactory splittable(FusedSteps fused, List<String> outputs) throws IOException {
    Primitive truncation = new SplittableSteps(components).truncationOf(fused.root());
    return new SplittableStage.Factory(
        specOf(fused.steps(), outputs, outputs, false),
        specOf(
            List.of(truncation),
            List.of(truncation.output()),
            List.of(PrimitiveSteps.mainInputOf(truncation)),
            false),
        !fused.root().transform().getOutputsMap().values().stream().allMatch(components::isBounded),
        secrets.of(fused.root()));
  }

  /** Each output has the type of the collection at its index in {@code typedLike}. */
  private <T> StageSpec<T> specOf(
      List<Primitive> steps, List<String> outputs, List<String> typedLike, boolean pagesGroups)
      throws IOException {
    Primitive root = steps.get(0);
    List<ElementType<Object>> outputTypes = new ArrayList<>();
    for (String collection : typedLike) {
      outputTypes.add(types.of(collection));
    }
    Map<String, String> names = new HashMap<>();
    for (int i = 0; i < steps.size(); i++) {
      names.put(BundleDescriptors.idOfStep(i), steps.get(i).name());
    }
    Map<String, ElementType<Object>> sideInputs = new HashMap<>();
    for (String tag : PrimitiveSteps.doFnOf(root).getSideInputsMap().keySet()) {
      sideInputs.put(tag, types.of(root.transform().getInputsOrThrow(tag)));
    }
    BundleDescriptor descriptor = descriptors.ofStage(steps, outputs, pagesGroups);
    String input = PrimitiveSteps.mainInputOf(root);
    ElementType<T> inputType = types.of(input);
    return new StageSpec<>(
        root.name(),
        workers,
        descriptor,
        names,
        inputType,
        new WorkerLayouts(components)
            .shown(Encodings.of(SecretHidingCoder.unwrap(inputType.coder())), input),
        outputTypes,
        sideInputs,
        batch,
        steps.stream().anyMatch(WorkerFileWrites::touchesFiles));
  }

  private List<ForeignStage.SideInput> sideInputsOf(Primitive root) throws IOException {
    List<ForeignStage.SideInput> sides = new ArrayList<>();
    for (Map.Entry<String, RunnerApi.SideInput> each :
        new TreeMap<>(PrimitiveSteps.doFnOf(root).getSideInputsMap()).entrySet()) {
      RunnerApi.FunctionSpec view = each.getValue().getViewFn();
      boolean singleton =
          view.getUrn().equals(ParDoTranslation.CUSTOM_JAVA_VIEW_FN_URN)
              && PCollectionViewTranslation.viewFnFromProto(view)
                  instanceof PCollectionViews.IsSingletonView;
      sides.add(
          new ForeignStage.SideInput(
              each.getKey(),
              root.transform().getInputsOrThrow(each.getKey()),
              new PlainView(each.getValue().getAccessPattern().getUrn()),
              windows.mappingOf(root, each.getKey(), types),
              singleton));
    }
    return sides;
  }
}
