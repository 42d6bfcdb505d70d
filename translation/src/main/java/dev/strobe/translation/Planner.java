package dev.strobe.translation;

import dev.strobe.execution.plan.Plan;
import dev.strobe.translation.graph.Fuser;
import dev.strobe.translation.primitives.Primitive;
import dev.strobe.translation.primitives.Primitives;
import dev.strobe.translation.primitives.Translation;
import dev.strobe.translation.primitives.Translators;
import java.util.List;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.util.construction.PipelineTranslation;
import org.apache.beam.sdk.util.construction.SplittableParDo;

/** Turns a pipeline into a plan. It runs none of the user's code. */
public final class Planner {
  private Planner() {}

  /**
   * Plans a Java pipeline, in which reads are replaced on the way.
   *
   * @throws UnsupportedOperationException naming every transform that Strobe cannot run
   */
  public static Plan plan(Pipeline pipeline, PlanSettings settings) {
    SplittableParDo.convertReadBasedSplittableDoFnsToPrimitiveReads(pipeline);
    UntranslatableTransforms.refuse(pipeline);
    return plan(PipelineTranslation.toProto(pipeline), settings);
  }

  /** Plans a pipeline in its portable form. */
  public static Plan plan(RunnerApi.Pipeline pipeline, PlanSettings settings) {
    List<Primitive> primitives = Primitives.of(pipeline);
    Plan.Kind kind = kindOf(pipeline, primitives, settings);
    Translation translation = new Translation(pipeline.getComponents(), kind, settings);
    Translators.translate(primitives, translation);
    return Fuser.fuse(kind, translation.graph());
  }

  private static Plan.Kind kindOf(
      RunnerApi.Pipeline pipeline, List<Primitive> primitives, PlanSettings settings) {
    if (primitives.stream()
        .anyMatch(each -> each.urn().equals(PTransformTranslation.TEST_STREAM_TRANSFORM_URN))) {
      return Plan.Kind.SCRIPTED;
    }
    boolean unbounded =
        pipeline.getComponents().getPcollectionsMap().values().stream()
            .anyMatch(each -> each.getIsBounded() == RunnerApi.IsBounded.Enum.UNBOUNDED);
    return unbounded || settings.streaming() ? Plan.Kind.STREAMING : Plan.Kind.BATCH;
  }
}
