package dev.strobe.operators.sink;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.connector.sink.Sink;
import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.shared.UserCodeOperator;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.util.SerializableUtils;

/** Keeps a sink's output until it is committed, and decides when it is delivered. */
public final class SinkOperator<T> extends UserCodeOperator implements Receiver<Element<T>> {

  public record Factory<T>(Sink<T> sink, Coder<T> coder) implements OperatorFactory {
    @Override
    public String describe() {
      return "delivers output once it is committed";
    }

    @Override
    public void warmUp(int parallelism) throws Exception {
      SerializableUtils.clone(sink).warmUp();
    }

    @Override
    public Operator create(OperatorContext context) {
      return new SinkOperator<>(SerializableUtils.clone(sink), coder, context);
    }

    @Override
    public void prepare() throws Exception {
      sink.initialize();
    }

    @Override
    public boolean check() throws Exception {
      return sink.check();
    }

    @Override
    public boolean actsOnRestoredState() {
      return sink.isParallel();
    }
  }

  // Past these limits, a commit waits for the sink, which holds the job's input back.
  private static final long MAX_BYTES = 32 << 20;
  private static final long MAX_BYTES_WITH_INTERVAL = 256 << 20;
  private static final int MAX_UNMERGED_COMMITTABLES = 16;

  /** The regular time between commits. */
  private static final long COMMITTABLE_MILLIS = 1000;

  /** How long before the end of a sink's interval the commit for its next delivery is requested. */
  private static final long LEAD_MILLIS = 50;

  private final boolean parallel;
  private final boolean mergesEpochs;
  private final long intervalMillis;
  private final Outbox<T> outbox;
  private final SinkCommitter<T> committer;
  private final long maxBytes;

  private int commitsBegun;
  private int commitsDurable;

  /** The first commit that began with the interval nearly over, or 0. The delivery waits for it. */
  private int commitForDelivery;

  private long nextDeliveryAt = Long.MIN_VALUE;
  private long newestIsOpenUntil = Long.MIN_VALUE;
  private boolean stopping;

  private SinkOperator(Sink<T> sink, Coder<T> coder, OperatorContext context) {
    super(context, context.name());
    this.parallel = sink.isParallel();
    this.mergesEpochs = sink.mergesEpochs();
    this.intervalMillis = sink.interval().toMillis();
    this.outbox = new Outbox<>(context, coder);
    this.committer = new SinkCommitter<>(sink, outbox, context, metrics);
    this.maxBytes = intervalMillis > 0 ? MAX_BYTES_WITH_INTERVAL : MAX_BYTES;
  }

  /**
   * Restored output is safe to deliver once this process has committed it. After a rescale, a key's
   * new output may be in another task than its old, and no commit may hold both, or a restart could
   * not order them. So parallel tasks deliver old output before their first commit.
   */
  @Override
  public void open() {
    outbox.restore();
    outbox.sealed().forEach(committable -> committable.commitsNeeded = parallel ? 0 : 1);
    if (!outbox.isEmpty()) {
      context.epochs().requestCommit();
    } else if (context.epochs().isDurable() && context.epochs().current() > 1) {
      committer.openEarly();
    }
  }

  @Override
  public void accept(Element<T> element) {
    try {
      countElements(1);
      if (!outbox.isFilling()) {
        chooseCommittable();
      }
      outbox.add(element.getValue());
    } catch (Throwable t) {
      throw context.fail(t);
    }
  }

  /**
   * Reopens the newest committable if commits come faster than the sink takes them one by one. The
   * sink then gets one committable a second, and does not hold the job back.
   */
  private void chooseCommittable() {
    if (!mergesEpochs
        && context.time().followsWallClock()
        && outbox.sealed().size() >= MAX_UNMERGED_COMMITTABLES / 2
        && outbox.bytes() < MAX_BYTES
        && now() < newestIsOpenUntil) {
      outbox.reopenNewest();
    } else {
      newestIsOpenUntil = now() + COMMITTABLE_MILLIS;
    }
  }

  @Override
  public boolean work() {
    hurryCommit();
    return moveDeliveries();
  }

  private boolean moveDeliveries() {
    boolean moved = committer.poll();
    if (!committer.isBusy() && isDue(commitsDurable)) {
      nextDeliveryAt = now() + intervalMillis;
      commitForDelivery = 0;
      committer.send(nextCommittables());
    }
    return moved;
  }

