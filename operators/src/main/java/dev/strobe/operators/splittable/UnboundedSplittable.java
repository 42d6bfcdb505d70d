package dev.strobe.operators.splittable;

import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.connector.BlockingCall;
import dev.strobe.connector.source.Rejection;
import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.SetupException;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.pardo.DoFnInstance;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.metrics.MetricsContainer;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs restrictions that may never end. Such a DoFn blocks while it waits for data, so each run
 * gets a thread and a DoFn of its own, and none stalls another. Runs touch no state: what they emit
 * reaches the task's thread through a queue.
 */
final class UnboundedSplittable<InputT, OutputT> extends JavaSplittable<InputT, OutputT> {
  private static final Logger LOG = LoggerFactory.getLogger(UnboundedSplittable.class);
  private static final int MAX_RUNS = 64;
  private static final int QUEUE_CAPACITY = 4096;
  private static final long WATERMARK_MILLIS = 10;
  private static final long QUIET_MILLIS = 20;
  private static final long LONGEST_TURN_MILLIS = 1000;
  private static final long CLOSE_TIMEOUT_MILLIS = 2000;

  /** Work that a run sends to the task's thread. */
  private interface Message {
    void run() throws Exception;
  }

  private final BlockingQueue<Message> messages = new ArrayBlockingQueue<>(QUEUE_CAPACITY);
  private final List<Message> arrived = new ArrayList<>();
  private final ConcurrentRuns<InputT, AsyncRun> runs =
      new ConcurrentRuns<>(this, MAX_RUNS, AsyncRun::new);
  private final Deque<DoFnInstance<InputT, OutputT>> idle = new ArrayDeque<>();
  private final RestrictionFinder<InputT> finder;
  private final boolean runsOnce;
  private volatile boolean closed;
  private boolean justResumed;
  private long lastWorkAt = clock.ticks();
  private long turnEndsAt = Long.MIN_VALUE;
  private long quietAt = Long.MIN_VALUE;

  UnboundedSplittable(SplittableSpec<InputT> spec, OperatorContext context) {
    super(spec, context);
    this.runsOnce = spec.runs() == SplittableSpec.Runs.ONCE;
    this.finder = supervisor.newFinder(instance.doFn(), context);
  }

  @Override
  public void open() {
    residuals.restore(/* dueAtOnce= */ runsOnce);
    residuals.forEachQueued(finder::track);
  }

  @Override
  public void accept(Element<KV<InputT, KV<Object, Object>>> work) {
    int caller = enter();
    try {
      Residual<InputT> admitted = finder.admit(Residual.of(work));
      if (admitted != null) {
        begin(admitted);
      }
    } catch (Throwable t) {
      throw context.fail(t);
    }
    leave(caller);
  }

  private void begin(Residual<InputT> residual) throws Exception {
    if (supervisor.awaitsFirstCommit()) {
      requeueAfterCommit(residuals.addTaken(residual));
    } else {
      add(residual);
    }
  }

  @Override
  public boolean work() throws Exception {
    long paused = clock.ticks() - lastWorkAt;
    int received = messages.drainTo(arrived);
    boolean moved = received > 0;
    boolean heldUp = received == QUEUE_CAPACITY;
    for (Message message : arrived) {
      message.run();
    }
    arrived.clear();
    for (Residual<InputT> found : finder.find(residuals.hold())) {
      begin(found);
    }
    if (context.epochs().isDraining()) {
      runs.drain();
    }
    if (runs.startDue()) {
      moved = true;
      heldUp = true;
    }
    lastWorkAt = clock.ticks();
    if (heldUp && paused > QUIET_MILLIS && justResumed) {
      turnEndsAt = lastWorkAt + Math.min(paused, LONGEST_TURN_MILLIS);
    }
    justResumed = false;
    if (moved) {
      quietAt = lastWorkAt + QUIET_MILLIS;
    }
    return moved;
  }

  /**
   * In micro-batch mode, runs are blocked while other stages have their turn. This stage's next
   * turn then lasts as long as that pause did, or until the runs fall quiet.
   */
  private long catchingUpUntil() {
    return runs.active().isEmpty() ? Long.MIN_VALUE : Math.min(turnEndsAt, quietAt);
  }

  @Override
  public boolean prepareToEnd(Barrier barrier) {
    return clock.ticks() >= catchingUpUntil() && runs.prepareToEnd(barrier);
  }

  @Override
  public void endEpoch(Barrier barrier) throws Exception {
    runs.endEpoch();
    justResumed = true;
    turnEndsAt = Long.MIN_VALUE;
    // Start now, not in the next turn: between runs, a DoFn may hold its clients only weakly.
    if (!barrier.stops()) {
      runs.startDue();
    }
  }

  @Override
  public boolean isCaughtUp() {
    return runs.active().isEmpty() && residuals.nextDueAt() == NEVER;
  }

  @Override
  public long eventTimeHold() {
    return Math.min(super.eventTimeHold(), finder.hold());
  }

  @Override
  public String describeHold() {
    return finder.hold() < residuals.hold() ? "the search for new input" : super.describeHold();
  }

  @Override
  public long wakeUpAt() {
    return Math.min(nextWorkAt(), finder.wakeUpAt());
  }

  private long nextWorkAt() {
    if (!messages.isEmpty()) {
      return clock.ticks();
    }
    long nextRunAt = runs.nextStartAt();
    return lastWorkAt < catchingUpUntil() ? Math.min(nextRunAt, catchingUpUntil()) : nextRunAt;
  }

