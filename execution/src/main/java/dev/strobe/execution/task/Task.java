package dev.strobe.execution.task;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.exchange.TaskChannels;
import dev.strobe.execution.exchange.WakeupSignal;
import dev.strobe.execution.inspect.Activity;
import dev.strobe.execution.inspect.TaskInspector;
import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.CommitCallback;
import dev.strobe.execution.operator.Gauges;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One partition of one stage.
 *
 * <p>One thread owns a task and all its state, and advances it by calling {@link #step}. Others
 * only post commands, through its {@link TaskSlot}. A task does not know the job's mode: it runs
 * when it is told to.
 */
public final class Task {
  /** How long a barrier waits for timers and other backlog before it ends the epoch anyway. */
  private static final long BACKLOG_TIMEOUT_MILLIS = 1000;

  private static final int BYTES_PER_STEP = 128 * 1024;

  /** What a step achieved, and so what its thread should do next. */
  public enum Outcome {
    /** There is more to do at once. */
    BUSY,
    /** It took all of a heavy flow of input; a pause lets the next batch grow. */
    KEPT_UP,
    /** It took all of a light flow of input. */
    CAUGHT_UP,
    /** There was nothing to do. */
    IDLE,
    /** The job is complete; close the task. */
    DONE
  }

  private final TaskSpec spec;
  private final TaskEnvironment environment;
  private final TaskChannels taskChannels;
  private final Queue<TaskCommand> mailbox = new ConcurrentLinkedQueue<>();
  private final TaskEpochs epochs;
  private final TaskInputs inputs;
  private final OperatorChain operators;

  private final InputRateMeter inputRate = new InputRateMeter();
  private final CommitCallbacks callbacks;
  private final boolean replaceable;
  private volatile boolean ready;
  private volatile boolean statusWanted;
  private volatile List<StepStatus> lastStatus = List.of();
  private long runThroughEpoch = -1;
  private boolean paused;

  private long alignedAt = NEVER;
  private boolean opened;
  private boolean finished;

  /** Set at a barrier that stops the job. Later epochs only emit what waited for a commit. */
  private boolean halted;

  /** Operators may defer input to their next turn, so even a halted task gives them that turn. */
  private boolean owesTurn;

  /** A task is replaceable if a copy of it may take over between two commits. */
  Task(
      TaskSpec spec,
      TaskEnvironment environment,
      TaskChannels taskChannels,
      CommitCallbacks callbacks,
      boolean replaceable) {
    this.callbacks = callbacks;
    this.replaceable = replaceable;
    this.spec = spec;
    this.environment = environment;
    this.taskChannels = taskChannels;
    List<InputChannel> channels = taskChannels.incoming().stream().map(InputChannel::new).toList();
    this.epochs = new TaskEpochs(spec, environment, taskChannels.wakeupSignal());
    this.inputs = new TaskInputs(channels, spec.stage().isSource());
    this.operators =
        new OperatorChain(spec, environment, epochs, channels, taskChannels.outgoing());
  }

  public TaskSpec spec() {
    return spec;
  }

  /** Any thread may call this. */
  public TaskInspector inspector() {
    return operators.inspector;
  }

  /** Wakes the thread that steps this task. */
  public WakeupSignal wakeupSignal() {
    return taskChannels.wakeupSignal();
  }

  /** Any thread may call this. */
  void post(TaskCommand command) {
    mailbox.add(command);
    taskChannels.wakeupSignal().signal();
  }

  /**
   * Returns the latest status, and requests the next. A monitor thus never waits for a stuck task,
   * and can tell that the task is stuck. Any thread may call this.
   */
  TaskStatus read(Supplier<@Nullable String> codeLocation) {
    boolean answered = !statusWanted;
    TaskStatus status =
        new TaskStatus(
            spec.id(),
            lastStatus,
            wakeupSignal().heldBackNanos(),
            answered,
            answered ? null : codeLocation.get(),
            // A data race, but a count that is a little old does no harm.
            ready ? operators.elementCount() : Gauges.UNKNOWN,
            inspector().time());
    statusWanted = true;
    wakeupSignal().signal();
    return status;
  }

  /** Does a slice of work. It blocks only in user code, on storage, and under back-pressure. */
  public Outcome step() throws Exception {
    if (!handleCommands()) {
      return Outcome.DONE;
    }
    if (statusWanted) {
      lastStatus = opened ? operators.read() : List.of();
      statusWanted = false;
    }
    if (!isRunning()) {
      return Outcome.IDLE;
    }
    if (!opened) {
      opened = true;
      operators.open();
      ready = true;
    }
    boolean read = inputs.readBroadcasts(operators);
    if (!inputs.hasRestoredBroadcasts()) {
      return Outcome.IDLE;
    }
    if (!halted && epochs.letters.feedBack(epochs.current(), operators)) {
      read = true;
    }
    read |= inputs.readMain(operators, BYTES_PER_STEP);
    if (inputs.bytesRead() > 0) {
      owesTurn = true;
      inputRate.add(inputs.bytesRead(), environment.clock().ticks());
    }

    if (operators.unsealedBytes() > environment.uncommittedBytes()) {
      epochs.demandCommit();
    }
    Barrier barrier = inputs.alignedBarrier();
    if (barrier != null) {
      return advanceToBarrier(barrier);
    }
    boolean worked = spec.time().followsWallClock() && !awaitsBarrier() && work();
    if (worked || inputs.isBehind()) {
      return Outcome.BUSY;
    }
    announceOutput();
    if (!read) {
      return Outcome.IDLE;
    }
    if (inputs.bytesRead() == 0) {
      // Only a watermark came, so there is no flow of records to wait for.
      return Outcome.BUSY;
    }
    return inputRate.isHeavy() ? Outcome.KEPT_UP : Outcome.CAUGHT_UP;
  }

  /** When an idle task needs its next step even without a signal, in {@link Clock#ticks()}. */
  public long wakeUpAt() {
    boolean mayWork =
        isRunning()
            && !halted
            && !awaitsBarrier()
            && inputs.hasRestoredBroadcasts()
            && (spec.time().followsWallClock() || inputs.alignedBarrier() != null);
    return mayWork ? operators.wakeUpAt() : NEVER;
  }

  /** Reports what {@link #step} threw. The task is then only good for closing. */
  public void fail(Throwable cause) {
    environment.coordinator().accept(new TaskEvent.Failed(cause));
  }

  public void close() {
    operators.close();
  }

  Map<String, StepProgress> progress() {
    return operators.progress();
  }

  List<CommitCallback> takeCallbacks() {
    return epochs.takeCallbacks();
  }

  /** A source stops once it has read enough for one commit. Other tasks read up to the barrier. */
  private boolean awaitsBarrier() {
    return epochs.demandsCommit() && spec.stage().isSource() && inputs.alignedBarrier() == null;
  }

  private boolean isRunning() {
    return !paused && epochs.current() <= runThroughEpoch;
  }

  /** Returns false once the job is complete. */
  private boolean handleCommands() throws Exception {
    for (TaskCommand command = mailbox.poll(); command != null; command = mailbox.poll()) {
      if (command instanceof TaskCommand.Run run) {
        runThroughEpoch = run.throughEpoch();
      } else if (command instanceof TaskCommand.EndEpoch end) {
        inputs.arrived(end.barrier());
      } else if (command instanceof TaskCommand.Committed committed) {
        inspector().activity().set(Activity.COMMIT);
        callbacks.run(committed.notice());
        inspector().activity().set(Activity.ENGINE);
      } else if (command instanceof TaskCommand.FeedBack letters) {
        epochs.letters.expect(letters);
      } else if (command instanceof TaskCommand.Pause pause) {
        paused = pause.paused();
      } else if (command instanceof TaskCommand.Drain) {
        epochs.startDraining();
      } else if (command instanceof TaskCommand.Finish) {
        return false;
      }
    }
    return true;
  }

  private boolean work() {
    boolean worked = (!halted || owesTurn) && operators.work();
    owesTurn = false;
    if (!finished && operators.isFinished()) {
      finished = true;
      environment.coordinator().accept(new TaskEvent.Finished(spec.id()));
    }
    return worked;
  }

  /** Works off what is due before the barrier, then ends the epoch. */
  private Outcome advanceToBarrier(Barrier barrier) {
    epochs.reached(barrier);
    long now = environment.clock().ticks();
    alignedAt = Math.min(alignedAt, now);
    boolean worked = work();
    boolean waitsForBacklog = barrier.exhaustive() || now - alignedAt < BACKLOG_TIMEOUT_MILLIS;
    if (waitsForBacklog && !halted && operators.hasBacklog()) {
      return worked ? Outcome.BUSY : Outcome.CAUGHT_UP;
    }
    if (!operators.prepareToEnd(barrier)) {
      announceOutput();
      return worked ? Outcome.BUSY : Outcome.IDLE;
    }
    endEpoch(barrier);
    return Outcome.BUSY;
  }

  private void endEpoch(Barrier barrier) {
    long began = environment.clock().nanos();
    List<StepReport> steps = operators.endEpoch(barrier);
    long endingNanos = environment.clock().nanos() - began;
    if (barrier.commits()) {
      epochs.demandsMet();
    } else if (replaceable) {
      operators.saveWithoutCommit();
    }
    for (TaskChannels.Outgoing out : taskChannels.outgoing()) {
      out.sender().sendBarrier(barrier);
    }
    inputs.openNextEpoch();
    alignedAt = NEVER;
    halted |= barrier.stops();
    epochs.rearmAnnouncements();
    epochs.end(
        spec.id(),
        steps,
        operators.isFinished(),
        operators.isCaughtUp(),
        operators.elementCount(),
        endingNanos,
        halted ? NEVER : millisUntilWork());
  }

  private long millisUntilWork() {
    if (operators.hasBacklog()) {
      return 0;
    }
    long wakeUpAt = spec.policy().runsBeforeBarrier(spec.stage()) ? NEVER : operators.wakeUpAt();
    return wakeUpAt == NEVER ? NEVER : Math.max(0, wakeUpAt - environment.clock().ticks());
  }

  private void announceOutput() {
    for (int i = 0; i < taskChannels.outgoing().size(); i++) {
      taskChannels.outgoing().get(i).sender().announce();
    }
  }
}
