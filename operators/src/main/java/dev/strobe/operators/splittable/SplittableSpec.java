package dev.strobe.operators.splittable;

import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.pardo.DoFnSpec;
import org.apache.beam.sdk.values.KV;

/**
 * A splittable DoFn.
 *
 * @param work its input, paired with a restriction and a watermark estimator's state
 * @param bounded whether every restriction ends
 */
public record SplittableSpec<InputT>(
    DoFnSpec<InputT> doFn, ElementType<KV<InputT, KV<Object, Object>>> work, boolean bounded)
    implements OperatorFactory {
  @Override
  public Operator create(OperatorContext context) {
    return bounded
        ? new BoundedSplittable<>(this, context)
        : new UnboundedSplittable<>(this, context);
  }
}
