package dev.strobe.execution.exchange;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an epoch's records until the receiving stage runs: in memory while the job's allowance
 * lasts, then in a file. One instance serves all the channels from one task along one edge.
 */
final class StoredBuffering implements Buffering, AutoCloseable {
  private final AtomicLong allowance;
  private final Path path;
  private @Nullable RandomAccessFile file;
  private long fileLength;
  private int segmentsOnDisk;

  /** The allowance is the bytes of heap still free for all stored exchanges of the job. */
  StoredBuffering(AtomicLong allowance, Path path) {
    this.allowance = allowance;
    this.path = path;
  }

  @Override
  public void filled(Segment segment) {
    if (allowance.addAndGet(-segment.size()) < 0) {
      allowance.addAndGet(segment.size());
      spill(segment);
    }
  }

  private synchronized void spill(Segment segment) {
    try {
      if (file == null) {
        Files.createDirectories(path.getParent());
        file = new RandomAccessFile(path.toFile(), "rw");
      }
      file.seek(fileLength);
      file.write(segment.bytes, segment.start, segment.size());
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot spill to " + path + ". Free some space there, or set -Djava.io.tmpdir.", e);
    }
    segment.movedToDisk(fileLength);
    fileLength += segment.size();
    segmentsOnDisk++;
  }

  @Override
  public synchronized byte[] readBack(Segment segment) {
    if (segment.spillFreed) {
      throw new CancellationException("Another copy of this task has finished first");
    }
    byte[] bytes = new byte[segment.size()];
    try {
      RandomAccessFile source = requireNonNull(file);
      source.seek(segment.spillOffset);
      source.readFully(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the spill file " + path, e);
    }
    return bytes;
  }

  @Override
  public void consumed(Segment segment) {
    if (segment.spillOffset < 0) {
      allowance.addAndGet(segment.size());
    } else {
      freeSpilled(segment);
    }
  }

  private synchronized void freeSpilled(Segment segment) {
    segment.spillFreed = true;
    if (--segmentsOnDisk == 0) {
      close();
    }
  }

  @Override
  public synchronized void close() {
    try {
      if (file != null) {
        file.close();
        Files.deleteIfExists(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot delete the spill file " + path, e);
    } finally {
      file = null;
      fileLength = 0;
    }
  }
}
