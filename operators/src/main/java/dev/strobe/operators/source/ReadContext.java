package dev.strobe.operators.source;

import dev.strobe.connector.source.InputGaps;
import dev.strobe.connector.source.ReaderContext;
import dev.strobe.connector.source.Rejection;
import dev.strobe.connector.source.SourceContext;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.operators.poison.Rejections;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.operators.shared.SourceTask;
import dev.strobe.operators.shared.SplitWatermarks;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.beam.sdk.options.PipelineOptions;

/** What the reader of one split sees of its job and its task. */
final class ReadContext extends SourceTask implements ReaderContext {
  private static final long EXCHANGE_MILLIS = 1000;

  private final SourceContext job;
  private final OperatorContext context;
  private final int index;
  private final Rejections rejections;
  private final SplitWatermarks splits;

  /** The name under which readers share watermarks, separate from that for the idle timeout. */
  private final String reportName;

  private final Map<String, Boolean> finished = new HashMap<>();
  private long nextExchangeAt = Long.MIN_VALUE;
  private boolean awaitsCommit;

  ReadContext(SourceContext job, OperatorContext context, int index, Rejections rejections) {
    super(context);
    this.rejections = rejections;
    this.job = job;
    this.context = context;
    this.index = index;
    this.splits = BeamResources.of(context).splitWatermarks();
    this.reportName = context.name() + " readers";
  }

  @Override
  public PipelineOptions options() {
    return job.options();
  }

  @Override
  public InputGaps gaps() {
    return job.gaps();
  }

  @Override
  public boolean availableNow() {
    return job.availableNow();
  }

  @Override
  public <T extends Serializable> T shared(Class<T> type, Supplier<T> initial) {
    return job.shared(type, initial);
  }

  @Override
  public int splitIndex() {
    return index;
  }

  @Override
  public void startAfterCommit() {
    if (context.epochs().isDurable()) {
      awaitsCommit = true;
      requestCommit();
      context.epochs().afterCommit(notice -> awaitsCommit = false);
    }
  }

  /** Whether nothing is to be read yet, since the start position is not committed. */
  boolean awaitsCommit() {
    return awaitsCommit;
  }

  @Override
  public void requestCommit() {
    context.epochs().requestCommit();
  }

  @Override
  public void reportWatermark(long watermark) {
    splits.report(reportName, index, watermark);
  }

  @Override
  public long followWatermark() {
    return splits.follow(reportName, index);
  }

  @Override
  public void reportFinished(String part) {
    requestCommit();
    context
        .epochs()
        .afterCommit(
            notice -> {
              finished.put(part, true);
              splits.announce(
                  new SplitWatermarks.Share(reportName, index, 0, Map.copyOf(finished)));
            });
  }

  @Override
  public boolean isFinished(String part) {
    if (splits.sharesOf(reportName).stream().anyMatch(share -> share.stopped().containsKey(part))) {
      return true;
    }
    // Processes exchange their reports with each commit, and an idle job makes none.
    if (ticks() >= nextExchangeAt) {
      nextExchangeAt = ticks() + EXCHANGE_MILLIS;
      requestCommit();
    }
    return false;
  }

  @Override
  public void reject(Rejection rejection) {
    rejections.reject(rejection);
  }

  void close() {
    splits.forget(reportName, index);
  }
}