  @Override
  public void close() throws Exception {
    closed = true;
    runs.active().forEach(run -> run.call.cancel(run::release));
    long deadline = clock.ticks() + CLOSE_TIMEOUT_MILLIS;
    for (AsyncRun run : runs.active()) {
      boolean unused = run.call.await(deadline - clock.ticks());
    }
    try (finder) {
      runs.active().forEach(AsyncRun::release);
      idle.forEach(fn -> tearDown(fn::tearDown));
    } finally {
      super.close();
    }
  }

  /** Logs a failure, so that the other copies of the DoFn are still torn down. */
  private void tearDown(Runnable teardown) {
    try {
      teardown.run();
    } catch (Throwable t) {
      LOG.warn("Transform \"{}\" failed to close", context.name(), t);
    }
  }

  private final class AsyncRun
      implements ConcurrentRuns.Run<InputT>, CarefulRun.Host<InputT, OutputT> {
    private final Residuals.Entry<InputT> entry;
    private final Residual<InputT> residual;
    private final BlockingCall call;

    private final AtomicBoolean releasedOnce = new AtomicBoolean();
    private volatile @Nullable DoFnInstance<InputT, OutputT> own;
    private volatile boolean cutWanted;

    /** Only the task's thread uses this. */
    private boolean hasEmitted;

    // Only the run's thread uses these.
    private final List<DoFn.BundleFinalizer.Callback> callbacks = new ArrayList<>();
    private long nextWatermarkAt = Long.MIN_VALUE;

    /** Starts the run. */
    AsyncRun(Residuals.Entry<InputT> entry) {
      this.entry = entry;
      this.residual = entry.residual();
      this.own = idle.poll();
      // The run's last message wakes the task.
      this.call = context.blockingExecutor(() -> {}).start(this::run);
    }

    @Override
    public Residuals.Entry<InputT> entry() {
      return entry;
    }

    @Override
    public boolean hasEmitted() {
      return hasEmitted;
    }

    @Override
    public void cut() {
      cutWanted = true;
    }

    /**
     * On closing, both the task and the ended run call this, and the later call tears the DoFn
     * down. That is the task's call, unless the run has ignored its interrupt for too long.
     */
    void release() {
      boolean isLater = releasedOnce.getAndSet(true);
      DoFnInstance<InputT, OutputT> fn = own;
      if (isLater && fn != null) {
        tearDown(fn::tearDown);
      }
    }

    private void run() {
      MetricsContainer previous = MetricsEnvironment.setCurrentContainer(metrics.attempted());
      try {
        Residual<InputT> rest = runOnce(residual, this);
        send(() -> finish(rest));
      } catch (SetupException e) {
        sendFailure(e.reason());
        tearDown(e::tearDown);
      } catch (Throwable t) {
        sendFailure(t);
      } finally {
        MetricsEnvironment.setCurrentContainer(previous);
      }
    }

    @Override
    public DoFnInstance<InputT, OutputT> fn() {
      DoFnInstance<InputT, OutputT> fn = own;
      if (fn == null) {
        fn = newInstance();
        own = fn;
      }
      return fn;
    }

    @Override
    public void renewFn() {
      DoFnInstance<InputT, OutputT> broken = fn();
      own = null;
      discard(broken);
    }

    /** Only the task's thread may look at the queue. */
    @Override
    public List<Residual<InputT>> queued() {
      return List.of();
    }

    @Override
    public void setAside(Residual<InputT> poison, Throwable cause) {
      sendLetter(() -> UnboundedSplittable.this.setAside(poison, cause));
    }

    @Override
    public void reject(Rejection rejection) {
      sendLetter(() -> rejections.reject(rejection));
    }

    /** A letter counts as output, so that no commit has it without the restriction that follows. */
    private void sendLetter(Message letter) {
      send(
          () -> {
            hasEmitted = true;
            letter.run();
          });
    }

    private void finish(@Nullable Residual<InputT> rest) throws Exception {
      if (rest == null) {
        finder.forget(residual);
      } else {
        finder.track(rest);
      }
      runs.active().remove(this);
      Stream.ofNullable(own).forEach(idle::push);
      callbacks.forEach(UnboundedSplittable.this::finalizeAfterCommit);
      requeue(entry, listOf(runsOnce && rest != null ? rest.resumingAt(NEVER) : rest));
    }

    @Override
    public void output(int port, Element<?> element) {
      send(
          () -> {
            hasEmitted = true;
            emit(port, element);
          });
    }

    @Override
    public void finalizeAfterCommit(DoFn.BundleFinalizer.Callback callback) {
      callbacks.add(callback);
    }

    @Override
    public boolean wantsCut(LongSupplier watermark) {
      long now = clock.ticks();
      if (now >= nextWatermarkAt) {
        nextWatermarkAt = now + WATERMARK_MILLIS;
        long reached = watermark.getAsLong();
        send(
            () -> {
              hasEmitted = true;
              residuals.advanceHold(entry, reached);
            });
      }
      return cutWanted;
    }

    private void sendFailure(Throwable cause) {
      try {
        send(
            () -> {
              throw fail(residual, cause);
            });
      } catch (CancellationException stopping) {
        // The job is ending for another reason, which has caused this failure.
      }
    }

    private void send(Message message) {
      boolean sent = false;
      while (!sent) {
        if (closed) {
          throw new CancellationException("The job is stopping");
        }
        try {
          sent = messages.offer(message, 100, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
          // If close() interrupted the thread, the next iteration throws.
        }
      }
      context.epochs().announceWork();
    }
  }
}
