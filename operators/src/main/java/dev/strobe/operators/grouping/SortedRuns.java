package dev.strobe.operators.grouping;

import dev.strobe.execution.operator.SpillFile;
import dev.strobe.operators.element.ByteSink;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;

/**
 * Entries that outgrew the heap, in scratch files that are each in order of a hash. Reading merges
 * the files, so that entries with one hash come together.
 *
 * <pre>a file: entries, each int hash, int length, bytes</pre>
 */
final class SortedRuns implements AutoCloseable {
  /** Bounds the open files and their buffers. More runs than this are first merged into fewer. */
  private static final int MAX_OPEN_RUNS = 256;

  private static final int BUFFER_BYTES = 32 * 1024;

  /** Takes entries in order of their hashes. The bytes are valid only during the call. */
  interface Visitor {
    void visit(int hash, byte[] bytes, int from, int to) throws IOException;
  }

  /** Gives a visitor entries in order of their hashes. */
  interface Entries {
    void showTo(Visitor visitor) throws IOException;
  }

  private record Run(SpillFile file, long entries) {}

  private final Supplier<SpillFile> scratch;
  private final Deque<Run> runs = new ArrayDeque<>();

  SortedRuns(Supplier<SpillFile> scratch) {
    this.scratch = scratch;
  }

  boolean isEmpty() {
    return runs.isEmpty();
  }

  void add(Entries entries) {
    SpillFile file = scratch.get();
    try (Writer writer = new Writer(file)) {
      entries.showTo(writer);
      runs.add(new Run(file, writer.entries));
    } catch (IOException e) {
      throw file.explain(e);
    }
  }

  /** Shows all entries to the visitor, and forgets them. */
  void drainTo(Visitor visitor) throws IOException {
    while (runs.size() > MAX_OPEN_RUNS) {
      int count = Math.min(MAX_OPEN_RUNS, runs.size() - MAX_OPEN_RUNS + 1);
      add(merged -> mergeOldest(count, merged));
    }
    mergeOldest(runs.size(), visitor);
  }

  private void mergeOldest(int count, Visitor visitor) throws IOException {
    List<Reader> opened = new ArrayList<>();
    PriorityQueue<Reader> heads = new PriorityQueue<>((a, b) -> Integer.compare(a.hash, b.hash));
    try {
      while (opened.size() < count) {
        Reader reader = new Reader(runs.remove());
        opened.add(reader);
        if (reader.next()) {
          heads.add(reader);
        }
      }
      for (Reader least = heads.poll(); least != null; least = heads.poll()) {
        visitor.visit(least.hash, least.bytes, 0, least.length);
        if (least.next()) {
          heads.add(least);
        }
      }
    } finally {
      for (Reader reader : opened) {
        reader.close();
      }
    }
  }

  @Override
  public void close() throws IOException {
    while (!runs.isEmpty()) {
      runs.remove().file().delete();
    }
  }

  private static final class Writer implements Visitor, AutoCloseable {
    private final OutputStream file;
    private final ByteSink buffer = new ByteSink(2 * BUFFER_BYTES);
    private long entries;

    Writer(SpillFile file) throws IOException {
      this.file = file.write();
    }

    @Override
    public void visit(int hash, byte[] bytes, int from, int to) throws IOException {
      buffer.writeInt(hash);
      buffer.writeInt(to - from);
      buffer.write(bytes, from, to - from);
      entries++;
      if (buffer.size() >= BUFFER_BYTES) {
        flush();
      }
    }

    private void flush() throws IOException {
      file.write(buffer.array(), 0, buffer.size());
      buffer.reset();
    }

    @Override
    public void close() throws IOException {
      try (file) {
        flush();
      }
    }
  }

  private static final class Reader {
    private final DataInputStream in;
    private final ByteBuffer header = ByteBuffer.allocate(2 * Integer.BYTES);
    private long unread;
    private int hash;
    private byte[] bytes = new byte[256];
    private int length;

    Reader(Run run) throws IOException {
      this.in = new DataInputStream(new BufferedInputStream(run.file().read(), BUFFER_BYTES));
      this.unread = run.entries();
    }

    boolean next() throws IOException {
      if (unread-- == 0) {
        return false;
      }
      in.readFully(header.array());
      hash = header.getInt(0);
      length = header.getInt(Integer.BYTES);
      if (length > bytes.length) {
        bytes = new byte[length + length / 4];
      }
      in.readFully(bytes, 0, length);
      return true;
    }

    void close() throws IOException {
      in.close();
    }
  }
}
