package dev.strobe.flinktests;

import static dev.strobe.flinktests.EndlessRun.numbers;
import static dev.strobe.flinktests.EndlessRun.upTo;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.flinktests.scenarios.SourceKinds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each kind of input goes on where Flink stopped. */
class SourcesTest {
  private static final String FIXTURE = "sources";

  /** Returns the whole output, once the named further inputs have recorded something too. */
  static List<String> assertGoesOn(StoppedJob job, List<String> further, String... options)
      throws IOException {
    List<Long> counted = numbers(job.before(), "sequence");
    long wanted = counted.get(counted.size() - 1) + SourceKinds.END;
    int ticked = numbers(job.before(), "ticks").size();
    List<String> output =
        EndlessRun.until(
            job,
            lines ->
                SourceKinds.COUNTERS.stream()
                        .allMatch(name -> numbers(lines, name).containsAll(upTo(SourceKinds.END)))
                    && further.stream().noneMatch(name -> numbers(lines, name).isEmpty())
                    && numbers(lines, "sequence").containsAll(upTo(wanted))
                    && numbers(lines, "ticks").size() > ticked,
            options);
    for (String name : SourceKinds.COUNTERS) {
      assertThat(numbers(output, name)).as(name).isEqualTo(upTo(SourceKinds.END));
    }
    assertThat(numbers(output, "one")).isEqualTo(upTo(1));
    assertThat(numbers(output, "three")).isEqualTo(upTo(3));
    assertThat(numbers(output, "sequence")).doesNotHaveDuplicates();
    List<Long> ticks = numbers(output, "ticks");
    assertThat(ticks)
        .isEqualTo(
            upTo(ticks.size()).stream()
                .map(i -> ticks.get(0) + i * SourceKinds.TICK_MILLIS)
                .toList());
    assertThat(output).anyMatch(line -> line.startsWith("unbounded|9|1000..1500|1009|"));
    return output;
  }

  @Test
  void oldInputsGoOnAndNewOnesRun(@TempDir Path checkpoint) throws IOException {
    List<String> output =
        assertGoesOn(
            Fixtures.open(FIXTURE),
            List.of("new one", "new two"),
            "--argument=added",
            "--checkpointLocation=" + checkpoint);

    assertThat(numbers(output, "new one")).isEqualTo(upTo(1));
    for (Path file : Trees.files(checkpoint)) {
      assertThat(Files.readString(checkpoint.resolve(file), ISO_8859_1)).doesNotContain("-Pw-");
    }
  }

  @Test
  void readsThatFlinkRanInSplittableDoFnsGoOn() throws IOException {
    assertGoesOn(Fixtures.open("sources-wrapped"), List.of());
  }

  @Test
  void refusesAnotherTopic() {
    assertThatThrownBy(() -> Fixtures.open(FIXTURE).pipeline("--argument=topic").run())
        .hasMessageContainingAll(
            "\"Queue\"", "changed in \"topic\"", "--acceptChange='Queue:topic'");
  }

  @Test
  void refusesASequenceThatStartsElsewhere() {
    assertThatThrownBy(() -> Fixtures.open(FIXTURE).pipeline("--argument=start").run())
        .hasMessageContaining("the sequence starts at another number");
  }

  @Test
  void refusesToRunARenamedCreateAgain() {
    assertThatThrownBy(() -> Fixtures.open(FIXTURE).pipeline("--argument=renamed").run())
        .hasMessageContainingAll("\"Single/", "\"Triple/", "under another name");
  }
}
