package dev.strobe.validation.suite;

import dev.strobe.validation.support.LocalSpark;
import dev.strobe.validation.support.StrobeOnly;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;

/** Beam's suite on Spark: a test or two of each feature, or all with {@code -DbeamTests=.}. */
@StrobeOnly("--cluster")
@ExtendWith(LocalSpark.class)
abstract class SparkSuite extends BeamSuite {
  private static final List<String> REPRESENTATIVE =
      List.of(
          "FlattenTest#testFlattenPCollections$",
          "GroupByKeyTest.*#testGroupByKeyMergingWindows$",
          "CombineTest.*#testSlidingWindowsCombine$",
          "ParDoTest.*#testParDoWithSideInputs$",
          "ParDoTest.*#testValueStateFixedWindows$",
          "ParDoTest.*#testEventTimeTimerUnbounded$",
          "ParDoTest.*#testSimpleProcessingTimerTimer$",
          "ParDoLifecycleTest#testTeardownCalledAfterExceptionInProcessElement$",
          "SplittableDoFnTest#testPairWithIndexBasicUnbounded$",
          "ViewTest#testWindowedSideInputFixedToFixed$",
          "TestStreamTest#testLateDataAccumulating$",
          "MetricsTest.*#testAllCommittedMetrics$",
          "PAssertTest#testContainsInAnyOrderFalse$");

  SparkSuite(String... options) {
    super(
        Stream.concat(Stream.of("--cluster=" + LocalSpark.MASTER), Stream.of(options))
            .toArray(String[]::new));
  }

  @Override
  final String defaultSelection() {
    return String.join("|", REPRESENTATIVE);
  }
}
