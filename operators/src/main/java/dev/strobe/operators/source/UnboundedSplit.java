package dev.strobe.operators.source;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.util.SerializableUtils;
import org.jspecify.annotations.Nullable;

/**
 * One split of an unbounded source, and how far it has been read.
 *
 * <pre>
 * varint index, long watermark, string position, sized Java-serialized source,
 * byte 0, or byte 1 and the sized mark
 * </pre>
 *
 * @param position the mark in its own words, for those who lack its class
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record UnboundedSplit(
    int index, long watermark, String position, byte[] source, byte @Nullable [] mark) {
  private static final int MAX_POSITION_LENGTH = 4000;

  /** A split whose reader is at the mark, or has not started if there is none. */
  static UnboundedSplit at(
      int index,
      long watermark,
      UnboundedSource<?, ?> split,
      byte[] serializedSplit,
      UnboundedSource.@Nullable CheckpointMark mark)
      throws CoderException {
    String position = mark == null ? "not started" : MarkText.of(mark);
    return new UnboundedSplit(
        index,
        watermark,
        position.substring(0, Math.min(position.length(), MAX_POSITION_LENGTH)),
        serializedSplit,
        encodeMark(split, mark));
  }

  UnboundedSplit withWatermark(long later) {
    return new UnboundedSplit(index, later, position, source, mark);
  }

  byte[] encode() {
    ByteSink out = new ByteSink();
    out.writeVarLong(index);
    out.writeLong(watermark);
    out.writeString(position);
    out.writeSized(source);
    out.writeBoolean(mark != null);
    if (mark != null) {
      out.writeSized(mark);
    }
    return out.toByteArray();
  }

  public static UnboundedSplit decode(byte[] bytes) {
    ByteSource in = new ByteSource(bytes);
    return new UnboundedSplit(
        in.readVarInt(),
        in.readLong(),
        in.readString(),
        in.readSized(),
        in.readBoolean() ? in.readSized() : null);
  }

  UnboundedSource<?, ?> decodeSource(String transform) {
    try {
      return (UnboundedSource<?, ?>) SerializableUtils.deserializeFromByteArray(source, transform);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Split %d of \"%s\" cannot be read from the checkpoint, as its class has changed. Resume with the version of the source that wrote it."
              .formatted(index, transform),
          e);
    }
  }

  <MarkT extends UnboundedSource.CheckpointMark> @Nullable MarkT decodeMark(
      UnboundedSource<?, MarkT> of) throws CoderException {
    return mark == null ? null : CoderUtils.decodeFromByteArray(of.getCheckpointMarkCoder(), mark);
  }

  @SuppressWarnings("unchecked") // A source's marks are of its type.
  private static byte @Nullable [] encodeMark(
      UnboundedSource<?, ?> of, UnboundedSource.@Nullable CheckpointMark mark)
      throws CoderException {
    if (mark == null) {
      return null;
    }
    var coder = (Coder<UnboundedSource.CheckpointMark>) of.getCheckpointMarkCoder();
    return coder == null ? null : CoderUtils.encodeToByteArray(coder, mark);
  }
}
