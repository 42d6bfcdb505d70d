package dev.strobe.console.health;

import dev.strobe.execution.epoch.JobStats;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.task.TaskStatus;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns the history of a job's {@link Vitals} into its {@link Health}. It looks at how long the job
 * waits, and never at the age of the last commit, since an idle job writes none.
 */
final class Diagnosis {
  private static final long HUNG_MILLIS = 10 * 60_000;

  /** A batch job's calls and commits may well be long, since no output waits for them. */
  private static final int BATCH_PATIENCE = 4;

  /**
   * What does not change while a job runs.
   *
   * @param stallMillis the longest wait that is normal
   * @param stages for each stage, the transform of each of its steps
   */
  record Subject(boolean isBatch, long stallMillis, List<List<String>> stages) {}

  private final Subject job;
  private final Restarts restarts = new Restarts();
  private final Silences silences = new Silences();
  private final Backlog backlog = new Backlog();
  private final long startedAt;
  private boolean hasStarted;
  private long lastStartingAt;
  private long lastHeardAt;

  Diagnosis(Subject job, long now) {
    this.job = job;
    this.startedAt = now;
    this.lastStartingAt = now;
    this.lastHeardAt = now;
  }

  /** Takes the next reading, about a second after the last. The gravest finding wins. */
  Health update(Vitals now) {
    Optional<Health> failing = restarts.update(now);
    Optional<Silences.Silence> silence = silences.update(now.at(), now.tasks());
    Optional<Health> behind =
        job.isBatch() ? Optional.empty() : backlog.update(now.at(), now.load());
    Optional<Health> starting = starting(now);
    if (starting.isPresent()) {
      lastStartingAt = now.at();
    }
    if (starting.isPresent() || !now.tasks().isEmpty()) {
      lastHeardAt = now.at();
    }
    return silence
        .flatMap(this::stuckTask)
        .or(() -> failing)
        .or(() -> job.isBatch() ? Optional.empty() : slowSink(now.tasks()))
        .or(() -> stuckCall(now.tasks()))
        .or(() -> starting)
        .or(() -> slowStorage(now.waits().commit()))
        .or(() -> job.isBatch() ? Optional.empty() : slowBarrier(now))
        .or(() -> noTasks(now))
        .or(() -> behind)
        .orElse(Health.HEALTHY);
  }

  private Optional<Health> starting(Vitals now) {
    // A task also lacks a count while it waits for its turn, but then it answers.
    Optional<TaskStatus> opening =
        now.tasks().stream()
            .filter(task -> task.elements() == Gauges.UNKNOWN && !task.answered())
            .findFirst();
    boolean hasRun = now.tasks().stream().anyMatch(task -> task.elements() != Gauges.UNKNOWN);
    // A batch job opens one stage after another, all within its first epoch.
    hasStarted = (job.isBatch() && (hasStarted || hasRun)) || now.waits().hasEndedAnEpoch();
    if (hasStarted || (hasRun && opening.isEmpty())) {
      return Optional.empty();
    }
    String summary =
        "The job has been starting for %s, and %s."
            .formatted(
                Words.duration(now.at() - startedAt),
                opening
                    .map(task -> describe(task) + " is restoring or setting up" + placeOf(task))
                    .orElse("waits for its tasks"));
    return Optional.of(Health.of(Condition.STARTING, summary, null));
  }

  private Optional<Health> stuckTask(Silences.Silence silence) {
    TaskStatus task = silence.task();
    // The engine's own work for a batch job, such as a sort, has no limit.
    boolean isNormal =
        job.isBatch()
            ? silence.millis() < BATCH_PATIENCE * job.stallMillis() || task.codeLocation() == null
            : silence.millis() < job.stallMillis();
    if (isNormal) {
      return Optional.empty();
    }
    String transform =
        silence.step() == null ? null : job.stages().get(task.id().stage()).get(silence.step());
    boolean isHung = !job.isBatch() && silence.millis() >= HUNG_MILLIS;
    String summary =
        "The job is %s: %s has made no progress for %s%s."
            .formatted(
                isHung ? "hung" : "stalled",
                transform == null
                    ? describe(task)
                    : "task %d of %s".formatted(task.id().partition(), Words.quoted(transform)),
                Words.duration(silence.millis()),
                placeOf(task));
    return Optional.of(Health.of(isHung ? Condition.HUNG : Condition.STALLED, summary, transform));
  }

