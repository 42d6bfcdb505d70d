package dev.strobe.operators.sink;

import dev.strobe.connector.BlockingCall;
import dev.strobe.connector.sink.Sink;
import dev.strobe.execution.operator.OperatorContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A new writer's session, which is opened while the job's readers start. It is taken before any
 * commit names the writer, so no rival can have delivered, and its last epoch is 0. If it cannot be
 * taken, the first delivery opens another, and reports any failure.
 */
final class EarlySession<T> {
  private static final Logger LOG = LoggerFactory.getLogger(EarlySession.class);
  private static final long WAIT_MILLIS = 2000;

  /** The system may have forgotten a session that has been idle for longer. */
  private static final long FRESH_MILLIS = 60_000;

  private final OperatorContext context;
  private final long startedAt;
  private final BlockingCall call;
  private volatile Sink.@Nullable Session<T> session;

  EarlySession(Sink<T> sink, String writer, OperatorContext context) {
    this.context = context;
    this.startedAt = context.time().clock().ticks();
    this.call =
        context
            .blockingExecutor(() -> {})
            .start(
                () -> {
                  Sink.Session<T> opened = sink.open(writer);
                  session = opened;
                  long unusedButFencing = opened.lastEpoch();
                });
  }

  /** Gives the session away, or else discards it. It may wait briefly. */
  Sink.@Nullable Session<T> take() {
    try {
      boolean isFresh = context.time().clock().ticks() - startedAt < FRESH_MILLIS;
      if (isFresh && call.await(WAIT_MILLIS) && call.failure() == null) {
        return session;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    discard();
    return null;
  }

  void discard() {
    call.cancel(this::close);
  }

  private void close() {
    try (Sink.Session<T> unused = session) {
      LOG.debug("\"{}\" does not use the session that it opened early", context.name());
    } catch (Exception e) {
      LOG.warn("Transform \"{}\" failed to close its connection", context.name(), e);
    }
  }
}
