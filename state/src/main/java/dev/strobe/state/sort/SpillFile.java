package dev.strobe.state.sort;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.strobe.state.scratch.ScratchFolder;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/** A scratch file that holds sorted runs back to back, so that any number need one descriptor. */
final class SpillFile implements AutoCloseable {
  /** A channel keeps a native buffer as large as its largest transfer. */
  private static final int MAX_TRANSFER_BYTES = 256 << 10;

  private final Path path;
  private final FileChannel channel;
  private final ByteBuffer unwritten = ByteBuffer.allocate(MAX_TRANSFER_BYTES);
  private long size;

  SpillFile(Path path) {
    this.path = path;
    try {
      channel = FileChannel.open(path, CREATE_NEW, READ, WRITE);
    } catch (IOException e) {
      throw failure("create", e);
    }
  }

  SortedRun write(SortBuffer sorted) {
    long start = size;
    Sampler sampler = new Sampler(sorted);
    for (int rank = 0; rank < sorted.count(); rank++) {
      int offset = sorted.offsetAt(rank);
      sampler.pass(offset);
      append(sorted.array(), offset, sorted.sizeOf(offset));
    }
    flush();
    return new SpilledRun(this, start, size, sampler.samples());
  }

  /** Writes a run of one entry. */
  SortedRun write(int partition, byte[] key, int tag, byte[] value) {
    long start = size;
    SortBuffer.putHeader(unwritten, partition, key, tag, value);
    append(key, 0, key.length);
    append(value, 0, value.length);
    flush();
    return new SpilledRun(this, start, size, List.of());
  }

  void read(long position, byte[] into, int offset, int length) {
    try {
      for (int done = 0; done < length; ) {
        int wanted = Math.min(length - done, MAX_TRANSFER_BYTES);
        int count = channel.read(ByteBuffer.wrap(into, offset + done, wanted), position + done);
        if (count < 0) {
          throw new EOFException();
        }
        done += count;
      }
    } catch (IOException e) {
      throw failure("read", e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw failure("close", e);
    } finally {
      ScratchFolder.delete(path);
    }
  }

  private void append(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      if (!unwritten.hasRemaining()) {
        flush();
      }
      int count = Math.min(length - done, unwritten.remaining());
      unwritten.put(bytes, offset + done, count);
      done += count;
    }
  }

  private void flush() {
    try {
      for (unwritten.flip(); unwritten.hasRemaining(); ) {
        size += channel.write(unwritten);
      }
      unwritten.clear();
    } catch (IOException e) {
      throw failure("write", e);
    }
  }

  private UncheckedIOException failure(String verb, IOException cause) {
    return new UncheckedIOException(
        "Cannot %s the scratch file %s (%s). If its disk is full, set -Djava.io.tmpdir."
            .formatted(verb, path, cause),
        cause);
  }
}