  /** Commits go on while a delivery hangs, until the outbox is full. */
  private Optional<Health> slowSink(List<TaskStatus> tasks) {
    return slowStep(tasks, Gauges::deliveryMillis, "has been delivering the same output");
  }

  private Optional<Health> stuckCall(List<TaskStatus> tasks) {
    return slowStep(tasks, Gauges::stuckMillis, "has made no progress in its worker");
  }

  private Optional<Health> slowStep(
      List<TaskStatus> tasks, ToLongFunction<Gauges> wait, String complaint) {
    long limit = (job.isBatch() ? BATCH_PATIENCE : 1) * job.stallMillis();
    for (TaskStatus task : tasks) {
      for (int step = 0; step < task.steps().size(); step++) {
        long millis = wait.applyAsLong(task.steps().get(step).gauges());
        if (millis >= limit) {
          String transform = job.stages().get(task.id().stage()).get(step);
          String summary =
              "The job is stalled: %s %s for %s."
                  .formatted(Words.quoted(transform), complaint, Words.duration(millis));
          return Optional.of(Health.of(Condition.STALLED, summary, transform));
        }
      }
    }
    return Optional.empty();
  }

  private Optional<Health> slowStorage(JobStats.Wait commit) {
    String storage = "the checkpoint's storage";
    if (job.isBatch()) {
      return commit.millis() < BATCH_PATIENCE * job.stallMillis()
          ? Optional.empty()
          : stalled(commit.millis(), 0, storage, null);
    }
    return stalled(commit.millis(), commit.lastMillis(), storage, null);
  }

  private Optional<Health> slowBarrier(Vitals now) {
    JobStats.Wait barrier = now.waits().barrier();
    String bottleneck = backlog.certainBottleneck();
    return stalled(
        Math.min(barrier.millis(), now.at() - lastStartingAt),
        barrier.lastMillis(),
        bottleneck == null
            ? describeStage(now.waits().awaitedStage())
            : "the records that are queued for " + Words.quoted(bottleneck),
        bottleneck);
  }

  /** The last wait counts too, so that a job with rare commits does not look well after each. */
  private Optional<Health> stalled(
      long millis, long lastMillis, String awaited, @Nullable String transform) {
    if (Math.max(millis, lastMillis) < job.stallMillis()) {
      return Optional.empty();
    }
    String summary =
        millis >= lastMillis
            ? "The job is stalled: its next commit has waited %s for %s."
                .formatted(Words.duration(millis), awaited)
            : "The job is stalled: its last commit waited %s for %s."
                .formatted(Words.duration(lastMillis), awaited);
    return Optional.of(Health.of(Condition.STALLED, summary, transform));
  }

  private Optional<Health> noTasks(Vitals now) {
    long millis = now.at() - lastHeardAt;
    // On Spark, a batch job has no tasks while its next stage waits for cores.
    if (millis < (job.isBatch() ? BATCH_PATIENCE : 1) * job.stallMillis()) {
      return Optional.empty();
    }
    String summary = "The job is stalled: none of its tasks has answered for %s.";
    return Optional.of(
        Health.of(Condition.STALLED, summary.formatted(Words.duration(millis)), null));
  }

  private String describe(TaskStatus task) {
    return "task %d of %s".formatted(task.id().partition(), describeStage(task.id().stage()));
  }

  private String describeStage(int stage) {
    List<String> transforms = job.stages().get(stage).stream().distinct().toList();
    String first = Words.quoted(transforms.get(0));
    return transforms.size() == 1
        ? first
        : "the stage from %s to %s"
            .formatted(first, Words.quoted(transforms.get(transforms.size() - 1)));
  }

  private static String placeOf(TaskStatus task) {
    return task.codeLocation() == null ? "" : ", in " + task.codeLocation();
  }
}
