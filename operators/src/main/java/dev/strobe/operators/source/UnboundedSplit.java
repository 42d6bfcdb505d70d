package dev.strobe.operators.source;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import org.jspecify.annotations.Nullable;

/**
 * One split of an unbounded source, and how far it has been read.
 *
 * <pre>varint index, long watermark, sized Java-serialized source, byte 0 or byte 1 and sized mark
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record UnboundedSplit(int index, long watermark, byte[] source, byte @Nullable [] mark) {
  byte[] encode() {
    ByteSink out = new ByteSink();
    out.writeVarLong(index);
    out.writeLong(watermark);
    out.writeSized(source);
    out.writeBoolean(mark != null);
    if (mark != null) {
      out.writeSized(mark);
    }
    return out.toByteArray();
  }

  static UnboundedSplit decode(byte[] bytes) {
    ByteSource in = new ByteSource(bytes);
    return new UnboundedSplit(
        in.readVarInt(), in.readLong(), in.readSized(), in.readBoolean() ? in.readSized() : null);
  }
}
