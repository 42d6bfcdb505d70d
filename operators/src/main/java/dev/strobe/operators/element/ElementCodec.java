package dev.strobe.operators.element;

import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.CausedByDrain;
import org.joda.time.Instant;

/**
 * Encodes an element with its metadata, for one thread.
 *
 * <pre>
 * long timestamp, windows (see {@link WindowsCodec}), byte flags,
 * as flagged: pane, string record id, long record offset, string value kind,
 * sized value
 * </pre>
 *
 * The tracing context is not encoded.
 */
public final class ElementCodec<T> {
  /** An element's timestamp and windows. */
  public record Header(long timestamp, List<BoundedWindow> windows) {}

  private static final int PANE = 1;
  private static final int RECORD_ID = 2;
  private static final int RECORD_OFFSET = 4;
  private static final int DRAINED = 8;
  private static final int VALUE_KIND = 16;
  private static final Codec<PaneInfo> PANES = Codec.of(PaneInfo.PaneInfoCoder.INSTANCE);

  private final Codec<T> values;
  private final WindowsCodec windows;

  public ElementCodec(ElementType<T> type) {
    this(type.coder(), type.windowCoder());
  }

  public ElementCodec(Coder<T> coder, Coder<BoundedWindow> windowCoder) {
    this.values = Codec.of(coder);
    this.windows = new WindowsCodec(windowCoder);
  }

  /** Copies an element, and has the function replace its encoded value. */
  public void copy(ByteSource in, UnaryOperator<byte[]> replace, ByteSink out) {
    int from = in.position();
    Header unused = skipToValue(in);
    out.write(in.array(), from, in.position() - from);
    out.writeSized(replace.apply(in.readSized()));
  }

  public void write(Element<T> element, ByteSink out) {
    out.writeLong(element.getTimestamp().getMillis());
    windows.write(element.getWindows(), out);
    writeMetadata(element.metadata(), out);
    values.writeSized(element.getValue(), out);
  }

  public Element<T> read(ByteSource in) {
    Instant timestamp = Instant.ofEpochMilli(in.readLong());
    Collection<BoundedWindow> elementWindows = windows.read(in);
    Metadata metadata = readMetadata(in);
    return new Element<>(values.readSized(in), timestamp, elementWindows, metadata);
  }

  /** Skips an element without decoding its value. */
  Header skip(ByteSource in) {
    Header header = skipToValue(in);
    in.take(in.readLength());
    return header;
  }

  private Header skipToValue(ByteSource in) {
    Header header = new Header(in.readLong(), windows.read(in));
    Metadata unused = readMetadata(in);
    return header;
  }

  public static void writeMetadata(Metadata metadata, ByteSink out) {
    String recordId = metadata.recordId();
    Long recordOffset = metadata.recordOffset();
    int flags =
        (metadata.pane().equals(PaneInfo.NO_FIRING) ? 0 : PANE)
            | (recordId == null ? 0 : RECORD_ID)
            | (recordOffset == null ? 0 : RECORD_OFFSET)
            | (metadata.causedByDrain() == CausedByDrain.NORMAL ? 0 : DRAINED)
            | (metadata.kind() == ChangeKind.INSERT ? 0 : VALUE_KIND);
    out.write(flags);
    if ((flags & PANE) != 0) {
      PANES.write(metadata.pane(), out);
    }
    if (recordId != null) {
      out.writeString(recordId);
    }
    if (recordOffset != null) {
      out.writeLong(recordOffset);
    }
    if ((flags & VALUE_KIND) != 0) {
      out.writeString(metadata.kind().name());
    }
  }

  public static Metadata readMetadata(ByteSource in) {
    int flags = in.readByte();
    if (flags == 0) {
      return Metadata.NONE;
    }
    return new Metadata(
        (flags & PANE) == 0 ? PaneInfo.NO_FIRING : PANES.read(in),
        (flags & RECORD_ID) == 0 ? null : in.readString(),
        (flags & RECORD_OFFSET) == 0 ? null : Long.valueOf(in.readLong()),
        (flags & DRAINED) == 0 ? CausedByDrain.NORMAL : CausedByDrain.CAUSED_BY_DRAIN,
        (flags & VALUE_KIND) == 0 ? ChangeKind.INSERT : ChangeKind.valueOf(in.readString()),
        null);
  }
}