  private boolean isDue(int commits) {
    Committable oldest = outbox.sealed().peek();
    return oldest != null
        && oldest.commitsNeeded <= commits
        && commitForDelivery <= commits
        && (isEnding() || now() >= nextDeliveryAt);
  }

  private List<Committable> nextCommittables() {
    String writer = outbox.sealed().element().writer;
    return outbox.sealed().stream()
        .takeWhile(
            committable ->
                committable.writer.equals(writer) && committable.commitsNeeded <= commitsDurable)
        .limit(mergesEpochs ? Integer.MAX_VALUE : 1)
        .toList();
  }

  /**
   * Every commit that has begun is durable by the next one's barrier, though its notice may lag.
   */
  @Override
  public boolean prepareToEnd(Barrier barrier) {
    boolean unused = moveDeliveries();
    boolean hasDeliveries = committer.isBusy() || isDue(commitsBegun);
    boolean waits = barrier.exhaustive() || stopping || commitsBegun == 0 || isBehind();
    // After the barrier the task may idle for an epoch, and the sink's transaction would time out.
    return !(barrier.commits() && hasDeliveries && waits) && !committer.needsTheStore();
  }

  /** One delivery may be under way, so that the sink has work while the next is being committed. */
  private boolean isBehind() {
    int waiting = outbox.sealed().size() - committer.committablesInFlight();
    return (waiting > 0 && outbox.bytes() >= maxBytes)
        || (!mergesEpochs && waiting >= MAX_UNMERGED_COMMITTABLES);
  }

  @Override
  public void endEpoch(Barrier barrier) {
    stopping |= barrier.stops();
    hurryCommit();
  }

  private void hurryCommit() {
    if (outbox.fillingBytes() >= MAX_BYTES) {
      context.epochs().demandCommit();
    } else if (outbox.isFilling() && (isEnding() || !context.time().followsWallClock())) {
      context.epochs().requestCommit();
    } else if (outbox.isFilling() && gainsByEarlyCommit()) {
      context.epochs().expectCommit();
    }
  }

  /** Without a commit just before each delivery, the pace of commits would add to the interval. */
  private boolean gainsByEarlyCommit() {
    if (intervalMillis == 0) {
      return mergesEpochs || outbox.sealed().isEmpty();
    }
    return isIntervalNearlyOver() && (commitForDelivery == 0 || outbox.sealed().isEmpty());
  }

  private boolean isIntervalNearlyOver() {
    return intervalMillis > 0 && now() + LEAD_MILLIS >= nextDeliveryAt;
  }

  @Override
  protected List<byte[]> saveState() {
    outbox.seal(++commitsBegun);
    if (commitForDelivery == 0 && isIntervalNearlyOver()) {
      commitForDelivery = commitsBegun;
    }
    context
        .epochs()
        .afterCommit(
            notice -> {
              commitsDurable++;
              // In micro-batch mode the task's next turn may be an epoch away.
              boolean unused = moveDeliveries();
              if (!outbox.isEmpty()) {
                context.epochs().announceWork();
              }
            });
    if (!outbox.isEmpty() && stopping) {
      context.epochs().requestCommit();
    }
    return List.of();
  }

  @Override
  public long wakeUpAt() {
    if (outbox.isFilling() && intervalMillis > 0 && !isIntervalNearlyOver()) {
      return nextDeliveryAt - LEAD_MILLIS;
    }
    Committable oldest = outbox.sealed().peek();
    boolean awaitsOnlyTime =
        oldest != null
            && Math.max(oldest.commitsNeeded, commitForDelivery) <= commitsDurable
            && !committer.isBusy();
    return awaitsOnlyTime ? Math.max(nextDeliveryAt, now()) : NEVER;
  }

  /** A sink emits nothing, so its hold only has to keep the job from ending. */
  @Override
  public long eventTimeHold() {
    return outbox.isEmpty() ? NEVER : END_OF_TIME - 1;
  }

  @Override
  public Gauges gauges() {
    return super.gauges().withDeliveryMillis(committer.deliveryMillis());
  }

  @Override
  public String describeHold() {
    return "output that is not yet delivered";
  }

  @Override
  public void close() throws InterruptedException {
    committer.close();
  }

  private boolean isEnding() {
    return stopping || context.time().inputWatermark() >= END_OF_TIME;
  }

  private long now() {
    return context.time().clock().ticks();
  }
}
