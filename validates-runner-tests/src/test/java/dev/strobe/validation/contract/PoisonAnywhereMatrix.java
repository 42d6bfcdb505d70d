package dev.strobe.validation.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.connector.sink.Preparer;
import dev.strobe.connector.sink.Sink;
import dev.strobe.connector.sink.WriteToSink;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.SharedCounter;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/** Each kind of DoFn sets its poison aside and takes it back, in streaming and in batch jobs. */
@StrobeOnly("dead letters")
class PoisonAnywhereMatrix {
  private static final int COUNT = 400;
  private static final List<Integer> ALL = IntStream.range(0, COUNT).boxed().toList();

  /** Throws on some numbers, until it is mended. */
  record Bug(List<Integer> numbers, SharedCounter mended) implements Serializable {
    Bug(Integer... numbers) {
      this(List.of(numbers), new SharedCounter());
    }

    int check(int number) {
      if (numbers.contains(number) && mended.get() == 0) {
        throw number % 2 == 0 ? new IllegalStateException() : new NumberFormatException();
      }
      return number;
    }
  }

  private final Recording<Integer> seen = new Recording<>();

  @InBothModes
  void mapElementsAndItsKin(Job job) {
    survivesAndTakesBack(job, new Bug(10, 21, 32), PoisonAnywhereMatrix::lambdas);
  }

  static PCollection<Integer> lambdas(PCollection<Integer> numbers, Bug bug) {
    return numbers
        .apply(MapElements.into(TypeDescriptors.integers()).via(n -> n == 10 ? bug.check(n) : n))
        .apply(Filter.by(n -> n != 21 || bug.check(n) > 0))
        .apply(Redistribute.<Integer>arbitrarily().withAllowDuplicates(true))
        .apply(FlatMapElements.into(TypeDescriptors.integers()).via(n -> List.of(bug.check(n))));
  }

  @InBothModes
  void aDoFnWithASideInput(Job job) {
    survivesAndTakesBack(
        job,
        new Bug(10, 21),
        (numbers, bug) -> {
          PCollectionView<Integer> zero =
              numbers.getPipeline().apply(Create.of(0)).apply(View.asSingleton());
          return numbers.apply(ParDo.of(new AddFn(bug)).withSideInput("zero", zero));
        });
  }

  @InBothModes
  void aDoFnWithStableInput(Job job) {
    survivesAndTakesBack(
        job, new Bug(10, 21), (numbers, bug) -> numbers.apply(ParDo.of(new StableFn(bug))));
  }

  @InBothModes
  void aSplittableDoFnLosesOnlyThePositionsThatFail(Job job) {
    survivesAndTakesBack(
        job, new Bug(0, 110, 121, 199), (numbers, bug) -> byHundreds(numbers, new RangeFn(bug)));
    assertThat(job.counter("emitted")).as("since the last start").isEqualTo(4);
  }

  @InBothModes
  void anUnboundedSplittableDoFnToo(Job job) {
    survivesAndTakesBack(
        job,
        new Bug(0, 110, 121, 199),
        (numbers, bug) -> byHundreds(numbers, new EndlessRangeFn(bug)));
  }

  @InBothModes
  void aSplittableDoFnInWhichNothingPassesFailsTheJobAndSaysWhy(Job job) {
    TestInput<Integer> feed = TestInput.ofIntegers().add(0);
    job.withCheckpoint()
        .with("--maxDeadLetters=5", "--maxRestarts=0")
        .start(pipeline -> pipeline.apply(feed.read()).apply(ParDo.of(new RangeFn(new Bug(0, 1)))));

    Throwable cause = job.awaitFailure().getCause();
    assertThat(cause).isInstanceOf(IllegalStateException.class);
    assertThat(cause.getSuppressed()[0]).hasMessageContaining("too few other calls passed");
    assertThat(Letters.of(job)).isEmpty();
  }

