package dev.strobe.benchmarks.takeover;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** How often each record was processed, by any process. A mapped file outlasts a kill. */
final class CallTally {
  static final int MOST_RECORDS = 1 << 26;

  private final ByteBuffer calls;

  CallTally(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      calls = channel.map(FileChannel.MapMode.READ_WRITE, 0, MOST_RECORDS);
    }
  }

  void add(int serial) {
    calls.put(serial, (byte) (calls.get(serial) + 1));
  }

  long repeatedBetween(int from, int to) {
    return IntStream.range(from, to).filter(serial -> calls.get(serial) > 1).count();
  }
}
