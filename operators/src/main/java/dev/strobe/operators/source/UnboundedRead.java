package dev.strobe.operators.source;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.connector.source.AvailableInput;
import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.operator.Hold;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.poison.Rejections;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.operators.shared.SplitWatermarks;
import dev.strobe.operators.shared.UserCodeOperator;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** Reads one split of an unbounded source. Its marks are finalized once they are committed. */
final class UnboundedRead extends UserCodeOperator {
  private static final long WATERMARK_MILLIS = 5;
  private static final long WATERMARK_ANNOUNCEMENT_MILLIS = 100;
  private static final long LONG_SILENCE_MILLIS = 1000;
  private static final long PAUSE_MILLIS = 10;

  /** After a long silence, pauses grow to a hundredth of it, up to this. */
  private static final long LONGEST_PAUSE_MILLIS = 50;

  /** In batches this small, each call to the reader is timed, to see whether it waited for data. */
  private static final int TIMED_BATCH_SIZE = 64;

  private static final long WAITED_NANOS = 100_000;

  private final UnboundedSpec spec;
  private final Clock clock;
  private final Receiver<Element<Object>> output;
  private final ReadBatchSize batchSize;
  private final Rejections rejections;
  private final ReadContext readContext;
  private final SplitAlignment alignment;
  private UnboundedSplit saved;
  private UnboundedSource.@Nullable UnboundedReader<?> reader;
  private @Nullable Coder<?> markCoder;

  /** What is left to read, if the job ends with the input that was available. */
  private @Nullable AvailableInput available;

  private boolean hasReadAvailable;

  /** Whether the reader has always had a record since its watermark was last asked for. */
  private boolean hasBacklog;

  private boolean started;
  private boolean unannounced;
  private boolean atBarrier;
  private boolean emitting;
  private long watermark;
  private long nextWatermarkAt = Long.MIN_VALUE;
  private long nextAnnouncementAt = Long.MIN_VALUE;
  private long lastRecordAt;
  private long caughtUpAt = Long.MIN_VALUE;
  private long pauseMillis;
  private long pausedUntil = Long.MIN_VALUE;

  UnboundedRead(UnboundedSpec spec, OperatorContext context) {
    super(context, spec.transform());
    this.spec = spec;
    this.clock = context.time().clock();
    this.output = context.output(0);
    this.batchSize = new ReadBatchSize(clock);
    this.saved = UnboundedSplit.decode(context.splits().get(0));
    this.rejections = new Rejections(context, spec.strategy()::newParser);
    this.readContext =
        new ReadContext(
            spec.contextIn(BeamResources.of(context)), context, saved.index(), rejections);
    this.alignment =
        new SplitAlignment(
            BeamResources.of(context).splitWatermarks(), context.name(), saved.index());
    this.watermark = saved.watermark();
    this.lastRecordAt = clock.ticks();
  }

  @Override
  public void open() throws IOException {
    if (saved.hasEnded()) {
      return;
    }
    SplitStrategy.Opened opened = spec.strategy().open(saved, readContext);
    reader = opened.reader();
    markCoder = opened.markCoder();
    available = opened.available();
  }

  @Override
  public boolean work() throws IOException {
    if (reader == null || watermark >= END_OF_TIME) {
      return false;
    }
    if (context.epochs().isDraining()) {
      watermark = END_OF_TIME;
      context.epochs().announceWork();
      return true;
    }
    long before = clock.ticks();
    if (before < pausedUntil || hasReadAvailable || atBarrier || readContext.awaitsCommit()) {
      return false;
    }
    int read = readBatch(reader);
    long now = clock.ticks();
    if (hasReadAvailable) {
      if (started) {
        updateWatermark(reader, now);
      }
      // This split has no backlog any more, so other splits must not wait for it.
      boolean unused = alignment.isAhead(watermark, false, now);
      context.epochs().announceWork();
      return true;
    }
    if (read > 0) {
      lastRecordAt = now;
      pauseMillis = 0;
    }
    if (now >= nextWatermarkAt) {
      nextWatermarkAt = now + WATERMARK_MILLIS;
      updateWatermark(reader, now);
      if (alignment.isAhead(watermark, hasBacklog, now) && context.memory().isPoolFilling()) {
        pausedUntil = now + PAUSE_MILLIS;
      }
      hasBacklog = true;
    }
    // Until a silence grows long, a reader that has itself waited for data needs no pause.
    long longPause = Math.min(LONGEST_PAUSE_MILLIS, (now - lastRecordAt) / 100);
    if (read == 0 && (now - before < 2 || longPause > PAUSE_MILLIS)) {
      pauseMillis = Math.max(longPause, Math.min(PAUSE_MILLIS, pauseMillis + 1));
      pausedUntil = now + pauseMillis;
    }
    return read > 0;
  }

  private int readBatch(UnboundedSource.UnboundedReader<?> from) throws IOException {
    int limit = batchSize.begin();
    boolean caughtUp = false;
    int read = 0;
    while (read < limit && !caughtUp && !hasReadAvailable) {
      long askedAt = limit <= TIMED_BATCH_SIZE ? clock.nanos() : 0;
      boolean hasRecord = started ? from.advance() : start(from);
      caughtUp =
          !hasRecord || (limit <= TIMED_BATCH_SIZE && clock.nanos() - askedAt > WAITED_NANOS);
      if (hasRecord) {
        emit(from);
        read++;
      } else if (available != null) {
        hasReadAvailable = available.isEmpty();
      }
    }
    batchSize.end(read);
    countElements(read);
    if (caughtUp) {
      hasBacklog = false;
      caughtUpAt = clock.ticks();
    }
    unannounced |= read > 0;
    if (caughtUp && unannounced) {
      context.epochs().announceWork();
    }
    return read;
  }