  @InBothModes
  void anElementThatCannotBeSplit(Job job) {
    Bug bug = new Bug(7);
    survivesAndTakesBack(job, bug, (numbers, same) -> numbers.apply(ParDo.of(new SingleFn(same))));
  }

  private static PCollection<Integer> byHundreds(
      PCollection<Integer> numbers, DoFn<Integer, Integer> fn) {
    return numbers.apply(Filter.by(n -> n % 100 == 0)).apply(ParDo.of(fn));
  }

  @InBothModes
  void aPreparerKeepsNothingOfABundleThatFailed(Job job) {
    Bug bug = new Bug(10, 21);
    TestInput<Integer> feed = TestInput.ofIntegers();
    ALL.forEach(feed::add);
    SharedCounter epoch = new SharedCounter();
    survivesAndTakesBack(
        job,
        bug,
        pipeline ->
            pipeline
                .apply(feed.read())
                .apply(WriteToSink.of(new ListPreparer(bug), new ListSink(seen, epoch))));
  }

  @InBothModes
  void aBatchJob(Job job) {
    inBatch(job, seen);
  }

  static void inBatch(Job job, Recording<Integer> seen) {
    Bug bug = new Bug(10, 21, 32);
    Bug later = new Bug(110, 121);
    job.withCheckpoint()
        .with("--streaming=false", "--maxDeadLetters=5", "--parallelism=2")
        .start(
            pipeline ->
                seen.collectCommitted(
                    lambdas(byHundreds(pipeline.apply(Create.of(ALL)), new RangeFn(later)), bug)));
    job.awaitDone();
    List<Integer> dead = new ArrayList<>(bug.numbers());
    dead.addAll(later.numbers());
    assertThat(seen.items()).containsExactlyInAnyOrderElementsOf(without(dead));
    assertThat(Letters.of(job)).hasSize(5);
  }

