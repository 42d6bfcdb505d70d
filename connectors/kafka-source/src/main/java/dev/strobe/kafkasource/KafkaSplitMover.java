package dev.strobe.kafkasource;

import dev.strobe.connector.source.SourceMove;
import dev.strobe.connector.source.SourceMover;
import dev.strobe.connector.source.SourceSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.kafka.common.TopicPartition;

/** Moves the splits of KafkaIO's default reader. */
record KafkaSplitMover(UnboundedSource<?, ?> source) implements SourceMover<KafkaMark> {
  @Override
  public List<SourceSplit<KafkaMark>> move(List<SourceSplit<KafkaMark>> saved, SourceMove move) {
    KafkaInput input = KafkaInput.of(source);
    Map<TopicPartition, KafkaPosition> moved =
        new KafkaMover(input, move)
            .move(
                saved.stream()
                    .flatMap(split -> KafkaMark.positionsOf(split).stream())
                    .filter(position -> input.selects(position.partition()))
                    .toList());
    List<SourceSplit<KafkaMark>> splits = new ArrayList<>();
    for (SourceSplit<KafkaMark> split : saved) {
      List<KafkaPosition> positions = new ArrayList<>();
      long watermark = split.watermark();
      for (KafkaPosition old : KafkaMark.positionsOf(split)) {
        KafkaPosition now = moved.getOrDefault(old.partition(), old);
        positions.add(now);
        if (now.offset() < old.offset() && move.rewindsWatermarks()) {
          watermark = now.watermark();
        }
      }
      splits.add(
          split.mark() == null ? split : new SourceSplit<>(new KafkaMark(positions), watermark));
    }
    return splits;
  }
}
