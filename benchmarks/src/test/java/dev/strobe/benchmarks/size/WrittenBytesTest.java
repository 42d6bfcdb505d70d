package dev.strobe.benchmarks.size;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WrittenBytesTest {
  @Test
  void countsEachByteOnce(@TempDir Path folder) throws IOException {
    var written = new WrittenBytes(folder);
    Path temporary = Files.write(folder.resolve("first.tmp"), new byte[10]);
    assertThat(written.poll()).isZero();

    Path first = Files.move(temporary, folder.resolve("first"));
    assertThat(written.poll()).isEqualTo(10);

    Files.delete(first);
    Files.write(folder.resolve("second"), new byte[3]);
    assertThat(written.poll()).isEqualTo(3);
    assertThat(written.poll()).isZero();
  }
}
