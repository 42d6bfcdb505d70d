package dev.strobe.execution.local;

import dev.strobe.execution.plan.Plan;
import dev.strobe.state.Commit;
import dev.strobe.state.Replica;
import java.util.List;

/** Lets the simulator cut its replicas as the engine does. */
public final class ReplicaTargets {
  private ReplicaTargets() {}

  public static List<Replica.Target> of(Plan plan, int parallelism, Commit commit) {
    return WarmStores.targets(plan, parallelism, commit);
  }
}
