package dev.strobe.execution.plan;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.execution.operator.StepException;
import java.io.Serializable;
import java.util.HashSet;
import java.util.Set;

/**
 * What a job does about records that make its calls fail.
 *
 * @param maxDeadLetters how many it may set aside
 * @param carefulSteps the steps that start carefully, since they have failed before
 */
public record PoisonPolicy(int maxDeadLetters, Set<String> carefulSteps) implements Serializable {
  public static final PoisonPolicy DEFAULT = new PoisonPolicy(0, Set.of());

  public PoisonPolicy {
    carefulSteps = Set.copyOf(carefulSteps);
  }

  /** The policy for the attempt or the retry that follows a failure. */
  public PoisonPolicy after(Throwable failure) {
    Set<String> careful = new HashSet<>(carefulSteps);
    StepException.in(failure).ifPresent(step -> careful.addAll(step.suspects()));
    return new PoisonPolicy(maxDeadLetters, careful);
  }

  public NonRetryableException limitReached() {
    return new NonRetryableException(
        "A record is poison, but --maxDeadLetters=%d allows the job no more dead letters. Discard some with strobe dead-letters, mend the code, or raise the limit."
            .formatted(maxDeadLetters));
  }
}