  /** Starts the reader even with nothing to read, since only a reader can move the watermark. */
  private boolean start(UnboundedSource.UnboundedReader<?> from) throws IOException {
    boolean hasRecord = from.start();
    if (saved.mark() == null && context.epochs().isDurable()) {
      // The reader has chosen where to start, and might choose otherwise after a crash.
      context.epochs().requestCommit();
    }
    hasReadAvailable = available != null && available.isEmpty();
    // A record that came too late for this job is left to the next job, by keeping the old mark.
    started = !(hasRecord && hasReadAvailable);
    return hasRecord && started;
  }

  private void emit(UnboundedSource.UnboundedReader<?> from) {
    Object record = from.getCurrent();
    if (available != null) {
      available.remove(record);
      hasReadAvailable = available.isEmpty();
    }
    Object value = spec.withIds() ? KV.of(from.getCurrentRecordId(), record) : record;
    Element<Object> element = Element.inGlobalWindow(value, from.getCurrentTimestamp());
    emitting = true;
    output.accept(element);
    emitting = false;
  }

  @Override
  public @Nullable String sourcePosition() {
    return emitting && reader != null ? spec.strategy().positionOf(reader.getCurrent()) : null;
  }

  @Override
  public Feeding feedBack(byte[] contents, Deadline deadline) {
    return rejections.feedBack(
        FailedCall.parse(contents),
        deadline,
        (raw, element) -> {
          countElements(1);
          byte[] id = raw.position().getBytes(UTF_8);
          output.accept(
              spec.withIds() ? element.withValue(KV.of(id, element.getValue())) : element);
        });
  }

  private void updateWatermark(UnboundedSource.UnboundedReader<?> from, long now) {
    long latest = Math.max(watermark, from.getWatermark().getMillis());
    Long timeout = spec.idleTimeoutMillis();
    if (timeout != null) {
      SplitWatermarks splits = BeamResources.of(context).splitWatermarks();
      if (now - lastRecordAt >= timeout) {
        latest = Math.max(latest, splits.follow(context.name(), saved.index()));
      } else {
        splits.report(context.name(), saved.index(), latest);
      }
    }
    // After a long silence, the watermark can wait for the epoch's own end.
    boolean quiet =
        now > lastRecordAt && now - lastRecordAt < LONG_SILENCE_MILLIS && now >= nextAnnouncementAt;
    if (latest > watermark && (quiet || latest >= END_OF_TIME)) {
      nextAnnouncementAt = now + WATERMARK_ANNOUNCEMENT_MILLIS;
      context.epochs().announceWork();
    }
    watermark = latest;
  }

  @Override
  public long wakeUpAt() {
    return isCaughtUp() || atBarrier || readContext.awaitsCommit()
        ? NEVER
        : Math.max(pausedUntil, clock.ticks());
  }

  @Override
  public boolean isCaughtUp() {
    return reader == null || watermark >= END_OF_TIME || hasReadAvailable;
  }

  @Override
  public long eventTimeHold() {
    return watermark;
  }

  @Override
  public Hold explainHold() {
    String cause =
        "split %d, which last had a record %d s ago (if it is idle, see --idleSplitTimeoutMillis)"
            .formatted(saved.index(), (clock.ticks() - lastRecordAt) / 1000);
    return new Hold(cause, saved.position(), null);
  }

  @Override
  public Gauges gauges() {
    return new Gauges(elementCount(), backlogBytes(), Gauges.UNKNOWN);
  }

  private long backlogBytes() {
    try {
      long bytes = reader == null || !started ? Gauges.UNKNOWN : reader.getSplitBacklogBytes();
      return Math.max(bytes, keepsUpSilently() ? 0 : Gauges.UNKNOWN);
    } catch (RuntimeException e) {
      // Monitoring must never fail a job.
      return Gauges.UNKNOWN;
    }
  }

  private boolean keepsUpSilently() {
    // Records must have come too, or a broker that is down would show no backlog.
    return spec.strategy().hidesAnEmptyBacklog()
        && Math.min(caughtUpAt, lastRecordAt) > clock.ticks() - LONG_SILENCE_MILLIS;
  }

  /** Stops reading at a barrier, since a sink in this task may delay it for back-pressure. */
  @Override
  public boolean prepareToEnd(Barrier barrier) {
    atBarrier = true;
    return true;
  }

  @Override
  public void endEpoch(Barrier barrier) {
    atBarrier = false;
    unannounced = false;
  }

  @Override
  protected List<byte[]> saveState() throws IOException {
    if (reader != null && started && !saved.hasEnded()) {
      UnboundedSource.CheckpointMark mark = reader.getCheckpointMark();
      if (mark != null) {
        saved = saved.at(mark, markCoder);
        finalizeAfterCommit(mark::finalizeCheckpoint);
      }
    }
    saved = saved.withWatermark(watermark);
    return List.of(saved.encode());
  }

  @Override
  public void close() throws IOException {
    readContext.close();
    BeamResources.of(context).splitWatermarks().forget(context.name(), saved.index());
    try (rejections) {
      if (reader != null) {
        reader.close();
      }
    }
  }
}
