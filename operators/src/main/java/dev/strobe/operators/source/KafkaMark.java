package dev.strobe.operators.source;

import static java.util.stream.Collectors.joining;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.kafka.common.TopicPartition;

/**
 * All that a checkpoint holds of a Kafka split.
 *
 * <pre>
 * for each partition: string topic, varint partition, long next offset, long watermark,
 *   string topic id, boolean gone
 * </pre>
 *
 * @param beams KafkaIO's own mark, which may commit the offsets to a consumer group
 */
record KafkaMark(List<KafkaPosition> positions, CheckpointMark beams) implements CheckpointMark {
  /** A mark is stored on its own, so it is read to the end of its stream. */
  static final class Coder extends AtomicCoder<KafkaMark> {
    private static final long serialVersionUID = 1L;

    @Override
    public void encode(KafkaMark mark, OutputStream stream) throws IOException {
      ByteSink out = new ByteSink();
      for (KafkaPosition position : mark.positions()) {
        out.writeString(position.partition().topic());
        out.writeVarLong(position.partition().partition());
        out.writeLong(position.offset());
        out.writeLong(position.watermark());
        out.writeString(position.topicId());
        out.writeBoolean(position.gone());
      }
      stream.write(out.array(), 0, out.size());
    }

    @Override
    public KafkaMark decode(InputStream stream) throws IOException {
      List<KafkaPosition> positions = new ArrayList<>();
      for (ByteSource in = new ByteSource(stream.readAllBytes()); in.hasMore(); ) {
        TopicPartition partition = new TopicPartition(in.readString(), in.readVarInt());
        positions.add(
            new KafkaPosition(
                partition, in.readLong(), in.readLong(), in.readString(), in.readBoolean()));
      }
      return new KafkaMark(positions);
    }
  }

  KafkaMark(List<KafkaPosition> positions) {
    this(positions, NOOP_CHECKPOINT_MARK);
  }

  @Override
  public void finalizeCheckpoint() throws IOException {
    beams.finalizeCheckpoint();
  }

  @Override
  public String toString() {
    return positions.stream().map(KafkaPosition::toString).collect(joining(", "));
  }
}
