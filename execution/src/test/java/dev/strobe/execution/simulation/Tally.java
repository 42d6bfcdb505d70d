package dev.strobe.execution.simulation;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.BatchReceiver;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.task.TaskId;
import java.nio.ByteBuffer;
import java.util.List;

/** Stores each number that it receives, passes it on, and notes what happens in the trace. */
final class Tally implements Operator, BatchReceiver {
  private final OperatorContext context;
  private final TaskId task;
  private final List<Trace.Entry> trace;

  Tally(int stage, OperatorContext context) {
    this.context = context;
    this.task = new TaskId(stage, context.partition());
    this.trace = Trace.of(context).entries;
  }

  @Override
  public void acceptBatch(int port, byte[] bytes, int from, int to) {
    for (ByteBuffer in = ByteBuffer.wrap(bytes, from, to - from); in.hasRemaining(); ) {
      long sentInEpoch = in.getLong();
      long number = in.getLong();
      long epoch = context.epochs().current();
      trace.add(
          new Trace.Received(task, epoch, sentInEpoch, number, context.time().inputWatermark()));
      // The epoch is part of the key, so that a number that came twice is counted twice.
      byte[] key = ByteBuffer.allocate(2 * Long.BYTES).putLong(number).putLong(epoch).array();
      context.store().put(context.keyGroups().start(), key, new byte[0]);
      NumberSource.send(context, number);
    }
  }

  @Override
  public void endEpoch(Barrier barrier) {
    trace.add(new Trace.Ended(task, barrier.epoch()));
    context.epochs().afterCommit(notice -> trace.add(new Trace.CalledBack(task, barrier.epoch())));
  }

  @Override
  public List<byte[]> save() {
    int count = context.store().scan(new byte[0], new byte[] {1}, 10_000).size();
    trace.add(new Trace.Saved(task, context.epochs().current(), count));
    return List.of();
  }
}
