package dev.strobe.state.sort;

import dev.strobe.state.scratch.ScratchFolder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts entries by partition and then by key, as unsigned bytes, in bounded memory. One thread uses
 * it. It creates a file only if its buffer overflows.
 */
public final class ExternalSorter implements AutoCloseable {
  private final ScratchFolder scratch;
  private final int bufferBytes;
  private final List<SortedRun> runs = new ArrayList<>();
  private SortBuffer buffer;
  private @Nullable SpillFile file;

  public ExternalSorter(ScratchFolder scratch, int bufferBytes) {
    this.scratch = scratch;
    this.bufferBytes = bufferBytes;
    this.buffer = new SortBuffer(bufferBytes);
  }

  /**
   * Adds a copy of an entry.
   *
   * @param partition not negative
   * @param tag 16 bits that stay with the entry
   */
  public void add(int partition, byte[] key, int tag, byte[] value) {
    long bytes = (long) SortBuffer.HEADER_BYTES + key.length + value.length;
    if (bytes > bufferBytes / 2) {
      runs.add(file().write(partition, key, tag, value));
      return;
    }
    if (!buffer.hasRoomFor(bytes)) {
      spill();
    }
    buffer.add(partition, key, tag, value);
  }

  public boolean hasSpilled() {
    return file != null;
  }

  /** Moves what is buffered to disk, and frees the buffer. */
  public void releaseMemory() {
    spill();
    buffer = new SortBuffer(bufferBytes);
  }

  /** Ends the input. The result is valid until {@link #clear} or {@link #close}. */
  public SortResult finish() {
    buffer.sort();
    List<SortedRun> all = new ArrayList<>(runs);
    all.add(buffer);
    return new SortResult(all);
  }

  /** Drops all entries, and keeps the buffer for the next. */
  public void clear() {
    buffer.clear();
    runs.clear();
    SpillFile old = file;
    file = null;
    if (old != null) {
      old.close();
    }
  }

  @Override
  public void close() {
    buffer = new SortBuffer(bufferBytes);
    clear();
  }

  private void spill() {
    if (buffer.count() > 0) {
      buffer.sort();
      runs.add(file().write(buffer));
      buffer.clear();
    }
  }

  private SpillFile file() {
    if (file == null) {
      file = new SpillFile(scratch.newPath("sort"));
    }
    return file;
  }
}
