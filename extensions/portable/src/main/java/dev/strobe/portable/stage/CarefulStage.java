package dev.strobe.portable.stage;

import static dev.strobe.execution.operator.Timestamps.NEVER;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowSnapshot;
import dev.strobe.operators.pardo.KeyedRows;
import dev.strobe.operators.poison.Call;
import dev.strobe.operators.poison.CallQueue;
import dev.strobe.operators.poison.CallRecorder;
import dev.strobe.operators.poison.CareSchedule;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.poison.HeldOutput;
import dev.strobe.portable.worker.BundleException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Runs the bundles of a stage that has failed lately. A bundle's output, metrics, state and timers
 * count only if it passes. A worker does not say which element has failed, so the {@link CallQueue}
 * halves the bundle until it has that one alone.
 */
final class CarefulStage<T> implements CallQueue.Target<T> {
  /** Adds a call to the pending bundle. It may run that bundle before or after. */
  interface Sender<T> {
    void send(Call<T> call) throws IOException, InterruptedException;
  }

  /** The parts of an operator that careful bundles work with. The rows are null without state. */
  record Parts<T>(
      OperatorContext context,
      StageSpec<T> spec,
      StageClient client,
      PendingBundle next,
      CallRecorder<T> recorder,
      @Nullable KeyedRows<?> rows,
      Sender<T> sender) {}

  private final Parts<T> parts;
  private final OperatorContext context;
  private final StageClient client;
  private final CallQueue<T> queue;
  private final CareSchedule schedule;
  private final Deque<Call<T>> arrived = new ArrayDeque<>();

  CarefulStage(Parts<T> parts) {
    this.parts = parts;
    this.context = parts.context();
    this.client = parts.client();
    this.queue = new CallQueue<>(context, this);
    this.schedule = new CareSchedule(context, queue, parts.spec().batch());
  }

  /** Takes a call, which is made in a later {@link #run}. */
  void add(Call<T> call) {
    arrived.add(call);
  }

  /** Runs full bundles, or with {@code all} any. No state row may be selected. */
  void run(boolean all) throws IOException, InterruptedException {
    for (Call<T> call = arrived.poll(); call != null; call = arrived.poll()) {
      if (call.isRepeatable()) {
        queue.add(call);
      } else {
        queue.settle();
        parts.sender().send(call);
        parts.next().runWith(client);
      }
    }
    queue.run(all);
  }

  /** Makes the tries and bundles that are due. */
  void work() throws IOException, InterruptedException {
    queue.retryDue();
    long now = context.time().clock().ticks();
    if (schedule.isBundleDue(now) || context.time().expectsNoInput()) {
      run(true);
    }
    schedule.gather(now);
  }

  boolean endIfQuiet() {
    return schedule.endIfQuiet();
  }

  void endEpoch() {
    queue.settle();
    queue.epochEnded();
  }

  boolean hasSuspects() {
    return queue.hasSuspects();
  }

  long hold() {
    return queue.hold();
  }

  long processingTimeHold() {
    return queue.isEmpty() ? NEVER : START_OF_TIME;
  }

  long wakeUpAt() {
    return schedule.wakeUpAt();
  }

  @Override
  public boolean finishesBundles() {
    return true;
  }

  @Override
  public CallQueue.Try tryOut(List<Call<T>> calls, boolean isTrial) {
    List<RowSnapshot> before = snapshotRows(calls);
    HeldOutput output = client.holdEffects();
    BundleException failure = send(calls);
    if (failure == null && !isTrial) {
      output.seal();
      client.applyEffects();
      before.forEach(RowSnapshot::forget);
      calls.forEach(this::dropIfExpired);
      return new CallQueue.Try(output, null, calls.size());
    }
    client.dropEffects();
    for (int i = before.size() - 1; i >= 0; i--) {
      requireNonNull(select(calls.get(i))).restore(before.get(i));
      deselect();
    }
    boolean mayBeLetter =
        (context.poison().setsAside() && !context.lineage().startsSource())
            || calls.get(0).isFedBack();
    if (failure != null && calls.size() == 1 && !mayBeLetter) {
      throw fail(calls.get(0), failure);
    }
    return new CallQueue.Try(null, failure, calls.size());
  }

  /** Returns what the worker's code has thrown. A worker that is lost fails the task. */
  private @Nullable BundleException send(List<Call<T>> calls) {
    try {
      for (Call<T> call : calls) {
        parts.sender().send(call);
      }
      parts.next().runWith(client);
      return null;
    } catch (BundleException e) {
      parts.next().clear();
      return e;
    } catch (IOException e) {
      throw context.fail(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The job is stopping");
    }
  }

  private List<RowSnapshot> snapshotRows(List<Call<T>> calls) {
    List<RowSnapshot> snapshots = new ArrayList<>();
    for (Call<T> call : calls) {
      CellRow row = select(call);
      if (row != null) {
        snapshots.add(row.snapshot());
        deselect();
      }
    }
    return snapshots;
  }

  @Override
  public void reuse(HeldOutput empty) {}

  @Override
  public void suspend(Call<T> call, boolean suspended) {
    CellRow row = select(call);
    if (row != null) {
      row.setSuspended(suspended);
      deselect();
    }
  }

  @Override
  public void setAside(Call<T> call, Throwable failure) {
    parts.recorder().setAside(failure, call, select(call));
    deselect();
    dropIfExpired(call);
  }

  @Override
  public RuntimeException fail(Call<T> call, Throwable failure) {
    return parts.recorder().fail(failure, call, select(call));
  }

  private void dropIfExpired(Call<T> call) {
    if (call.kind() == FailedCall.Kind.WINDOW_EXPIRATION) {
      requireNonNull(parts.rows()).drop(requireNonNull(select(call)));
    }
  }

  private @Nullable CellRow select(Call<T> call) {
    KeyedRows<?> rows = parts.rows();
    return rows == null ? null : rows.select(call.row());
  }

  private void deselect() {
    KeyedRows<?> rows = parts.rows();
    if (rows != null) {
      rows.access().done();
    }
  }
}
