package dev.strobe.validation.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.operators.poison.FailedCall;
import dev.strobe.runner.replay.SavedFailure;
import dev.strobe.state.FailureFiles;
import dev.strobe.validation.contract.PoisonAnywhereMatrix.Bug;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.LocalSpark;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** Failed calls and dead letters cross from Spark's executors to the driver, and back. */
@StrobeOnly("--cluster")
@Tag("own-jvm")
@ExtendWith(LocalSpark.class)
class PoisonOnSparkMatrix {
  private static final String ON_SPARK = "--cluster=" + LocalSpark.MASTER;

  @BeforeAll
  static void requireLoopbackOnly() {
    LocalSpark.requireLoopbackOnly();
  }

  @InBothModes
  void aStreamSetsRecordsAsideAndTakesThemBack(Job job) {
    new PoisonAnywhereMatrix().mapElementsAndItsKin(job.with(ON_SPARK));
  }

  @InBothModes
  void aBatchJobSetsRecordsAside(Job job) {
    PoisonAnywhereMatrix.inBatch(job.with(ON_SPARK), new Recording<>());
  }

  @InBothModes
  void theDriverSavesTheCallThatFails(Job job) {
    TestInput<Integer> feed = TestInput.ofIntegers().add(20).add(21);
    Bug bug = new Bug(21);
    job.with(ON_SPARK, "--maxRestarts=1")
        .withCheckpoint()
        .start(pipeline -> PoisonAnywhereMatrix.lambdas(pipeline.apply(feed.read()), bug));

    assertThat(job.awaitFailure()).hasCauseInstanceOf(NumberFormatException.class);
    FailedCall saved =
        SavedFailure.parse(FailureFiles.read(job.checkpoint().toString()).payload()).call();
    assertThat(saved.isExact()).isTrue();
    assertThat(saved.element().value()).containsExactly(21);
  }
}
