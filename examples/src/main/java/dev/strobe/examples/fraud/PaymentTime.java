package dev.strobe.examples.fraud;

import java.util.Optional;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.TimestampPolicy;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Event time in one partition. The watermark trails the newest payment, or the clock once the
 * partition is read to its end. Unlike KafkaIO's {@code withCreateTime}, it does so for a partition
 * that was never written too, which would otherwise keep every minute open for ever.
 */
final class PaymentTime extends TimestampPolicy<byte[], byte[]> {
  private static final Duration DISORDER = Duration.standardSeconds(5);

  private Instant watermark;

  PaymentTime(Optional<Instant> restoredWatermark) {
    watermark = restoredWatermark.orElse(BoundedWindow.TIMESTAMP_MIN_VALUE);
  }

  @Override
  public Instant getTimestampForRecord(
      PartitionContext partition, KafkaRecord<byte[], byte[]> record) {
    // One till with its clock set to next year must not close every minute until then.
    Instant time = Instant.ofEpochMilli(Math.min(record.getTimestamp(), Instant.now().getMillis()));
    trail(time);
    return time;
  }

  @Override
  public Instant getWatermark(PartitionContext partition) {
    if (partition.getMessageBacklog() == 0) {
      trail(partition.getBacklogCheckTime());
    }
    return watermark;
  }

  private void trail(Instant time) {
    Instant candidate = time.minus(DISORDER);
    if (candidate.isAfter(watermark)) {
      watermark = candidate;
    }
  }
}
