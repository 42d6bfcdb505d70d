package dev.strobe.flink.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.Content;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RangeStreamTest {
  private final byte[] file = new byte[1000];

  @Test
  void resumesWhereAConnectionBroke() throws IOException {
    new Random(1).nextBytes(file);
    try (InputStream in = new RangeStream(new Breaking(file, 70), "file", 100, 800)) {
      assertThat(in.readAllBytes()).isEqualTo(Arrays.copyOfRange(file, 100, 900));
    }
  }

  @Test
  void givesUpWhenNoConnectionGetsAnywhere() {
    assertThatThrownBy(new RangeStream(new Breaking(file, 0), "file", 100, 800)::readAllBytes)
        .hasMessage("Connection reset");
  }

  /** Each connection breaks after so many bytes. */
  private static final class Breaking implements CheckpointStorage {
    private final byte[] file;
    private final int after;

    Breaking(byte[] file, int after) {
      this.file = file;
      this.after = after;
    }

    @Override
    public InputStream read(String path) {
      return new FilterInputStream(new ByteArrayInputStream(file)) {
        private int left = after;

        @Override
        public int read(byte[] bytes, int from, int count) throws IOException {
          if (left == 0) {
            throw new IOException("Connection reset");
          }
          int read = in.read(bytes, from, Math.min(count, left));
          left -= read;
          return read;
        }
      };
    }

    @Override
    public String location() {
      return "breaking";
    }

    @Override
    public void create(String path, Content content) {
      throw new AssertionError("A savepoint is only read");
    }

    @Override
    public List<String> list(String folder) {
      return List.of("file");
    }

    @Override
    public void delete(String path) {
      throw new AssertionError("A savepoint is only read");
    }
  }
}