  @InBothModes
  void aCombineFnCannotBeSetAsideButItsKeyAndWindowAreNamed(Job job) {
    Bug bug = new Bug(21);
    TestInput<Integer> feed = TestInput.ofIntegers().add(20).add(21).add(22);
    feed.finish();
    PrintStream original = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      job.withCheckpoint()
          .with("--maxDeadLetters=5", "--maxRestarts=0")
          .start(
              pipeline ->
                  pipeline
                      .apply(feed.read())
                      .apply(WithKeys.of("secret"))
                      .apply(Window.into(FixedWindows.of(Duration.standardMinutes(1))))
                      .apply(
                          "Total",
                          Combine.<String, Integer>perKey(
                              (Integer a, Integer b) -> bug.check(a) + bug.check(b))));
      job.awaitFailure();
    } finally {
      System.setErr(original);
    }
    assertThat(log.toString(UTF_8))
        .containsPattern(
            "Total.* the key #[0-9a-f]{8}.* the window \\[1970.*Only a failure in a DoFn")
        .doesNotContain("secret");
  }

  interface Subject {
    PCollection<Integer> apply(PCollection<Integer> numbers, Bug bug);
  }

  void survivesAndTakesBack(Job job, Bug bug, Subject subject) {
    TestInput<Integer> feed = TestInput.ofIntegers();
    ALL.forEach(feed::add);
    survivesAndTakesBack(
        job,
        bug,
        (Pipeline pipeline) ->
            seen.collectExactlyOnce(subject.apply(pipeline.apply(feed.read()), bug)));
  }

  private void survivesAndTakesBack(Job job, Bug bug, Consumer<Pipeline> transforms) {
    job.withCheckpoint()
        .with("--maxDeadLetters=" + bug.numbers().size(), "--parallelism=2")
        .start(transforms);
    job.await(() -> assertThat(seen.items()).containsAll(without(bug.numbers())));
    job.await(() -> assertThat(Letters.of(job)).hasSameSizeAs(bug.numbers()));
    job.stop();
    assertThat(seen.items()).containsExactlyInAnyOrderElementsOf(without(bug.numbers()));

    bug.mended().set(1);
    Letters.markAll(job);
    job.with("--parallelism=3").resume();
    job.await(() -> assertThat(seen.items()).containsAll(ALL));
    job.stop();
    assertThat(seen.items()).containsExactlyInAnyOrderElementsOf(ALL);
    assertThat(Letters.of(job)).isEmpty();
  }

  private static List<Integer> without(List<Integer> dead) {
    return ALL.stream().filter(number -> !dead.contains(number)).toList();
  }

  static final class AddFn extends DoFn<Integer, Integer> {
    private final Bug bug;

    AddFn(Bug bug) {
      this.bug = bug;
    }

    @ProcessElement
    public void process(
        @Element Integer number, @SideInput("zero") Integer zero, OutputReceiver<Integer> out) {
      out.output(number + zero);
      bug.check(number);
    }
  }

  static final class StableFn extends DoFn<Integer, Integer> {
    private final Bug bug;

    StableFn(Bug bug) {
      this.bug = bug;
    }

    @RequiresStableInput
    @ProcessElement
    public void process(@Element Integer number, OutputReceiver<Integer> out) {
      out.output(number);
      bug.check(number);
    }
  }

  /** Emits the hundred numbers from its element on. */
  static class RangeFn extends DoFn<Integer, Integer> {
    private final Bug bug;

    RangeFn(Bug bug) {
      this.bug = bug;
    }

    @GetInitialRestriction
    public OffsetRange range(@Element Integer first) {
      return new OffsetRange(first, first + 100);
    }

    @ProcessElement
    public void process(
        RestrictionTracker<OffsetRange, Long> tracker, OutputReceiver<Integer> out) {
      for (long n = tracker.currentRestriction().getFrom(); tracker.tryClaim(n); n++) {
        out.output((int) n);
        Metrics.counter("test", "emitted").inc();
        bug.check((int) n);
      }
    }
  }

  @DoFn.UnboundedPerElement
  static final class EndlessRangeFn extends DoFn<Integer, Integer> {
    private final RangeFn range;

    EndlessRangeFn(Bug bug) {
      this.range = new RangeFn(bug);
    }

    @GetInitialRestriction
    public OffsetRange range(@Element Integer first) {
      return range.range(first);
    }

    @ProcessElement
    public ProcessContinuation process(
        RestrictionTracker<OffsetRange, Long> tracker, OutputReceiver<Integer> out) {
      range.process(tracker, out);
      return ProcessContinuation.stop();
    }
  }

  /** Fails as it works out an element's restriction. */
  static final class SingleFn extends DoFn<Integer, Integer> {
    private final Bug bug;

    SingleFn(Bug bug) {
      this.bug = bug;
    }

    @GetInitialRestriction
    public OffsetRange range(@Element Integer number) {
      return new OffsetRange(bug.check(number), number + 1);
    }

    @ProcessElement
    public void process(
        @Element Integer number,
        RestrictionTracker<OffsetRange, Long> tracker,
        OutputReceiver<Integer> out) {
      if (tracker.tryClaim((long) number)) {
        out.output(number);
      }
    }
  }

  /** Adds a number to its bundle before it throws. */
  record ListPreparer(Bug bug) implements Preparer<Integer, Integer> {
    @Override
    public Bundle<Integer, Integer> startBundle() {
      List<Integer> numbers = new ArrayList<>();
      return new Bundle<>() {
        @Override
        public void add(Integer number) {
          numbers.add(number);
          bug.check(number);
        }

        @Override
        public List<Integer> finish() {
          return numbers;
        }
      };
    }

    @Override
    public Coder<Integer> resultCoder() {
      return VarIntCoder.of();
    }
  }

  record ListSink(Recording<Integer> written, SharedCounter epoch) implements Sink<Integer> {
    @Override
    public Session<Integer> open(String writer) {
      return new Session<>() {
        @Override
        public long lastEpoch() {
          return epoch.get();
        }

        @Override
        public void deliver(Delivery<Integer> delivery) {
          delivery.elements().forEach(written::add);
          epoch.set(delivery.epoch());
        }
      };
    }
  }
}
