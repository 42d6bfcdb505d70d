package dev.strobe.execution.task;

import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.PoisonControl;
import org.jspecify.annotations.Nullable;

/** One step's view of its task's poison policy, dead letters and source. */
record StepPoison(String step, OperatorChain chain) implements PoisonControl {
  @Override
  public boolean startsCarefully() {
    return chain.spec.policy().poison().carefulSteps().contains(step);
  }

  @Override
  public void endCare() {
    chain.noLongerCareful.add(step);
  }

  @Override
  public boolean setsAside() {
    return chain.spec.policy().poison().maxDeadLetters() > 0;
  }

  @Override
  public void setAside(CallRecord call) {
    try {
      chain.epochs.letters.setAside(call);
    } catch (RuntimeException full) {
      throw chain.fail(step, full, call);
    }
  }

  @Override
  public @Nullable String sourcePosition() {
    return chain.sourcePosition();
  }

  @Override
  public void emitDelayed(Runnable emit) {
    chain.emitDelayed(emit);
  }
}
