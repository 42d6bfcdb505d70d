package dev.strobe.connectortests.crash;

import dev.strobe.connector.sink.Sink;
import dev.strobe.connector.sink.WriteToSink.DeliverFn;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.ParDo;

/** Wraps a real sink, and stalls its deliveries at a chosen point when the test says so. */
record StallingSink<T>(Sink<T> sink, String name, Point point, String signal) implements Sink<T> {
  /** Where a delivery stalls. At DURING, the sink has taken every element but has not committed. */
  enum Point {
    BEFORE,
    DURING,
    AFTER,
    NEVER
  }

  /** Stalled deliveries resume after the job has ended, so that no interrupt cuts them short. */
  static final CompletableFuture<Void> JOB_ENDED = new CompletableFuture<>();

  static final AtomicInteger UNDER_WAY = new AtomicInteger();

  static void wrapSinksOf(Pipeline pipeline, Point point, Path signal) {
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public void visitPrimitiveTransform(TransformHierarchy.Node node) {
            if (node.getTransform() instanceof ParDo.MultiOutput<?, ?> parDo
                && parDo.getFn() instanceof DeliverFn<?> fn) {
              try {
                Field sink = DeliverFn.class.getDeclaredField("sink");
                sink.setAccessible(true);
                sink.set(
                    fn,
                    new StallingSink<>(
                        fn.sink(), node.getFullName().split("/", -1)[0], point, signal.toString()));
              } catch (ReflectiveOperationException e) {
                throw new LinkageError("Cannot wrap a sink", e);
              }
            }
          }
        });
  }

  @Override
  public boolean isParallel() {
    return sink.isParallel();
  }

  @Override
  public boolean opensEarly() {
    return sink.opensEarly();
  }

  @Override
  public boolean mergesEpochs() {
    return sink.mergesEpochs();
  }

  @Override
  public Duration interval() {
    return sink.interval();
  }

  @Override
  public void initialize() throws Exception {
    sink.initialize();
  }

  @Override
  public void register(String writer, long lastEpoch, T next) throws Exception {
    sink.register(writer, lastEpoch, next);
  }

  @Override
  public Session<T> open(String writer) throws Exception {
    return wrap(sink.open(writer));
  }

  @Override
  public Session<T> openRegistered(String writer) throws Exception {
    return wrap(sink.openRegistered(writer));
  }

  private Session<T> wrap(Session<T> session) {
    return new Session<>() {
      @Override
      public long lastEpoch() throws Exception {
        return session.lastEpoch();
      }

      @Override
      public void deliver(Delivery<T> delivery) throws Exception {
        UNDER_WAY.incrementAndGet();
        try {
          deliverTo(session, delivery, Files.exists(Path.of(signal)) ? point : Point.NEVER);
        } finally {
          UNDER_WAY.decrementAndGet();
        }
      }

      @Override
      public void close() throws Exception {
        session.close();
      }
    };
  }

  private void deliverTo(Session<T> session, Delivery<T> delivery, Point stop) throws Exception {
    List<T> elements = new ArrayList<>();
    delivery.elements().forEach(elements::add);
    stallIf(stop == Point.BEFORE);
    session.deliver(
        new Delivery<>(
            delivery.previous(),
            delivery.epoch(),
            () ->
                new Iterator<>() {
                  private final Iterator<T> all = elements.iterator();

                  @Override
                  public boolean hasNext() {
                    stallIf(stop == Point.DURING && !all.hasNext());
                    return all.hasNext();
                  }

                  @Override
                  public T next() {
                    return all.next();
                  }
                }));
    stallIf(stop == Point.AFTER);
    System.out.println("delivered " + name + ".");
  }

  private void stallIf(boolean here) {
    if (here) {
      System.out.println("stalled " + name + ".");
      JOB_ENDED.join();
      Thread.interrupted();
      System.out.println("went on " + name + ".");
    }
  }
}
