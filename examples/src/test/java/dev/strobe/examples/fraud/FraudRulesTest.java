package dev.strobe.examples.fraud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.strobe.examples.testing.OutputFiles;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the fraud job's transforms compute, with Beam's direct runner as the reference. */
class FraudRulesTest {
  private final Pipeline pipeline =
      Pipeline.create(PipelineOptionsFactory.fromArgs("--runner=DirectRunner").create());
  private TestStream.Builder<Payment> script = TestStream.create(new PaymentCoder());

  @Test
  void flagsALargePaymentOnlyAfterThreeTinyOnesWithinAMinute() {
    tries("stolen", 1, 2, 3);
    Payment spree = pay("stolen", 500_00, 4);
    tries("stolen", 5);

    Payment overtook = pay("out of order", 900_00, 4);
    tries("out of order", 3, 2, 1);

    tries("too few", 1, 2);
    pay("too few", 900_00, 4);

    tries("too modest", 1, 2, 3);
    pay("too modest", 499_99, 4);

    pay("tiny afterwards", 900_00, 1);
    tries("tiny afterwards", 2, 3, 4);

    tries("too slow", 1, 30, 40);
    tries("remembered", 1, 30, 40, 50);
    watermark(61);
    pay("too slow", 900_00, 61);
    Payment afterATimer = pay("remembered", 900_00, 62);

    PAssert.that(pipeline.apply(script.advanceWatermarkToInfinity()).apply(new DetectCardTesting()))
        .containsInAnyOrder(spree, overtook, afterATimer);
    pipeline.run();
  }

  @Test
  void writesAFilePerMinuteAndAnotherForLatePayments(@TempDir Path folder) throws Exception {
    pay("a", 1_50, 0);
    pay("b", 2_05, 59);
    pay("a", 7_00, 60);
    watermark(70);
    pay("c", 10, 30);

    pipeline
        .apply(script.advanceWatermarkToInfinity())
        .apply(new WriteMerchantTotals(folder.toString()));
    pipeline.run();

    assertThat(OutputFiles.linesByName(folder))
        .containsOnly(
            entry("totals-1970-01-01T00-00Z.csv", csv("3.55")),
            entry("totals-1970-01-01T00-00Z-late-1.csv", csv("0.10")),
            entry("totals-1970-01-01T00-01Z.csv", csv("7.00")));
  }

  private static List<String> csv(String total) {
    return List.of("\"Fish, \"\"Chips\"\"\"," + total, "merchant,total");
  }

  private void tries(String card, int... seconds) {
    for (int second : seconds) {
      pay(card, 1_99, second);
    }
  }

  private Payment pay(String card, long cents, int second) {
    Instant time = Instant.ofEpochSecond(second);
    Payment payment = new Payment(card + "@" + second, card, "Fish, \"Chips\"", cents, time);
    script = script.addElements(TimestampedValue.of(payment, time));
    return payment;
  }

  private void watermark(int second) {
    script = script.advanceWatermarkTo(Instant.ofEpochSecond(second));
  }
}
