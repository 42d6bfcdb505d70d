package dev.strobe.flinktests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of {@code bin/strobe} on a savepoint of Flink's. Each needs a JVM of its own. */
class CheckCommandMatrix {
  /** The main class of the job. */
  public static final class Job {
    private Job() {}

    public static void main(String[] args) {
      Scenarios.pipeline(args).run();
    }
  }

  @TempDir Path folder;

  private StoppedJob job;
  private Path metadata;

  @BeforeEach
  void openTheSavepoint() throws IOException {
    job = Fixtures.open("named-2.0");
    metadata = job.savepoint().resolve("_metadata");
  }

  @Test
  void checkListsWhatWouldMoveAndChangesNothing() throws IOException {
    byte[] before = Files.readAllBytes(metadata);
    Path checkpoint = folder.resolve("checkpoint");

    String output = check(0, "--checkpointLocation=" + checkpoint);

    JsonNode verdict = new JsonMapper().readTree(output.substring(output.indexOf("{\"fits\"")));
    assertThat(verdict.get("moves"))
        .allMatch(move -> move.get("bytes").asLong() > 0)
        .map(move -> move.get("transform").asText() + " " + move.get("keys"))
        .containsExactlyInAnyOrder("Read 0", "Sum 3", "Count 3");
    assertThat(verdict.get("notes")).isEmpty();
    assertThat(checkpoint).doesNotExist();
    assertThat(metadata).hasBinaryContent(before);
  }

  @Test
  void checkFindsStateWithoutAnOwner() throws IOException {
    assertThat(check(3, "--argument=removed")).contains("--dropState='Count'");
  }

  @Test
  void checkFindsStateThatCannotBeDecoded() throws IOException {
    // A namespace's characters are stored as they are.
    String bytes = Files.readString(metadata, ISO_8859_1);
    assertThat(bytes).contains("gAAAAAAAAfT0Aw");
    Files.writeString(metadata, bytes.replace("gAAAAAAAAfT0Aw", "gAAAAAAAAfT0!!"), ISO_8859_1);

    assertThat(check(3)).contains("Sum", "cannot be converted");
  }

  @Test
  void checkReportsATruncatedSavepointAsDamage() throws IOException {
    Files.writeString(
        metadata, Files.readString(metadata, ISO_8859_1).substring(0, 99), ISO_8859_1);

    assertThat(check(1)).contains(metadata + " is damaged");
  }

  @Test
  void otherCommandsSayWhatToDo() throws IOException {
    assertThat(run(2, List.of("inspect", metadata.toString())))
        .contains("is a savepoint of Flink's", "strobe check");
  }

  private String check(int status, String... options) throws IOException {
    List<String> words = new ArrayList<>(List.of("check", job.savepoint().toString(), "--json"));
    words.addAll(List.of("--main=" + Job.class.getName(), "--"));
    words.addAll(
        job.setup().scenarioOptions(ScenarioOptions.Stop.NEVER, new RunFolder(folder), folder));
    words.addAll(List.of(options));
    return run(status, words);
  }

  private static String run(int status, List<String> words) throws IOException {
    try (ChildJvm command =
        ChildJvm.launch(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()),
            System.getProperty("java.class.path"),
            List.of("dev.strobe.cli.Main"),
            words.toArray(String[]::new))) {
      assertThat(command.awaitExit()).as(command::output).isEqualTo(status);
      return command.output();
    }
  }
}
