package dev.strobe.execution.exchange;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Back-pressure: the sender waits while the receiver is more than a fixed number of bytes behind.
 */
final class StreamedBuffering implements Buffering {
  private static final long RECHECK_NANOS = 100_000_000;

  private final long capacity;
  private final Doorbell sender;
  private final Doorbell receiver;
  private final AtomicLong queued = new AtomicLong();
  private volatile boolean senderWaits;

  StreamedBuffering(long capacity, Doorbell sender, Doorbell receiver) {
    this.capacity = capacity;
    this.sender = sender;
    this.receiver = receiver;
  }

  @Override
  public void filled(Segment segment) {
    queued.addAndGet(segment.size());
  }

  @Override
  public void awaitRoom() {
    if (queued.get() <= capacity / 2) {
      return;
    }
    receiver.ring();
    if (queued.get() > capacity) {
      senderWaits = true;
      while (queued.get() > capacity / 2) {
        sender.awaitRoom(RECHECK_NANOS);
      }
      senderWaits = false;
    }
  }

  @Override
  public void consumed(Segment segment) {
    if (queued.addAndGet(-segment.size()) <= capacity / 2 && senderWaits) {
      sender.ring();
    }
  }
}
