package dev.strobe.translation;

import dev.strobe.translation.primitives.Translators;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.util.construction.PTransformTranslation;

/** Finds primitives that have no portable form, which Beam would refuse without naming them. */
final class UntranslatableTransforms extends Pipeline.PipelineVisitor.Defaults {
  private final List<String> problems = new ArrayList<>();

  private UntranslatableTransforms() {}

  static void refuse(Pipeline pipeline) {
    UntranslatableTransforms visitor = new UntranslatableTransforms();
    pipeline.traverseTopologically(visitor);
    Translators.refuse(visitor.problems);
  }

  @Override
  public void visitPrimitiveTransform(TransformHierarchy.Node node) {
    PTransform<?, ?> transform = node.getTransform();
    if (transform != null && PTransformTranslation.urnForTransformOrNull(transform) == null) {
      problems.add(
          "\"%s\" is a primitive of the class %s"
              .formatted(node.getFullName(), transform.getClass().getName()));
    }
  }
}
