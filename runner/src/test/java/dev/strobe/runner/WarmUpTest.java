package dev.strobe.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.connector.Preloader;
import dev.strobe.connector.sink.Sink;
import dev.strobe.connector.sink.WriteToSink;
import dev.strobe.translation.Planner;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WarmUpTest {
  private static final List<String> CALLS = new CopyOnWriteArrayList<>();

  @BeforeEach
  void forgetCalls() {
    CALLS.clear();
  }

  @Test
  void warmsEachSinkOnceDespiteFailuresAndCallsNoDoFn() {
    Pipeline pipeline = Pipeline.create();
    PCollection<Long> numbers =
        pipeline.apply(GenerateSequence.from(0)).apply(ParDo.of(new NotingFn()));
    numbers.apply("One", WriteToSink.of(new UnreachableSink()));
    numbers.apply("Two", WriteToSink.of(new UnreachableSink()));
    var settings = RunnerSettings.forPlan(PipelineOptionsFactory.as(StrobeOptions.class), false);
    WarmUp warmUp = WarmUp.of(Planner.plan(Planner.toProto(pipeline), settings), 2);

    warmUp.run();
    warmUp.run();

    assertThat(CALLS).containsExactly("warmUp", "warmUp");
    assertThat(PracticeJob.hasDelivered()).isTrue();
  }

  @Test
  void aTakeoverDoesNotWaitForWorkThatHangs() throws InterruptedException {
    CountDownLatch begun = new CountDownLatch(1);
    CompletableFuture<Void> release = new CompletableFuture<>();
    WarmUp warmUp =
        new WarmUp(
            () -> {
              begun.countDown();
              return release.join();
            });
    CompletableFuture<Void> run = CompletableFuture.runAsync(warmUp::run);
    begun.await();

    warmUp.cancel();

    assertThat(run).succeedsWithin(Duration.ofSeconds(20));
    release.complete(null);
  }

  @Test
  void preloadingFollowsChosenNamesAndRunsNoInitializer() throws Exception {
    assertThat(new Preloader("dev/strobe/runner/WarmUpTest\\$Lazy").loadFrom(LazyRoot.class))
        .containsExactlyInAnyOrder(
            "dev/strobe/runner/WarmUpTest$LazyRoot", "dev/strobe/runner/WarmUpTest$LazyLeaf");
    assertThat(CALLS).isEmpty();
  }

  static final class LazyRoot {
    Object leaf() {
      return new LazyLeaf();
    }
  }

  static final class LazyLeaf {
    static {
      CALLS.add("initializer");
    }
  }

  static final class NotingFn extends DoFn<Long, Long> {
    @Setup
    public void setUp() {
      CALLS.add("setUp");
    }

    @ProcessElement
    public void process() {
      CALLS.add("process");
    }

    @Teardown
    public void tearDown() {
      CALLS.add("tearDown");
    }
  }

  private static final class UnreachableSink implements Sink<Long> {
    @Override
    public void warmUp() throws IOException {
      CALLS.add("warmUp");
      throw new IOException("unreachable");
    }

    @Override
    public Session<Long> open(String writer) throws IOException {
      CALLS.add("open");
      throw new IOException("unreachable");
    }
  }
}
