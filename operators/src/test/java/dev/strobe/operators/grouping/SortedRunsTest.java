package dev.strobe.operators.grouping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.operator.SpillFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedRunsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 700})
  void everyEntryComesOnceAndInOrderOfItsHash(int runCount) throws IOException {
    Random random = new Random(runCount);
    SortedRuns runs =
        new SortedRuns(() -> new SpillFile(folder.resolve("run-" + random.nextLong())));
    List<String> written = new ArrayList<>();
    for (int i = 0; i < runCount; i++) {
      runs.add(
          run -> {
            for (int hash : random.ints(random.nextInt(20), -50, 50).sorted().toArray()) {
              String text = "x".repeat(random.nextInt(600)) + written.size();
              written.add(hash + text);
              run.visit(hash, text.getBytes(UTF_8), 0, text.length());
            }
          });
    }

    List<Integer> hashes = new ArrayList<>();
    List<String> read = new ArrayList<>();
    runs.drainTo(
        (hash, bytes, from, to) -> {
          hashes.add(hash);
          read.add(hash + new String(bytes, from, to - from, UTF_8));
        });

    assertThat(hashes).isSorted();
    assertThat(new TreeSet<>(read)).hasSameSizeAs(read).isEqualTo(new TreeSet<>(written));
    assertThat(folder).isEmptyDirectory();
  }
}
