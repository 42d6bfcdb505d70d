package dev.strobe.operators.splittable;

import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.pardo.DoFnSpec;
import org.apache.beam.sdk.values.KV;

/**
 * Describes a splittable DoFn, and creates the operator that runs it.
 *
 * @param work its input, paired with a restriction and a watermark estimator's state
 */
public record SplittableSpec<InputT>(
    DoFnSpec<InputT> doFn,
    ElementType<KV<InputT, KV<Object, Object>>> work,
    Runs runs,
    Supervision.Factory supervisor)
    implements OperatorFactory {

  /** How its restrictions are run. */
  public enum Runs {
    /** Each restriction runs to its end. */
    BOUNDED,
    /** Each restriction runs to its end, but the outputs between two commits are limited. */
    OUTPUT_LIMITED,
    /** Each restriction may run for as long as the job lasts. */
    UNBOUNDED,
    /** Each restriction runs until it first pauses. Its residual is kept for the next job. */
    ONCE
  }

  @Override
  public String describe() {
    return "runs a splittable DoFn";
  }

  @Override
  public void warmUp(int parallelism) {
    doFn.generateInvoker();
  }

  @Override
  public Operator create(OperatorContext context) {
    return switch (runs) {
      case BOUNDED, OUTPUT_LIMITED -> new BoundedSplittable<>(this, context);
      case UNBOUNDED, ONCE -> new UnboundedSplittable<>(this, context);
    };
  }
}
