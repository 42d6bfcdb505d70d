package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A write that Flink has left with unfinished files, and that now writes to another folder. */
class FileWritesTest {
  private static final String LEAVE = "{\"Write/WriteFiles\":\"\"}";
  private static final String TAKE = "Write/WriteFiles:tempDirectory";

  @TempDir Path folder;

  private StoppedJob job;
  private String elsewhere;

  @BeforeEach
  void openTheSavepoint() throws IOException {
    job = Fixtures.open("unsharded-files");
    elsewhere = "--filesFolder=" + folder;
  }

  @Test
  void isRefusedWithBothMendsAndNoNoteOnItsInnerSteps() {
    assertThatThrownBy(() -> job.finishOnStrobe(elsewhere))
        .hasMessageContainingAll("would move Flink's unfinished files", LEAVE, TAKE)
        .hasMessageNotContaining("without state");
  }

  @Test
  void leavesTheFilesInATrial() throws Exception {
    List<String> unfinished = linesIn(job.folder().resolve("files/.temp-beam"));

    job.finishOnStrobe(elsewhere, "--transformNameMapping=" + LEAVE);

    assertThat(linesIn(folder)).isNotEmpty().doesNotContainAnyElementsOf(unfinished);
  }

  @Test
  void takesTheFilesAlongIfTheChangeIsAccepted() throws Exception {
    List<String> output = job.finishOnStrobe(elsewhere, "--acceptChange=" + TAKE);

    linesIn(folder).forEach(line -> output.add("file|" + line + "|elsewhere"));
    job.assertCompletedBy(output);
  }

  private static List<String> linesIn(Path folder) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path file : Trees.files(folder)) {
      lines.addAll(Files.readAllLines(file));
    }
    return lines;
  }
}
