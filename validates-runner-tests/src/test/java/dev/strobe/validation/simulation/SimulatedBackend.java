package dev.strobe.validation.simulation;

import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.local.ReplicaTargets;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.scale.Preparation;
import dev.strobe.execution.scale.Rescaler;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointException;
import dev.strobe.state.Commit;
import dev.strobe.state.Replica;
import dev.strobe.state.Stores;
import java.util.ArrayList;
import java.util.List;

/** A process's stores and replicas, which it keeps and hands on as {@code LocalBackend} does. */
final class SimulatedBackend implements Rescaler.Host {
  static final String WARM_START = "standby takes over with warm stores";
  static final String CUT_START = "standby takes over with stores cut for another parallelism";
  static final String PREPARED_START = "rescale starts from prepared stores";
  static final String TOO_LATE = "replica finds a file purged";

  private final class Copies implements Preparation {
    final Plan plan;
    final Replica replica;
    boolean hasFollowed;
    boolean isCut;

    Copies(Plan plan, Replica replica) {
      this.plan = plan;
      this.replica = replica;
      // A pin's name is random.
      replica.pinAfter(Long.MAX_VALUE);
      opened.add(replica);
    }

    @Override
    public boolean follow(Commit commit) {
      return follow(commit, settingsFor(plan).parallelism());
    }

    boolean follow(Commit commit, int parallelism) {
      List<Replica.Target> targets = ReplicaTargets.of(plan, parallelism, commit);
      try {
        if (!replica.follow(commit.stores(), targets)) {
          environment.happened(TOO_LATE);
          return false;
        }
      } catch (RuntimeException e) {
        // The callers outlast any failure, which would hide a bug.
        if (!(e instanceof CheckpointException failure) || failure.isDamage()) {
          environment.fail(new AssertionError("A replica has failed", e));
        }
        throw e;
      }
      hasFollowed = true;
      isCut = targets.size() != commit.stores().size();
      return true;
    }

    @Override
    public void close() {
      replica.close();
    }
  }

  private final Environment environment;
  private final SimulatedProcess process;
  private final JobSettings settings;
  private final List<Replica> opened = new ArrayList<>();
  private Copies warm;
  private Copies prepared;
  private Stores running;

  SimulatedBackend(Environment environment, SimulatedProcess process, JobSettings settings) {
    this.environment = environment;
    this.process = process;
    this.settings = settings;
  }

  JobSettings settingsFor(Plan plan) {
    return settings.with(plan.scale().set());
  }

  @Override
  public Scale scaleOf(Plan plan) {
    return settingsFor(plan).scale();
  }

  @Override
  public Preparation prepare(Plan plan) {
    prepared = new Copies(plan, Replica.beside(running, process.newScratchPath()));
    return prepared;
  }

  /** Brings a standby's stores to the commit. */
  boolean follow(Plan plan, Commit commit) {
    if (warm == null) {
      warm =
          new Copies(
              plan,
              Replica.open(
                  process.storage,
                  process.checkpointSettings(Runnable::run),
                  process.newScratchPath(),
                  settings.storeBytes()));
    }
    return warm.follow(commit, settingsFor(Rescaler.resumed(plan, commit)).parallelism());
  }

  Stores openStores(Plan plan, Checkpoint checkpoint) {
    boolean isPrepared = prepared != null && prepared.plan.scale().equals(plan.scale());
    Copies copies = isPrepared ? prepared : warm;
    prepared = null;
    if (copies != null && copies.hasFollowed) {
      environment.happened(isPrepared ? PREPARED_START : copies.isCut ? CUT_START : WARM_START);
    }
    running =
        new Stores(
            checkpoint,
            process.newScratchPath(),
            settings.storeBytes(),
            copies == null ? null : copies.replica);
    return running;
  }

  /** Call it after an attempt's first commit. */
  void releaseWarmStores() {
    if (warm != null) {
      warm.close();
      warm = null;
    }
  }

  void close() {
    if (running != null) {
      running.close();
    }
    opened.forEach(Replica::close);
  }
}
