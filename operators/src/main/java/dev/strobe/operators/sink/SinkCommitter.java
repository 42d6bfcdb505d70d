package dev.strobe.operators.sink;

import dev.strobe.connector.BlockingCall;
import dev.strobe.connector.sink.Sink;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.RecurringException;
import dev.strobe.operators.metrics.StepMetrics;
import java.util.List;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers committed output to a sink. It makes one delivery at a time, on another thread, so that
 * a slow sink stalls no task.
 */
final class SinkCommitter<T> {
  private static final Logger LOG = LoggerFactory.getLogger(SinkCommitter.class);
  private static final long CLOSE_TIMEOUT_MILLIS = 2000;

  private record InFlight(
      List<Committable> committables, CommittableReader<?> reader, BlockingCall call) {}

  private final Sink<T> sink;
  private final Outbox<T> outbox;
  private final OperatorContext context;
  private final StepMetrics metrics;
  private final Registration<T> registration;
  private @Nullable InFlight inFlight;
  private @Nullable EarlySession<T> early;
  private boolean hasDelivered;
  private long sentAt;

  // The running delivery owns these fields. Between deliveries, the task does.
  private Sink.@Nullable Session<T> session;
  private String sessionWriter = "";
  private long lastEpoch;

  SinkCommitter(Sink<T> sink, Outbox<T> outbox, OperatorContext context, StepMetrics metrics) {
    this.sink = sink;
    this.outbox = outbox;
    this.context = context;
    this.metrics = metrics;
    this.registration = new Registration<>(sink, outbox, context);
    outbox.beforeEachCommittable(this::beforeCommittable);
  }

  /** Begins to open the session for new output, if the sink allows it. The outbox must be empty. */
  void openEarly() {
    if (sink.opensEarly()) {
      early = new EarlySession<>(sink, outbox.writer(), context);
    }
  }

  private void beforeCommittable(T first) {
    registration.renewIfDue(first);
    if (early != null) {
      session = early.take();
      sessionWriter = outbox.writer();
      early = null;
    }
  }

  boolean isBusy() {
    return inFlight != null;
  }

  /** Whether the delivery may need the task to read chunks from the store. */
  boolean needsTheStore() {
    return inFlight != null
        && Committable.chunksOf(inFlight.committables()).anyMatch(chunk -> chunk.cached == null);
  }

  /** How long the present delivery has taken, or 0 if there is none. */
  long deliveryMillis() {
    return inFlight == null || inFlight.call().isDone()
        ? 0
        : context.time().clock().ticks() - sentAt;
  }

  int committablesInFlight() {
    return inFlight == null ? 0 : inFlight.committables().size();
  }

  /** Starts to deliver the outbox's oldest committables, which must have one writer. */
  void send(List<Committable> committables) {
    outbox.prefetch(committables);
    CommittableReader<T> reader = new CommittableReader<>(outbox, context.epochs());
    BlockingCall call =
        context
            .blockingExecutor(context.epochs()::announceWork)
            .start(() -> deliver(committables, reader));
    sentAt = context.time().clock().ticks();
    inFlight = new InFlight(committables, reader, call);
  }

  /** Does the task's part of a delivery, and returns whether it had any. Throws if it failed. */
  boolean poll() {
    InFlight current = inFlight;
    if (current == null) {
      return false;
    }
    if (!current.call().isDone()) {
      return current.reader().serve();
    }
    inFlight = null;
    Throwable failure = current.call().failure();
    if (failure != null) {
      throw context.fail(hasDelivered ? failure : new RecurringException(failure));
    }
    hasDelivered = true;
    current.committables().forEach(registration::noteDelivered);
    current.committables().forEach(committable -> outbox.removeOldest());
    return true;
  }

  /** Cancels the delivery. It may still arrive, which is harmless since its output is committed. */
  void close() throws InterruptedException {
    if (early != null) {
      early.discard();
      early = null;
    }
    if (inFlight == null) {
      closeSession();
      return;
    }
    inFlight.reader().close();
    inFlight.call().cancel(this::closeSession);
    if (!inFlight.call().await(CLOSE_TIMEOUT_MILLIS)) {
      LOG.debug("A delivery of \"{}\" is left to end by itself", context.name());
    }
  }

  private void deliver(List<Committable> committables, CommittableReader<T> reader)
      throws Exception {
    try (var unused = MetricsEnvironment.scopedMetricsContainer(metrics.attempted())) {
      Sink.Session<T> open = sessionFor(committables.get(0));
      List<Committable> missing =
          committables.stream().filter(committable -> committable.epoch > lastEpoch).toList();
      if (!missing.isEmpty()) {
        long epoch = missing.get(missing.size() - 1).epoch;
        open.deliver(new Sink.Delivery<>(lastEpoch, epoch, reader.elementsOf(missing)));
        lastEpoch = epoch;
      }
    } finally {
      reader.close();
    }
  }

  private Sink.Session<T> sessionFor(Committable committable) throws Exception {
    String writer = committable.writer;
    if (session != null && writer.equals(sessionWriter)) {
      return session;
    }
    closeSession();
    Sink.Session<T> opened =
        committable.registered ? sink.openRegistered(writer) : sink.open(writer);
    session = opened;
    sessionWriter = writer;
    lastEpoch = opened.lastEpoch();
    return opened;
  }

  private void closeSession() {
    Sink.Session<T> open = session;
    session = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (Exception e) {
      LOG.warn("Transform \"{}\" failed to close its connection", context.name(), e);
    }
  }
}
