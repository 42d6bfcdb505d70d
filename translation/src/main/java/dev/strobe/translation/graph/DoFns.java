package dev.strobe.translation.graph;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.pardo.ParDoOperator;
import dev.strobe.operators.pardo.StatefulParDoOperator;
import dev.strobe.operators.splittable.SplittableSpec;
import java.util.Optional;

/** Finds the DoFn of a node or a step, whichever operator runs it. */
public final class DoFns {
  private DoFns() {}

  /** The DoFn that the operator calls, if it calls one in this JVM. */
  public static Optional<DoFnSpec<?>> calledBy(OperatorFactory factory) {
    if (factory instanceof ParDoOperator.Factory<?> plain) {
      return Optional.of(plain.spec());
    } else if (factory instanceof StatefulParDoOperator.Factory<?, ?> stateful) {
      return Optional.of(stateful.spec());
    }
    return factory instanceof SplittableSpec<?> splittable
        ? Optional.of(splittable.doFn())
        : Optional.empty();
  }
}
