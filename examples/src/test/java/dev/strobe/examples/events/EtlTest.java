package dev.strobe.examples.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.examples.Launcher;
import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.Topic;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EtlTest {
  private static final List<String> LINES =
      List.of(Views.of("zoë", "/", "09:00"), Views.of("bo", "/a", "23:59"));
  private static final List<String> ROWS =
      List.of(
          "bo | /a | 2020-03-02T23:59:00Z | 2020-03-02",
          "zoë | / | 2020-03-02T09:00:00Z | 2020-03-02");

  private final Path input;
  private final Path table;

  EtlTest(@TempDir Path folder) throws IOException {
    this.input = Files.createDirectory(folder.resolve("in put"));
    this.table = folder.resolve("table");
  }

  @Test
  void filesAsPeopleSaveThemGiveTheSameRows() throws IOException {
    String clean = String.join("\n", LINES) + "\n";
    List<byte[]> files =
        List.of(
            clean.getBytes(UTF_8),
            ("\uFEFF" + clean.replace("\n", "\r\n")).getBytes(UTF_8),
            clean.replace("\n", "\n\n \t\n").getBytes(UTF_8),
            clean.replace('\n', '\r').strip().getBytes(UTF_8),
            ("\uFEFF" + clean).getBytes(StandardCharsets.UTF_16LE),
            gzip("\uFEFF" + clean),
            clean.replace("{", "\uFEFF{").getBytes(UTF_8));
    for (int i = 0; i < files.size(); i++) {
      Files.write(input.resolve("file " + i), files.get(i));
    }
    Files.writeString(input.resolve(".hidden"), clean);
    Files.writeString(
        Files.createDirectory(input.resolve(".staging")).resolve("views.json"), clean);
    Files.createFile(input.resolve("empty"));
    Views.run("etl", table, "--input=" + input);
    assertThat(Views.rowsOf(table))
        .isEqualTo(
            ROWS.stream().flatMap(row -> Collections.nCopies(files.size(), row).stream()).toList());
    assertThat(Views.rowsOf(table + "-rejects")).isEmpty();
  }

  @Test
  void badRecordsGoAsideWithTheirReasonAndALaterRunReadsOnlyNewFiles() throws IOException {
    Files.write(
        input.resolve("a"),
        List.of(
            "",
            LINES.get(0),
            "oops",
            "[]",
            "{\"time\": \"2020-03-02T09:00:00\"}",
            LINES.get(0) + LINES.get(0)));
    Files.writeString(input.resolve("b"), LINES.get(0), StandardCharsets.ISO_8859_1);
    Files.write(input.resolve("c.gz"), Arrays.copyOf(gzip(LINES.get(0)), 20));
    Views.run("etl", table, "--input=" + input);
    Files.write(input.resolve("d"), LINES.subList(1, 2));
    Views.run("etl", table, "--input=" + input, "--executionMode=MICRO_BATCH");
    assertThat(Views.rowsOf(table)).isEqualTo(ROWS);
    assertThat(Views.rowsOf(table + "-rejects"))
        .zipSatisfy(
            List.of(
                "a:3 | not JSON",
                "a:4 | not a JSON object | []",
                "a:5 | \"time\" must be a time with a zone",
                "a:6 | not JSON",
                "b:1 | not UTF-8",
                "c.gz:1 | the rest of the file cannot be read"),
            (row, start) -> assertThat(row).startsWith(start));
  }

  @Test
  void sigtermDeliversWhatWaitsForTheCommitInterval() throws Exception {
    Topic topic = Topic.create(1);
    String[] kafka = Views.from(topic);
    topic.sendAll(List.of(LINES.get(0)));
    try (ChildJvm job =
        ChildJvm.start(Launcher.class, "etl", "--output=" + table, kafka[0], kafka[1])) {
      job.eventually(
          () -> assertThat(table.resolve("_delta_log/%020d.json".formatted(1))).exists());
      topic.sendAll(List.of(LINES.get(1), "oops"));
      job.eventually(
          () ->
              assertThat(Path.of(table + "-rejects/_delta_log/%020d.json".formatted(1))).exists());
      job.interrupt();
      job.awaitExit();
    }
    assertThat(Views.rowsOf(table)).isEqualTo(ROWS);
    assertThat(Views.rowsOf(table + "-rejects"))
        .singleElement()
        .asString()
        .startsWith(topic.name() + "-0@2 | not JSON");
  }

  @Test
  void anotherInputFolderIsRefusedAndNotIgnored() throws IOException {
    Files.writeString(input.resolve("a"), LINES.get(1).replace("23:59:00Z", "23:59:00+0000"));
    Views.run("etl", table, "--input=" + input);
    assertThat(Views.rowsOf(table)).containsExactly(ROWS.get(0));

    Path moved = Files.move(input, input.resolveSibling("moved"));
    assertThat(Views.refusalOf("etl", table, "--input=" + moved))
        .containsPattern("Files/.*: the source, Create, has changed");
  }

  @Test
  void itRunsOnSamples() throws IOException {
    assertThat(Views.run("etl", table))
        .contains("table-rejects has 2 rows", "table has 1,000 rows");
  }

  private static byte[] gzip(String text) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
