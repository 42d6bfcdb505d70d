package dev.strobe.execution.task;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.exchange.TaskChannels;
import dev.strobe.execution.exchange.TentativeChannels;
import dev.strobe.execution.inspect.Inspection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one task of a job, and replaces it with a copy on a retry. Any thread may use it.
 *
 * <p>If a task's input is stored and its spec holds all of its state, another copy can run the same
 * epoch, after a failure or speculatively. The first copy to end the epoch wins, and only its
 * output, report and callbacks count.
 */
public final class TaskSlot {
  private static final Logger LOG = LoggerFactory.getLogger(TaskSlot.class);

  private final class Copy {
    final @Nullable TentativeChannels tentative =
        holdsOutputBack ? new TentativeChannels(taskChannels) : null;
    final Task task;
    final TaskLauncher.Launched launched;

    Copy() {
      task =
          new Task(
              spec,
              environment.reportingTo(event -> report(this, event)),
              tentative == null ? taskChannels : tentative.taskChannels(),
              callbacks,
              holdsOutputBack);
      latestCommands.values().forEach(task::post);
      launched = launcher.launch(task, tentative == null ? () -> {} : tentative::discard);
    }
  }

  private final TaskEnvironment environment;
  private final TaskChannels taskChannels;
  private final TaskLauncher launcher;
  private final boolean holdsOutputBack;
  private final int retries;
  private final CommitCallbacks callbacks = new CommitCallbacks();
  private final List<Copy> copies = new ArrayList<>(2);

  /** The latest command of each kind: all that a new copy needs to know. */
  private final Map<Class<?>, TaskCommand> latestCommands = new LinkedHashMap<>();

  private TaskSpec spec;
  private boolean repeatable;
  private boolean started;
  private boolean speculated;
  private int retried;
  private @Nullable TaskEvent firstFailure;
  private long startedAt = NEVER;
  private long tookMillis = NEVER;

  /**
   * Creates the slot. Its task starts with the first command, so later stages cost nothing yet.
   *
   * @param mayRepeat whether its input is stored, and the user wants retries or speculation
   * @param retries how often a failed task is started again in one epoch
   */
  public TaskSlot(
      TaskSpec spec,
      TaskEnvironment environment,
      TaskChannels taskChannels,
      TaskLauncher launcher,
      boolean mayRepeat,
      int retries) {
    this.spec = spec;
    this.environment = environment;
    this.taskChannels = taskChannels;
    this.launcher = launcher;
    this.retries = retries;
    this.holdsOutputBack =
        mayRepeat && (spec.stage().isStateless() || spec.policy().hasOneLongEpoch());
    this.repeatable = holdsOutputBack;
  }

  public synchronized void post(TaskCommand command) {
    if (command instanceof TaskCommand.Run) {
      startedAt = environment.clock().ticks();
      tookMillis = NEVER;
    }
    latestCommands.put(command.getClass(), command);
    copies.forEach(copy -> copy.task.post(command));
    if (!started) {
      started = true;
      copies.add(new Copy());
    }
  }

  /** How long its last epoch took, or {@code NEVER} while it is running one. */
  public synchronized long tookMillis() {
    return tookMillis;
  }

  /** When its epoch started, or {@code NEVER} if it cannot get a speculative copy now. */
  public synchronized long speculatableSince() {
    return repeatable && !speculated && !copies.isEmpty() && tookMillis == NEVER
        ? startedAt
        : NEVER;
  }

  public synchronized void speculate() {
    if (speculatableSince() != NEVER) {
      speculated = true;
      LOG.info("Starting a speculative copy of {}, which is slow", this);
      copies.add(new Copy());
    }
  }

  /** Says which user code the task is in, if any. */
  public synchronized @Nullable String codeLocation() {
    String code = copies.isEmpty() ? null : copies.get(0).launched.codeLocation();
    return code == null ? null : this + " is in " + code;
  }

  /** Null if the task has not started, or has stopped. */
  public synchronized @Nullable TaskStatus read() {
    return copies.isEmpty() ? null : copies.get(0).task.read(copies.get(0).launched::codeLocation);
  }

  /** Null if the task has not started, or has stopped. */
  public synchronized Inspection.@Nullable Findings inspect(Inspection request) {
    return copies.isEmpty() ? null : copies.get(0).task.inspector().inspect(request);
  }

  public synchronized void cancel() {
    started = true;
    copies.forEach(copy -> copy.launched.cancel());
    copies.clear();
  }

  private synchronized void report(Copy copy, TaskEvent event) {
    if (!copies.contains(copy)) {
      return;
    }
    if (event instanceof TaskEvent.Failed failed) {
      recover(copy, failed);
      return;
    }
    if (event instanceof TaskEvent.EpochEnded ended) {
      declareWinner(copy, ended.epoch());
    }
    environment.coordinator().accept(event);
  }

  private void declareWinner(Copy winner, long epoch) {
    copies.remove(winner);
    cancel();
    copies.add(winner);
    callbacks.add(epoch, winner.task.takeCallbacks());
    if (winner.tentative != null) {
      winner.tentative.confirmEpoch();
      spec = spec.startingAt(epoch + 1, winner.task.progress());
      repeatable = spec.stage().isStateless();
    }
    latestCommands.remove(TaskCommand.EndEpoch.class);
    tookMillis = environment.clock().ticks() - startedAt;
    speculated = false;
    retried = 0;
    firstFailure = null;
  }

  private void recover(Copy copy, TaskEvent.Failed failed) {
    copies.remove(copy);
    if (firstFailure == null) {
      firstFailure = failed;
    }
    if (!copies.isEmpty()) {
      LOG.warn("A copy of {} failed, and the other goes on", this, failed.cause());
    } else if (repeatable && retried < retries) {
      LOG.warn("Retrying {} ({} of {})", this, ++retried, retries, failed.cause());
      spec = spec.retriedAfter(failed.cause());
      copies.add(new Copy());
    } else {
      environment.coordinator().accept(firstFailure);
    }
  }

  @Override
  public synchronized String toString() {
    return "task %d of the stage of \"%s\"".formatted(spec.id().partition(), spec.stage().name());
  }
}
