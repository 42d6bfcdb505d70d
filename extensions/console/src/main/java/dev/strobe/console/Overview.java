package dev.strobe.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.strobe.console.health.Health;
import dev.strobe.console.health.HealthMonitor;
import dev.strobe.console.health.LatestHealth;
import dev.strobe.console.health.RescalePause;
import dev.strobe.console.health.StandbyHealth;
import dev.strobe.console.http.Query;
import dev.strobe.console.view.StatusCollector;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.scale.RescaleStatus;
import dev.strobe.execution.standby.RoleStatus;
import dev.strobe.runner.monitor.MonitoredJob;
import dev.strobe.state.Commit;
import dev.strobe.state.OwnerState;
import java.util.Map;
import org.apache.beam.sdk.PipelineResult.State;
import org.jspecify.annotations.Nullable;

/** A job's status together with its health, up to and including its end. */
final class Overview {
  private static final JsonMapper JSON = new JsonMapper();
  private static final long WATCHED_MILLIS = 5000;

  private record End(State state, Health health) {}

  private final MonitoredJob job;
  private final StatusCollector collector;
  private final LatestHealth health;
  private final RescalePause rescalePause = new RescalePause();
  private HealthMonitor monitor;
  private boolean hasStoodBy;
  private volatile @Nullable End end;
  private volatile long watchedUntil = Long.MIN_VALUE;

  Overview(MonitoredJob job, StatusCollector collector, LatestHealth health) {
    this.job = job;
    this.collector = collector;
    this.monitor = new HealthMonitor(job);
    this.health = health;
    // From now on the verdict expires, unless it is renewed.
    health.set(Health.STARTING);
  }

  synchronized void update() {
    if (end == null) {
      boolean wasSwitching = isSwitching();
      collector.collect();
      Health verdict = judge(job.engine().role());
      boolean switches = wasSwitching || isSwitching();
      health.set(rescalePause.excuse(verdict, switches, Clock.SYSTEM.ticks()));
    }
  }

  private boolean isSwitching() {
    RescaleStatus.Progress rescale = job.engine().rescales().underWay();
    return rescale != null && rescale.phase() != RescaleStatus.Phase.PREPARING;
  }

  private Health judge(RoleStatus role) {
    if (hasStoodBy && !role.isStandby()) {
      // The time spent waiting is neither a slow start nor a stall.
      monitor = new HealthMonitor(job);
    }
    hasStoodBy = role.isStandby();
    return hasStoodBy
        ? StandbyHealth.of(role)
        : monitor.update(collector.latest(), collector.latestTasks());
  }

  /** Takes the final figures. */
  synchronized void end(State state) {
    collector.collect();
    Health last =
        job.engine().role().isStandby()
            ? StandbyHealth.ENDED
            : monitor.ended(state.name(), isResumable(job, state));
    end = new End(state, last);
    health.set(last);
  }

  /** Whether a page is open, and will soon ask again. */
  boolean isWatched() {
    return Clock.SYSTEM.ticks() < watchedUntil;
  }

  ObjectNode read(Query query) {
    if (query.optional("watch", "false").equals("true")) {
      watchedUntil = Clock.SYSTEM.ticks() + WATCHED_MILLIS;
    }
    Health live = health.get();
    End ended = end;
    ObjectNode overview = JSON.valueToTree(collector.latest().job());
    Map<String, Integer> letters = job.engine().jobStats().deadLetters();
    overview.put("deadLetters", letters.values().stream().mapToInt(Integer::intValue).sum());
    for (JsonNode transform : overview.path("transforms")) {
      ((ObjectNode) transform)
          .put("deadLetters", Letters.countIn(transform.path("name").asText(), letters));
    }
    addRole(overview);
    overview.set("scaling", JSON.valueToTree(Scaling.statusOf(job.engine())));
    if (ended != null) {
      overview.put("state", ended.state().name());
    }
    return overview
        .put("resumable", isResumable(job, ended == null ? State.RUNNING : ended.state()))
        .set("health", JSON.valueToTree(ended == null ? live : ended.health()));
  }

  private void addRole(ObjectNode overview) {
    RoleStatus role = job.engine().role();
    overview.put("role", role.role().name()).putNull("standby");
    if (role.isStandby()) {
      overview.put("epoch", job.engine().lastCommit().map(Commit::epoch).orElse(0L));
      overview
          .putObject("standby")
          .put("lagCommits", role.lagCommits())
          .put("lagMillis", role.lagMillis())
          .put("stopped", role.owner() == OwnerState.STOPPED);
    }
  }

  /** With {@code --availableNow}, a job is done only with the input that it found. */
  static boolean isResumable(MonitoredJob job, State state) {
    boolean endsForGood =
        job.engine().isDraining()
            ? state != State.FAILED && state != State.CANCELLED
            : state.name().equals("DRAINED")
                || (state == State.DONE && !job.engine().settings().availableNow());
    return job.engine().canResumeMidway() && !endsForGood;
  }
}
