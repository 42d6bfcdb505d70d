package dev.strobe.flink.source;

import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.operators.beam.SerialVersions;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.source.ForeignSplit;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.Source;
import org.jspecify.annotations.Nullable;

/** A source with its mark, in any of the forms in which Beam's Flink runner saves one. */
final class SavedSplit implements ForeignSplit {
  /** A serialized object, whose sources are deserialized at most once. */
  private static final class Sources {
    private final byte[] bytes;
    private @Nullable List<Source<?>> all;

    Sources(byte[] bytes) {
      this.bytes = bytes;
    }

    Source<?> get(int index) throws IOException {
      if (all == null) {
        all = SourceInput.sourcesIn(bytes);
      }
      if (index >= all.size()) {
        throw new IOException("a split has no source");
      }
      return all.get(index);
    }
  }

  private final SerialOutline.Node outline;
  private final Sources sources;
  private final int index;
  private final byte @Nullable [] mark;
  private final long watermark;

  private SavedSplit(
      SerialOutline.Node outline,
      Sources sources,
      int index,
      byte @Nullable [] mark,
      long watermark) {
    this.outline = outline;
    this.sources = sources;
    this.index = index;
    this.mark = mark;
    this.watermark = watermark;
  }

  /** Reads every {@code FlinkSourceSplit} in a serialized object. */
  static List<SavedSplit> allIn(byte[] bytes, SerialOutline outline) throws IOException {
    Sources sources = new Sources(bytes);
    List<SavedSplit> splits = new ArrayList<>();
    for (SerialOutline.Node split : outline.objectsOf(FlinkSourceSplit.ORIGINAL)) {
      if (!(split.fields.get("beamSplitSource") instanceof SerialOutline.Node source)) {
        throw new IOException("a split has no source");
      }
      byte[] mark = split.fields.get("splitState") instanceof byte[] state ? state : null;
      splits.add(new SavedSplit(source, sources, splits.size(), mark, START_OF_TIME));
    }
    return splits;
  }

  /** Reads a serialized source and the mark after it, if any. */
  static SavedSplit ofPair(byte[] bytes) throws IOException {
    SerialOutline outline = new SerialOutline(bytes);
    byte[] mark = Arrays.copyOfRange(bytes, outline.length(), bytes.length);
    return new SavedSplit(
        outline.root(), new Sources(bytes), 0, mark.length == 0 ? null : mark, START_OF_TIME);
  }

  /** Reads a serialized source, then a byte that says if a mark follows, and last a watermark. */
  static SavedSplit ofRestriction(byte[] bytes) throws IOException {
    SerialOutline outline = new SerialOutline(bytes);
    int end = bytes.length - Long.BYTES;
    if (outline.length() >= end) {
      throw new IOException("a restriction is cut short");
    }
    byte[] mark =
        bytes[outline.length()] == 0 ? null : Arrays.copyOfRange(bytes, outline.length() + 1, end);
    long watermark = new ByteSource(bytes, end, bytes.length).readSortableLong();
    return new SavedSplit(outline.root(), new Sources(bytes), 0, mark, watermark);
  }

  @Override
  public String className() {
    return outline.className;
  }

  @Override
  public OptionalLong number(String field) {
    return outline.fields.get(field) instanceof Long value
        ? OptionalLong.of(value)
        : OptionalLong.empty();
  }

  @Override
  public Source<?> source() throws IOException {
    return sources.get(index);
  }

  @Override
  public <MarkT> @Nullable MarkT mark(Coder<MarkT> coder) throws IOException {
    if (mark == null) {
      return null;
    }
    try {
      ByteArrayInputStream in = new ByteArrayInputStream(SerialVersions.renew(mark));
      MarkT decoded = coder.decode(in);
      if (in.available() > 0) {
        throw new IOException("a checkpoint mark is longer than its coder expects");
      }
      return decoded;
    } catch (RuntimeException | OutOfMemoryError e) {
      // Beam's coders allocate whatever length they read.
      throw new IOException("a checkpoint mark does not fit its coder: " + e, e);
    }
  }

  @Override
  public long watermark() {
    return watermark;
  }
}
