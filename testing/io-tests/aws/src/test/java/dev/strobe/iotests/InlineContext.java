package dev.strobe.iotests;

import dev.strobe.connector.BlockingCall;
import dev.strobe.connector.BlockingExecutor;
import dev.strobe.connector.source.InputGaps;
import dev.strobe.connector.source.ReaderContext;
import dev.strobe.connector.source.Rejection;
import dev.strobe.runner.StrobeRunner;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.joda.time.DateTimeUtils;

/** A reader's context without a job. Blocking work runs at once, and ticks follow Joda's clock. */
public final class InlineContext implements ReaderContext {
  private final PipelineOptions options;
  private Serializable shared;
  private boolean startsAfterCommit;

  public InlineContext(String... options) {
    this.options = PipelineOptionsFactory.fromArgs(options).create();
  }

  /** Returns the source that a read applies. */
  public UnboundedSource<?, ?> sourceOf(PTransform<PBegin, ?> read) {
    List<UnboundedSource<?, ?>> found = new ArrayList<>();
    options.setRunner(StrobeRunner.class);
    Pipeline pipeline = Pipeline.create(options);
    pipeline.apply(read);
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public CompositeBehavior enterCompositeTransform(TransformHierarchy.Node node) {
            if (node.getTransform() instanceof Read.Unbounded<?> unbounded) {
              found.add(unbounded.getSource());
            }
            return CompositeBehavior.ENTER_TRANSFORM;
          }
        });
    return found.get(0);
  }

  public boolean startsAfterCommit() {
    return startsAfterCommit;
  }

  @Override
  public PipelineOptions options() {
    return options;
  }

  @Override
  public InputGaps gaps() {
    return new InputGaps("Read", false);
  }

  @Override
  public boolean availableNow() {
    return false;
  }

  @Override
  public <T extends Serializable> T shared(Class<T> type, Supplier<T> initial) {
    shared = shared == null ? initial.get() : shared;
    return type.cast(shared);
  }

  @Override
  public long ticks() {
    return DateTimeUtils.currentTimeMillis();
  }

  @Override
  public BlockingExecutor blockingExecutor() {
    return work -> {
      try {
        work.run();
        return new Done(null);
      } catch (Exception e) {
        return new Done(e);
      }
    };
  }

  private record Done(Throwable failure) implements BlockingCall {
    @Override
    public boolean isDone() {
      return true;
    }

    @Override
    public void cancel(Runnable release) {
      release.run();
    }

    @Override
    public boolean await(long millis) {
      return true;
    }
  }

  @Override
  public int splitIndex() {
    return 0;
  }

  @Override
  public void startAfterCommit() {
    startsAfterCommit = true;
  }

  @Override
  public void requestCommit() {}

  @Override
  public void reportWatermark(long watermark) {}

  @Override
  public long followWatermark() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void reportFinished(String part) {}

  @Override
  public boolean isFinished(String part) {
    return false;
  }

  @Override
  public void reject(Rejection rejection) {
    throw new AssertionError("These readers parse nothing", rejection.cause());
  }
}
