package dev.strobe.execution.epoch;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.inspect.Inspection;
import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.CommitNotice;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.ExecutionPolicy;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.task.StepReport;
import dev.strobe.execution.task.TaskCommand;
import dev.strobe.execution.task.TaskEvent;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskStatus;
import dev.strobe.state.StoreChanges;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a job into epochs and commits them.
 *
 * <p>Like a task, it is owned by one thread, advances by {@link #step} and takes messages from any
 * thread. At most one barrier and one commit are under way at a time. The next epoch does not wait
 * for the commit; only callbacks do.
 */
public final class Coordinator {
  /**
   * What the coordinator needs from its process.
   *
   * @param committer runs commits, one at a time
   * @param wakeUp asks for a call to {@link #step}
   */
  public record Environment(Clock clock, Executor committer, Runnable wakeUp, JobStats jobStats) {}

  /** The least time between two offers of dead letters that wait for a side input. */
  private static final long OFFER_PAUSE_MILLIS = 1000;

  private final Plan plan;
  private final JobRecord.@Nullable Origin origin;
  private final ExecutionPolicy policy;
  private final TaskGateway tasks;
  private final Scheduler scheduler;
  private final CommitLog log;
  private final JobLetters letters;
  private final LetterEdits letterEdits = new LetterEdits();
  private final Environment environment;
  private final EpochTimer timer;
  private final StallReporter stalls;
  private final @Nullable AvailableInputTracker availableInput;
  private final CommitBackpressure backpressure = new CommitBackpressure(this::sendToAll);
  private final Set<TaskId> unfinishedTasks = new HashSet<>();
  private final Queue<Runnable> mailbox = new ConcurrentLinkedQueue<>();

  private long epoch;
  private long lastCommittingEpoch;
  private long virtualTime;
  private boolean settled = true;
  private long firstCommitAt = NEVER;
  private long committingMillis;
  private long commits;
  private boolean hasEndedAnEpoch;
  private long nextOfferAt = Long.MIN_VALUE;
  private boolean madeLastOffer;

  /** Whether nothing outside the stores has changed since the last commit. */
  private boolean idle;

  private boolean tookElements;
  private boolean draining;
  private boolean stopping;

  private boolean reachedTheEnd;
  private @Nullable EpochReports ending;
  private boolean lastCommitStarted;
  private boolean done;
  private @Nullable Throwable failure;

  public Coordinator(
      Plan plan,
      InitialState start,
      TaskGateway tasks,
      Scheduler scheduler,
      EpochIntervals intervals,
      CommitLog log,
      JobLetters letters,
      Environment environment) {
    this.plan = plan;
    this.origin = start.origin();
    this.policy = start.policy();
    this.tasks = tasks;
    this.scheduler = scheduler;
    this.log = log;
    this.letters = letters;
    this.environment = environment;
    this.timer = new EpochTimer(intervals, environment.clock().ticks());
    this.stalls = new StallReporter(plan, policy, tasks);
    this.availableInput = intervals.endsWhenCaughtUp() ? new AvailableInputTracker() : null;
    this.epoch = start.epoch();
    this.virtualTime = start.virtualTime();
    start.tasks().forEach(task -> unfinishedTasks.add(task.id()));
    if (!policy.endsEpochsByClock() || unfinishedTasks.isEmpty()) {
      timer.wantCommit();
    }
    if (start.draining()) {
      mailbox.add(this::startDraining);
    }
    mailbox.add(this::openEpoch);
    environment.jobStats().holds(letters.counts());
    environment.jobStats().started(epoch);
  }

  /** Any thread may call this. */
  public void post(TaskEvent event) {
    enqueue(() -> handle(event));
  }

  /** Any thread may call this. */
  public List<TaskStatus> readTasks() {
    return tasks.read();
  }

  /** Returns what the tasks have found since the last such call. Any thread may call this. */
  public List<Inspection.Findings> inspect(Inspection request) {
    return tasks.inspect(request);
  }

  /** Returns a line for each task that is in user code. Any thread may call this. */
  public String codeLocation() {
    return tasks.describeCodeLocation();
  }

  /** Makes the job stop reading and finish its pending work. Any thread may call this. */
  public void drain() {
    enqueue(this::startDraining);
  }

  private void startDraining() {
    draining = true;
    // Downstream first, so that a task knows why the watermark jumps.
    for (int stage = plan.stages().size() - 1; stage >= 0; stage--) {
      tasks.send(stage, new TaskCommand.Drain());
    }
    timer.wantCommit();
  }

  /** Makes the job commit what it has read and end, ready to resume. Any thread may call this. */
  public void stop() {
    enqueue(this::startStopping);
  }

  /** Has the open epoch committed as soon as no commit is under way. Any thread may call this. */
  public void commitSoon() {
    enqueue(timer::wantCommit);
  }

  private void startStopping() {
    stopping = true;
    timer.wantCommit();
  }

  /**
   * Marks dead letters to be fed back, or discards them. Any thread may call this.
   *
   * @return how many of them exist, once the change is committed
   */
  public CompletableFuture<Integer> editLetters(Set<DeadLetter.Id> ids, boolean feedBack) {
    CompletableFuture<Integer> done = letterEdits.add(ids, feedBack);
    commitSoon();
    return done;
  }

  /** Fails the requests that no commit has answered. Call it once the attempt is over. */
  public void close() {
    letterEdits.close();
  }

  /** Handles pending messages, and returns when to call it again if no other message comes. */
  public long step() {
    for (Runnable message = mailbox.poll(); message != null; message = mailbox.poll()) {
      message.run();
    }
    if (done || failure != null || lastCommitStarted) {
      return NEVER;
    }
    long now = now();
    if (ending == null && timer.cutAt(now) <= now) {
      cut(now);
    }
    EpochReports awaited = ending;
    return Math.min(
        backpressure.check(now),
        awaited == null ? timer.cutAt(now) : stalls.checkEpoch(awaited, now));
  }

  /** Whether {@link #step} has something to handle. */
  public boolean hasMessages() {
    return !mailbox.isEmpty();
  }

  /** Whether the last commit is durable and every task has been told to finish. */
  public boolean isDone() {
    return done;
  }

  /** Whether the job ended because its input ran out, and not because it was stopped. */
  public boolean hasUsedUpItsInput() {
    return reachedTheEnd || (availableInput != null && availableInput.isComplete());
  }

  /** The time from this attempt's first commit to its latest. */
  public long committingMillis() {
    return committingMillis;
  }

  /** How many commits this attempt has finished, with those that had nothing to write. */
  public long commits() {
    return commits;
  }

  /** Whether a barrier has passed all of this attempt's tasks. */
  public boolean hasEndedAnEpoch() {
    return hasEndedAnEpoch;
  }

  public boolean isDraining() {
    return draining;
  }

  /** The first failure of a task or a commit. */
  public @Nullable Throwable failure() {
    return failure;
  }

  private void handle(TaskEvent event) {
    if (event instanceof TaskEvent.EpochEnded report) {
      collect(report);
    } else if (event instanceof TaskEvent.WorkReady) {
      timer.workReadyAt(now());
    } else if (event instanceof TaskEvent.OutputWaits waits
        && waits.epoch() > lastCommittingEpoch) {
      timer.outputWaits();
    } else if (event instanceof TaskEvent.CommitWanted) {
      timer.wantCommit();
    } else if (event instanceof TaskEvent.Overloaded overloaded) {
      backpressure.overloaded(overloaded.epoch());
      timer.wantCommit();
    } else if (event instanceof TaskEvent.Finished finished
        && unfinishedTasks.remove(finished.task())
        && unfinishedTasks.isEmpty()) {
      timer.wantCommit();
    } else if (event instanceof TaskEvent.Failed failed && failure == null) {
      failure = failed.cause();
    }
  }

  private void cut(long now) {
    boolean exhaustive = !policy.endsEpochsByClock();
    boolean committing = timer.cut(now);
    if (committing) {
      lastCommittingEpoch = epoch;
    }
    Barrier barrier =
        new Barrier(epoch, committing, stopping && committing, exhaustive, settled, virtualTime);
    EpochReports reports = new EpochReports(barrier, plan, tasks);
    ending = reports;
    stalls.epochCut(now);
    environment.jobStats().cut();
    scheduler.cut(barrier);
    endIfComplete(reports);
  }

  private void collect(TaskEvent.EpochEnded report) {
    EpochReports reports = requireNonNull(ending, "A task ended an epoch that was not cut");
    if (report.wakeUpInMillis() != NEVER) {
      timer.workReadyAt(now() + report.wakeUpInMillis());
    }
    if (reports.add(report)) {
      scheduler.stageEnded(report.task().stage());
    }
    endIfComplete(reports);
  }

  private void endIfComplete(EpochReports reports) {
    if (reports.isComplete()) {
      ended(reports);
    } else {
      environment.jobStats().awaits(reports.firstAwaitedStage());
    }
  }

  private void openEpoch() {
    if (!stopping) {
      offerLetters();
    }
    scheduler.open(epoch);
  }

  /** Postponed letters go with the epochs that come anyway, and ask for no commit. */
  private void offerLetters() {
    if (letters.areBeingFedBack()) {
      timer.wantCommit();
    } else if (now() < nextOfferAt || !letters.resumePostponed()) {
      return;
    }
    letters.feedBack(epoch, tasks);
    nextOfferAt = now() + OFFER_PAUSE_MILLIS;
  }

  /** The input may have completed a side input, so postponed letters get one more offer first. */
  private void stopIfCaughtUp(AvailableInputTracker input) {
    if (!input.isComplete()) {
      return;
    }
    if (!madeLastOffer && letters.resumePostponed()) {
      madeLastOffer = true;
      input.reset();
    } else {
      startStopping();
    }
  }

  private void ended(EpochReports reports) {
    try {
      letters.apply(reports.all());
    } catch (StepException full) {
      failure = requireNonNullElse(failure, full);
      return;
    }
    ending = null;
    hasEndedAnEpoch = true;
    environment.jobStats().ended(epoch);
    virtualTime += reports.timeAdvanceMillis();
    settled = !reports.isUnsettled();
    tookElements |= reports.tookElements();
    idle &= !reports.tookElements() && !reports.awaitsCommit();
    if (reports.barrier().commits()) {
      commit(reports);
    } else if (reports.allFinished()) {
      timer.wantCommit();
    }
    if (availableInput != null && !draining && !stopping && !letters.areBeingFedBack()) {
      availableInput.epochEnded(reports, now());
      stopIfCaughtUp(availableInput);
    }
    if (!lastCommitStarted) {
      timer.opened(now());
      epoch++;
      openEpoch();
    }
  }

  private void commit(EpochReports reports) {
    reachedTheEnd = reports.allFinished();
    lastCommitStarted = reachedTheEnd || (reports.barrier().stops() && !reports.awaitsCommit());
    timer.commitCost(reports.endingNanos());
    backpressure.commitStarted(epoch, now());
    environment.jobStats().commitStarted();
    List<StepReport> steps = reports.steps();
    stalls.checkWatermarks(steps, now());
    CommitNotice notice = new CommitNotice(epoch, leastWatermarks(steps));
    JobRecord record = JobRecord.of(plan, virtualTime, draining, origin, steps);
    List<Runnable> answers = letterEdits.applyTo(letters);
    CommitLog.Activity activity = takeActivity(!answers.isEmpty());
    Map<String, Integer> letterCounts = letters.counts();
    List<StoreChanges> changes =
        Stream.concat(
                steps.stream().map(StepReport::changes).filter(Objects::nonNull),
                letters.seal(epoch).stream())
            .toList();
    environment
        .committer()
        .execute(
            () -> {
              try {
                boolean written = log.commit(notice.epoch(), changes, record.encode(), activity);
                environment.jobStats().holds(letterCounts);
                answers.forEach(Runnable::run);
                enqueue(() -> committed(notice, written));
              } catch (Throwable t) {
                post(new TaskEvent.Failed(t));
              }
            });
  }

  /** Says what has happened since the last commit, and starts to count for the next. */
  private CommitLog.Activity takeActivity(boolean editedLetters) {
    boolean worked =
        tookElements || editedLetters || reachedTheEnd || draining || !policy.endsEpochsByClock();
    boolean mayBeSkipped = idle && !stopping;
    tookElements = false;
    idle = policy.endsEpochsByClock();
    if (worked) {
      return CommitLog.Activity.WORKED;
    }
    return mayBeSkipped ? CommitLog.Activity.IDLE : CommitLog.Activity.QUIET;
  }

  private void committed(CommitNotice notice, boolean written) {
    commits++;
    firstCommitAt = Math.min(firstCommitAt, now());
    committingMillis = now() - firstCommitAt;
    timer.commitFinished();
    backpressure.commitFinished();
    environment.jobStats().commitFinished();
    if (written) {
      environment.jobStats().committed(notice.epoch());
    }
    sendToAll(new TaskCommand.Committed(notice));
    if (lastCommitStarted) {
      sendToAll(new TaskCommand.Finish());
      done = true;
    }
  }

  private static Map<String, Long> leastWatermarks(List<StepReport> steps) {
    Map<String, Long> least = new HashMap<>();
    steps.forEach(step -> least.merge(step.name(), step.progress().outputWatermark(), Math::min));
    return least;
  }

  private void sendToAll(TaskCommand command) {
    for (int stage = 0; stage < plan.stages().size(); stage++) {
      tasks.send(stage, command);
    }
  }

  private void enqueue(Runnable message) {
    mailbox.add(message);
    environment.wakeUp().run();
  }

  private long now() {
    return environment.clock().ticks();
  }
}
