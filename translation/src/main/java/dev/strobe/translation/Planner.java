package dev.strobe.translation;

import dev.strobe.execution.plan.Plan;
import dev.strobe.translation.graph.Fuser;
import dev.strobe.translation.graph.Graph;
import dev.strobe.translation.primitives.ForeignStage;
import dev.strobe.translation.primitives.Origins;
import dev.strobe.translation.primitives.PlanSettings;
import dev.strobe.translation.primitives.Primitive;
import dev.strobe.translation.primitives.Primitives;
import dev.strobe.translation.primitives.Translation;
import dev.strobe.translation.primitives.Translators;
import dev.strobe.translation.primitives.Writers;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.util.construction.PipelineTranslation;
import org.apache.beam.sdk.util.construction.SplittableParDo;

/** Turns a pipeline into a plan. It runs none of the user's code. */
public final class Planner {
  private Planner() {}

  /**
   * Converts a Java pipeline to its proto, after replacing its reads with primitive reads.
   *
   * @throws UnsupportedOperationException naming every transform that has no portable form
   */
  public static RunnerApi.Pipeline toProto(Pipeline pipeline) {
    ContextCombiningStates.replaceIn(pipeline);
    SplittableParDo.convertReadBasedSplittableDoFnsToPrimitiveReads(pipeline);
    UntranslatableTransforms.refuse(pipeline);
    return StableNames.giveTo(PipelineTranslation.toProto(pipeline));
  }

  /**
   * Plans a pipeline whose steps all run in this JVM.
   *
   * @throws UnsupportedOperationException naming every transform that Strobe cannot run
   */
  public static Plan plan(RunnerApi.Pipeline pipeline, PlanSettings settings) {
    RunnerApi.Components components = pipeline.getComponents();
    List<Primitive> primitives =
        Writers.mark(Primitives.of(pipeline, Translators::takesWhole), components, settings);
    Origins origins = new Origins(primitives, components, settings.durable());
    return plan(components, primitives, Map.of(), origins::describe, settings);
  }

  /**
   * Plans primitives, each of which comes after those that produce its inputs.
   *
   * @param fingerprints adds the fingerprints that need the whole pipeline, or another SDK
   */
  public static Plan plan(
      RunnerApi.Components components,
      List<Primitive> primitives,
      Map<String, ForeignStage> foreignStages,
      Consumer<Graph> fingerprints,
      PlanSettings settings) {
    Plan.Kind kind = kindOf(components, primitives, settings);
    Translation translation = new Translation(components, foreignStages, kind, settings);
    Translators.translate(primitives, translation);
    fingerprints.accept(translation.graph());
    return Fuser.fuse(kind, translation.graph());
  }

  public static Plan.Kind kindOf(
      RunnerApi.Components components, List<Primitive> primitives, PlanSettings settings) {
    if (primitives.stream()
        .anyMatch(each -> each.urn().equals(PTransformTranslation.TEST_STREAM_TRANSFORM_URN))) {
      return Plan.Kind.TEST_STREAM;
    }
    boolean unbounded =
        components.getPcollectionsMap().values().stream()
            .anyMatch(each -> each.getIsBounded() == RunnerApi.IsBounded.Enum.UNBOUNDED);
    return unbounded || settings.streaming() ? Plan.Kind.STREAMING : Plan.Kind.BATCH;
  }
}
