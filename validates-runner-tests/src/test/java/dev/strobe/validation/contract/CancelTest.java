package dev.strobe.validation.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.StrobeOnly;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.BeforeEach;

/** A cancel stops the DoFns even in the middle of a long run of elements. */
@StrobeOnly("The direct runner finishes its bundles")
class CancelTest {
  private static final int ELEMENTS = 1000;
  private static final AtomicInteger CALLS = new AtomicInteger();

  @BeforeEach
  void reset() {
    CALLS.set(0);
  }

  @InBothModes
  void whileABatchGroupingEmits(Job job) {
    job.with("--streaming=false", "--parallelism=1")
        .start(
            pipeline ->
                pipeline
                    .apply(GenerateSequence.from(0).to(ELEMENTS))
                    .apply(
                        WithKeys.of((Long number) -> number).withKeyType(TypeDescriptors.longs()))
                    .apply(GroupByKey.create())
                    .apply(ParDo.of(new WaitsForTheCancel())));
    assertNoCallFollowsTheCancel(job);
  }

  @InBothModes
  void whileOneElementFansOut(Job job) {
    job.with("--parallelism=1")
        .start(
            pipeline ->
                pipeline
                    .apply(Create.of(0L))
                    .apply(ParDo.of(new FanOut()))
                    .setCoder(VarLongCoder.of())
                    .apply(ParDo.of(new WaitsForTheCancel())));
    assertNoCallFollowsTheCancel(job);
  }

  @InBothModes
  void whileARestrictionClaimsWithoutOutput(Job job) {
    job.with("--streaming=false", "--parallelism=1")
        .start(pipeline -> pipeline.apply(Create.of(0L)).apply(ParDo.of(new Claims())));
    assertNoCallFollowsTheCancel(job);
  }

  private static void assertNoCallFollowsTheCancel(Job job) {
    job.await(() -> assertThat(CALLS).hasValue(1));
    job.stop();
    assertThat(CALLS).hasValue(1);
  }

  static final class FanOut extends DoFn<Long, Long> {
    @ProcessElement
    public void process(OutputReceiver<Long> output) {
      for (long number = 0; number < ELEMENTS; number++) {
        output.output(number);
      }
    }
  }

  static final class Claims extends DoFn<Long, Void> {
    @GetInitialRestriction
    public OffsetRange all() {
      return new OffsetRange(0, ELEMENTS);
    }

    @ProcessElement
    public void process(RestrictionTracker<OffsetRange, Long> tracker) {
      for (long next = tracker.currentRestriction().getFrom(); tracker.tryClaim(next); next++) {
        new WaitsForTheCancel().process();
      }
    }
  }

  static final class WaitsForTheCancel extends DoFn<Object, Void> {
    @ProcessElement
    public void process() {
      try {
        new CountDownLatch(CALLS.incrementAndGet() == 1 ? 1 : 0).await();
      } catch (InterruptedException e) {
        // Like most DoFns, it takes no notice.
      }
    }
  }
}
