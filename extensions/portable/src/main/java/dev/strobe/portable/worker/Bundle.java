package dev.strobe.portable.worker;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.SpillFile;
import dev.strobe.operators.element.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.beam.model.fnexecution.v1.BeamFnApi;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.DelayedBundleApplication;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.Elements;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.InstructionRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.InstructionResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.ProcessBundleRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.ProcessBundleResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.ProcessBundleSplitRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.ProcessBundleSplitResponse;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.StateRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.StateResponse;
import org.apache.beam.repackaged.strobe.runners.core.metrics.MonitoringInfoConstants;
import org.apache.beam.repackaged.strobe.runners.core.metrics.MonitoringInfoEncodings;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A bundle that runs in a worker. Its input is sent whole. The worker's messages wait in a queue,
 * on disk if they are large, until the owning task's thread calls {@link #advance}.
 */
public final class Bundle implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Bundle.class);

  private static final long MAX_QUEUED_BYTES = 16 << 20;
  private static final long MAX_HANDLING_MILLIS = 20;

  /** Handles a bundle's output and requests. {@link #advance} calls the first three methods. */
  public interface Handler {
    void output(int port, ByteSource elements);

    default void timers(String family, ByteSource timers) {}

    /** Returns the reply without its id. */
    default StateResponse.Builder serve(StateRequest request) {
      return StateResponse.newBuilder().setError("This step has no state");
    }

    /** Any thread may call this, when there is something for {@link #advance} to do. */
    default void wakeUp() {}

    /**
     * Returns a file for output that arrives faster than it is handled, or null to keep that output
     * in memory. Any thread may call this.
     */
    default @Nullable SpillFile overflow() {
      return null;
    }
  }

  private interface Message {
    void handle() throws IOException;
  }

  public final String id = Worker.newInstructionId();

  private final Worker worker;
  private final BundleDescriptor descriptor;
  private final Handler handler;
  private final Watchdog watchdog;
  private final BlockingQueue<Message> inbox = new LinkedBlockingQueue<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final AtomicInteger unhandledSplits = new AtomicInteger();
  private final BundleSplitter splitter =
      new BundleSplitter(
          this::requestSplit,
          answer -> post(() -> splitAnswered(answer)),
          millis ->
              CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, Runnable::run));
  private final List<DelayedBundleApplication> residuals = new ArrayList<>();
  private int openStreams;
  private boolean givenBack;
  private boolean emitted;
  private @Nullable ProcessBundleResponse response;

  private Bundle(
      Worker worker, BundleDescriptor descriptor, Handler handler, boolean demandsProgress) {
    this.worker = worker;
    this.descriptor = descriptor;
    this.handler = handler;
    this.watchdog = new Watchdog(worker.timeoutMillis, demandsProgress, Clock.SYSTEM.ticks());
    this.openStreams = descriptor.sinks().size() + descriptor.timerFamilies().size();
  }

  /** With {@code demandsProgress}, a worker that stays on one element too long counts as lost. */
  public static Bundle start(
      Worker worker,
      BundleDescriptor descriptor,
      BundleInput input,
      Handler handler,
      boolean demandsProgress) {
    Bundle bundle = new Bundle(worker, descriptor, handler, demandsProgress);
    worker.begin(bundle, descriptor);
    worker.throwIfLost();
    ProcessBundleRequest.Builder request =
        ProcessBundleRequest.newBuilder()
            .setProcessBundleDescriptorId(descriptor.proto().getId())
            .addAllCacheTokens(input.cacheTokens());
    var unused =
        worker
            .send(bundle.id, InstructionRequest.newBuilder().setProcessBundle(request))
            .thenAccept(bundle::answered);
    input.messages(bundle.id, descriptor).forEach(worker.data::send);
    return bundle;
  }

  /**
   * Handles some of the queued messages, after waiting up to {@code waitMillis} for the first.
   *
   * @return whether anything had come
   * @throws WorkerException if the bundle or its worker has failed
   */
  public boolean advance(long waitMillis) throws IOException, InterruptedException {
    Message message = inbox.poll(waitMillis, TimeUnit.MILLISECONDS);
    if (message == null) {
      watch();
      return false;
    }
    long pauseAt = Clock.SYSTEM.ticks() + MAX_HANDLING_MILLIS;
    do {
      message.handle();
    } while (Clock.SYSTEM.ticks() < pauseAt && (message = inbox.poll()) != null);
    return true;
  }

  public void awaitEnd() throws IOException, InterruptedException {
    while (!hasEnded() || hasMessages()) {
      advance(Watchdog.PROBE_MILLIS);
    }
  }

  public boolean hasMessages() {
    return !inbox.isEmpty();
  }

  /** How long the worker has neither sent anything nor passed an element between its steps. */
  public long stuckMillis() {
    return watchdog.stuckMillis();
  }

  /** Whether any of its output was handled. */
  public boolean hasEmitted() {
    return emitted;
  }

  /** Whether it has succeeded, and all of its output was handled. */
  public boolean hasEnded() {
    return response != null && openStreams == 0 && unhandledSplits.get() == 0;
  }

  /** Asks a bundle of one splittable element to stop early and return the rest as a residual. */
  public void split(boolean isBounded) {
    splitter.split(isBounded);
  }

  /** Calls {@link #split} after a delay, whatever the owning task is doing by then. */
  public void splitAfter(long millis, boolean isBounded) {
    splitter.splitAfter(millis, isBounded);
  }

  /** Closes a bundle of one splittable element, after a last request to stop early. */
  public void abandon(boolean isBounded) {
    split(isBounded);
    if (isBounded) {
      // There is no time to wait for the first answer.
      var unused = requestSplit(BundleSplitter.LEAST_FRACTION);
    }
    close();
  }

  public Worker worker() {
    return worker;
  }

  public ProcessBundleResponse response() {
    return requireNonNull(response);
  }

  /** Returns the unprocessed parts of its element, once the bundle has ended. */
  public List<DelayedBundleApplication> residuals() {
    return residuals;
  }

  /** Whether the bundle was split before it had begun on its element. */
  public boolean gaveElementBack() {
    return givenBack;
  }

  /** Drops any message that arrives for this bundle from now on. */
  @Override
  public void close() {
    worker.forget(this);
  }

  /**
   * Runs the callbacks that user code has left. That is best effort in Beam's model, so a failure
   * is only logged.
   */
  public void finalizeInWorker(String transform) throws InterruptedException, ExecutionException {
    CompletableFuture<InstructionResponse> answer =
        worker.send(
            Worker.newInstructionId(),
            InstructionRequest.newBuilder()
                .setFinalizeBundle(
                    BeamFnApi.FinalizeBundleRequest.newBuilder().setInstructionId(id)));
    long deadline = Clock.SYSTEM.ticks() + worker.timeoutMillis;
    String error = null;
    while (error == null) {
      try {
        error = answer.get(100, TimeUnit.MILLISECONDS).getError();
      } catch (TimeoutException e) {
        error =
            worker.isLost() || Clock.SYSTEM.ticks() > deadline
                ? "Its worker does not answer."
                : null;
      }
    }
    if (!error.isEmpty()) {
      LOG.warn("Transform \"{}\" failed to finalize committed work: {}", transform, error);
    }
  }

  void received(Elements.Data data) {
    int port = descriptor.sinks().indexOf(data.getTransformId());
    ByteString bytes = data.getData();
    if (!bytes.isEmpty()) {
      SpillFile file = queuedBytes.get() > MAX_QUEUED_BYTES ? handler.overflow() : null;
      postHeartbeat(file == null ? kept(port, bytes) : spilled(port, bytes, file));
    }
    if (data.getIsLast()) {
      post(() -> openStreams--);
    }
  }

  void received(Elements.Timers timers) {
    postHeartbeat(
        () -> {
          handler.timers(
              timers.getTimerFamilyId(), new ByteSource(timers.getTimers().toByteArray()));
          openStreams -= timers.getIsLast() ? 1 : 0;
        });
  }

  void received(StateRequest request, OutboundStream<StateResponse> replies) {
    postHeartbeat(() -> replies.send(handler.serve(request).setId(request.getId()).build()));
  }

  void workerLost() {
    post(worker::throwIfLost);
  }

  private Message kept(int port, ByteString bytes) {
    queuedBytes.addAndGet(bytes.size());
    return () -> {
      queuedBytes.addAndGet(-bytes.size());
      emit(port, bytes.toByteArray());
    };
  }

  private Message spilled(int port, ByteString bytes, SpillFile file) {
    try (OutputStream out = file.write()) {
      bytes.writeTo(out);
    } catch (IOException e) {
      return () -> {
        throw file.explain(e);
      };
    }
    return () -> {
      try (InputStream in = file.read()) {
        emit(port, in.readAllBytes());
      }
    };
  }

  private void emit(int port, byte[] elements) {
    emitted = true;
    handler.output(port, new ByteSource(elements));
  }

  private CompletableFuture<InstructionResponse> requestSplit(double keptFraction) {
    unhandledSplits.incrementAndGet();
    ProcessBundleSplitRequest.Builder request =
        ProcessBundleSplitRequest.newBuilder()
            .setInstructionId(id)
            .putDesiredSplits(
                BundleDescriptor.SOURCE_ID,
                ProcessBundleSplitRequest.DesiredSplit.newBuilder()
                    .setFractionOfRemainder(keptFraction)
                    .setEstimatedInputElements(1)
                    .build());
    return worker.send(
        Worker.newInstructionId(), InstructionRequest.newBuilder().setProcessBundleSplit(request));
  }

  private void answered(InstructionResponse answer) {
    splitter.bundleEnded();
    post(() -> ended(answer));
  }

  private void ended(InstructionResponse answer) {
    response = succeeded(answer).getProcessBundle();
    residuals.addAll(response.getResidualRootsList());
  }

  private void splitAnswered(InstructionResponse answer) {
    ProcessBundleSplitResponse split = succeeded(answer).getProcessBundleSplit();
    residuals.addAll(split.getResidualRootsList());
    givenBack |= BundleSplitter.givesElementBack(split);
    unhandledSplits.decrementAndGet();
  }

  private void watch() {
    switch (watchdog.check(Clock.SYSTEM.ticks())) {
      case WAIT -> {}
      case PROBE -> probe();
      case GIVE_UP ->
          worker.markLost(
              "has made no progress for %d seconds. If a step can take that long, raise --workerTimeoutSeconds"
                  .formatted(TimeUnit.MILLISECONDS.toSeconds(worker.timeoutMillis)));
    }
  }

  private static long elementsCountedIn(InstructionResponse progress) {
    return progress.getProcessBundleProgress().getMonitoringInfosList().stream()
        .filter(info -> info.getUrn().equals(MonitoringInfoConstants.Urns.ELEMENT_COUNT))
        .mapToLong(info -> MonitoringInfoEncodings.decodeInt64Counter(info.getPayload()))
        .sum();
  }

  private static InstructionResponse succeeded(InstructionResponse answer) {
    if (!answer.getError().isEmpty()) {
      throw BundleException.of(answer.getError().strip());
    }
    return answer;
  }

  private void probe() {
    InstructionRequest.Builder request =
        InstructionRequest.newBuilder()
            .setProcessBundleProgress(
                BeamFnApi.ProcessBundleProgressRequest.newBuilder().setInstructionId(id));
    var unused =
        worker
            .send(Worker.newInstructionId(), request)
            .thenAccept(
                answer ->
                    post(() -> watchdog.answered(elementsCountedIn(answer), Clock.SYSTEM.ticks())));
  }

  private void postHeartbeat(Message message) {
    post(
        () -> {
          message.handle();
          watchdog.recordActivity(Clock.SYSTEM.ticks());
        });
  }

  private void post(Message message) {
    inbox.add(message);
    handler.wakeUp();
  }
}
