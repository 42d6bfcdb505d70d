package dev.strobe.spark.driver;

import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.scale.AutoscaleStatus;
import dev.strobe.execution.scale.ExecutorRange;
import dev.strobe.execution.scale.RescaleException;
import dev.strobe.spark.autoscale.AutoscalePolicy;
import dev.strobe.spark.autoscale.Load;
import dev.strobe.spark.autoscale.LoadMeter;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out what an {@link AutoscalePolicy} decides: it gets the executors, rescales the job onto
 * them, and releases the others. One thread steps it, and any may read its status.
 */
final class Autoscaler {
  private static final Logger LOG = LoggerFactory.getLogger(Autoscaler.class);
  private static final long POLL_MILLIS = 200;
  private static final long ARRIVAL_MILLIS = 120_000;

  /** After a change that did not work. */
  private static final long RETRY_MILLIS = 60_000;

  private final Fleet fleet;
  private final ExecutorRange range;
  private final AutoscalePolicy policy;
  private final LoadMeter meter = new LoadMeter();
  private long nextAt = Long.MIN_VALUE;
  private volatile AutoscaleStatus status;

  Autoscaler(Fleet fleet, ExecutorRange range) {
    this.fleet = fleet;
    this.range = range;
    this.policy = new AutoscalePolicy(range);
    this.status = new AutoscaleStatus(range, 0, range.min(), 0, 0, null);
    fleet.resize(range.min());
  }

  AutoscaleStatus status() {
    return status;
  }

  /** Asks for the executors that suit a job which starts with these settings. */
  void sizeFor(Plan plan, JobSettings settings) {
    int each = fleet.slots() / Math.max(1, fleet.usable().size());
    if (each > 0) {
      int slots = settings.parallelism() * slotsPerTask(plan, settings);
      int wanted = range.clamp((slots + each - 1) / each);
      if (wanted != fleet.limit()) {
        fleet.resize(wanted);
      }
    }
  }

  private static int slotsPerTask(Plan plan, JobSettings settings) {
    return settings.policyFor(plan).runsStagesAtOnce()
        ? ClusterCapacity.layersOf(plan, 1).count()
        : 1;
  }

  void step(RunningJob job) throws InterruptedException {
    long now = Clock.SYSTEM.ticks();
    if (now < nextAt) {
      return;
    }
    nextAt = now + AutoscalePolicy.PERIOD_MILLIS;
    fleet.releaseSurplus();
    int present = fleet.usable().size();
    boolean atOnce = job.settings().policyFor(job.plan()).runsStagesAtOnce();
    Optional<Load> load = meter.measure(job.readTasks(), atOnce, fleet.slots(), now);
    LOG.debug("The load on {} executors is {}", present, load);
    show(load.map(Load::busy).orElse(status.busy()), null);
    Optional<AutoscalePolicy.Decision> decision =
        load.filter(unused -> job.rescales().underWay() == null)
            .flatMap(measured -> policy.decide(present, measured, now));
    if (decision.isPresent()) {
      String text =
          "From %d to %d executors, because %s"
              .formatted(present, decision.get().executors(), decision.get().reason());
      LOG.info("Autoscaling the job. {}", text);
      show(status.busy(), text);
      boolean changed = change(job, present, decision.get().executors());
      meter.reset();
      nextAt = Clock.SYSTEM.ticks() + (changed ? 0 : RETRY_MILLIS);
    }
  }

  private boolean change(RunningJob job, int present, int wanted) throws InterruptedException {
    boolean changed = false;
    fleet.setChanging(true);
    try {
      fleet.resize(wanted);
      show(status.busy(), null);
      int arrived = awaitExecutors(wanted);
      if (arrived == present) {
        LOG.warn("The cluster has no further executor for the job, which keeps {}", present);
        return false;
      }
      fleet.resize(Math.max(range.min(), arrived));
      int tasks = fleet.slots() / slotsPerTask(job.plan(), job.settings());
      var unused =
          job.redeploy(new Scale(Math.max(1, Math.min(Plan.KEY_GROUPS, tasks)), null)).get();
      changed = true;
    } catch (ExecutionException | RescaleException e) {
      LOG.warn("The job keeps {} executors: {}", present, e.getMessage());
    } finally {
      if (!changed) {
        fleet.resize(range.clamp(present));
      }
      fleet.setChanging(false);
    }
    return changed;
  }

  private int awaitExecutors(int wanted) throws InterruptedException {
    long end = Clock.SYSTEM.ticks() + ARRIVAL_MILLIS;
    while (fleet.usable().size() < wanted && Clock.SYSTEM.ticks() < end) {
      Thread.sleep(POLL_MILLIS);
    }
    return fleet.usable().size();
  }

  private void show(double busy, @Nullable String decision) {
    AutoscaleStatus old = status;
    status =
        new AutoscaleStatus(
            range,
            fleet.usable().size(),
            fleet.limit(),
            busy,
            old.decisions() + (decision == null ? 0 : 1),
            decision == null ? old.lastDecision() : decision);
  }
}
