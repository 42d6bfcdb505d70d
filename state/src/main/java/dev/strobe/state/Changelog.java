package dev.strobe.state;

import dev.strobe.state.format.ByteWriter;
import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileKind;
import dev.strobe.state.format.Section;
import dev.strobe.state.format.SectionInput;
import dev.strobe.state.rocksdb.KeyValue;
import dev.strobe.state.rocksdb.KeyValueWriter;
import dev.strobe.state.scratch.ScratchFolder;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One store's writes between two seals, in order. It spills to the scratch folder when it is large,
 * and becomes one section of the commit's changelog file.
 *
 * <pre>
 * payload     = predecessor? (put | delete | deleteRange)*
 * predecessor = 4:u8 section:bytes              (a section as in {@link CommitRecord})
 * put         = 1:u8 keyGroup:varint key:bytes value:bytes
 * delete      = 2:u8 key:bytes
 * deleteRange = 3:u8 from:bytes to:bytes
 * bytes       = length:varint byte*
 * </pre>
 *
 * No record depends on what the store held before it, so replaying one twice does no harm. The
 * predecessor is the store's changelog before this one. It leads a {@link Replica} to changelogs
 * that a snapshot has replaced, and a restore ignores it.
 */
final class Changelog implements Content {
  private static final int PUT = 1;
  private static final int DELETE = 2;
  private static final int DELETE_RANGE = 3;
  private static final int PREDECESSOR = 4;

  // The time that a record takes to replay, as the number of bytes that take as long.
  private static final int POINT_COST = 64;
  private static final int RANGE_COST = 512;

  private final ScratchFolder scratch;
  private final int heapLimit;

  /** The records between the spill file and the tail, including values that were not copied. */
  private final List<Content> held = new ArrayList<>();

  private long heldBytes;
  private ByteWriter tail = new ByteWriter(0);
  private @Nullable Path spillFile;
  private long spilledBytes;
  private long recordCosts;
  private boolean discarded;

  Changelog(ScratchFolder scratch, int heapLimit) {
    this.scratch = scratch;
    this.heapLimit = heapLimit;
  }

  /** Applies a stored changelog to a store, and returns its {@link #replayCost}. */
  static long replay(SectionInput in, KeyValueWriter contents) throws IOException {
    long cost = 0;
    while (in.hasRemaining()) {
      int type = in.readByte();
      switch (type) {
        case PUT -> contents.put(new KeyValue(in.readVarint(), in.readSized(), in.readSized()));
        case DELETE -> contents.delete(in.readSized());
        case DELETE_RANGE -> contents.deleteRange(in.readSized(), in.readSized());
        case PREDECESSOR -> in.readSized();
        default -> throw in.malformed();
      }
      cost += type == DELETE_RANGE ? RANGE_COST : POINT_COST;
    }
    return cost + in.length();
  }

  static @Nullable Section readPredecessor(SectionInput in) throws IOException {
    if (in.readByte() != PREDECESSOR) {
      return null;
    }
    try {
      return CommitRecord.readSection(FileKind.CHANGELOG, ByteBuffer.wrap(in.readSized()));
    } catch (BufferUnderflowException e) {
      throw in.malformed();
    }
  }

  /** The section to store. Only the commit knows where the predecessor went. */
  Content after(@Nullable Section predecessor) {
    if (predecessor == null) {
      return this;
    }
    return out -> {
      ByteArrayOutputStream section = new ByteArrayOutputStream();
      CommitRecord.writeSection(predecessor, new DataOutputStream(section));
      ByteWriter head = new ByteWriter(0);
      head.writeByte(PREDECESSOR);
      head.writeSized(section.toByteArray());
      head.writeTo(out);
      writeTo(out);
    };
  }

  void put(KeyValue entry) {
    tail.writeByte(PUT);
    tail.writeVarint(entry.keyGroup());
    tail.writeSized(entry.key());
    tail.writeSized(entry.value());
    endRecord(POINT_COST);
  }

  /** For a value that stays on the heap anyway, and so needs neither a copy nor a spill. */
  void putShared(KeyValue entry) {
    byte[] value = entry.value();
    tail.writeByte(PUT);
    tail.writeVarint(entry.keyGroup());
    tail.writeSized(entry.key());
    tail.writeVarint(value.length);
    held.add(tail);
    held.add(out -> out.write(value));
    heldBytes += tail.size() + (long) value.length;
    tail = new ByteWriter(0);
    recordCosts += POINT_COST;
  }

  void delete(byte[] key) {
    tail.writeByte(DELETE);
    tail.writeSized(key);
    endRecord(POINT_COST);
  }

  void deleteRange(byte[] from, byte[] to) {
    tail.writeByte(DELETE_RANGE);
    tail.writeSized(from);
    tail.writeSized(to);
    endRecord(RANGE_COST);
  }

  long sizeInBytes() {
    return spilledBytes + heldBytes + tail.size();
  }

  /** The size, plus an allowance for each record: a measure of the time that a replay takes. */
  long replayCost() {
    return sizeInBytes() + recordCosts;
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    if (discarded) {
      throw new IllegalStateException("These changes belong to a commit that already failed");
    }
    if (spillFile != null && Files.copy(spillFile, out) != spilledBytes) {
      throw new IllegalStateException("The scratch file " + spillFile + " was changed");
    }
    writeUnspilled(out);
  }

  private void writeUnspilled(OutputStream out) throws IOException {
    for (Content part : held) {
      part.writeTo(out);
    }
    tail.writeTo(out);
  }

  private void forgetUnspilled() {
    held.clear();
    heldBytes = 0;
    tail = new ByteWriter(0);
  }

  void discard() {
    discarded = true;
    forgetUnspilled();
    if (spillFile != null) {
      ScratchFolder.delete(spillFile);
    }
  }

  private void endRecord(int cost) {
    recordCosts += cost;
    if (tail.size() > heapLimit) {
      spill();
    }
  }

  private void spill() {
    Path file = spillFile == null ? scratch.newPath("changelog") : spillFile;
    spillFile = file;
    try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
      writeUnspilled(out);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot spill state changes to " + file, e);
    }
    spilledBytes = sizeInBytes();
    forgetUnspilled();
  }
}
