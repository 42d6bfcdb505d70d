package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.flink.format.FlinkStrings;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.ListItem;
import dev.strobe.flink.format.OperatorId;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.format.Savepoints;
import dev.strobe.flinktests.scenarios.StoredShapes;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads savepoints that Flink wrote, and refuses what is none. */
class SavepointReaderTest {
  /**
   * Between them: both backends, compression, inline state, and key groups of one and two bytes.
   */
  static final List<String> FIXTURES =
      List.of("shapes-1.19-2.62", "shapes-1.19-2.70", "shapes-1.20-2.77", "shapes-2.0-2.77");

  private static final String REMEMBER = "Remember/ParMultiDo(Remember)";

  @TempDir Path temporary;

  @ParameterizedTest
  @FieldSource("FIXTURES")
  void readsEachKeyedEntry(String fixture) throws IOException {
    List<String> expected = new ArrayList<>();
    for (String key : StoredShapes.KEYS) {
      for (String entry :
          List.of("sum //  03", "all //  012c02", "named // 026e31 01", "named // 026e32 02")) {
        expected.add(key + " " + entry);
      }
    }
    List<String> found = new ArrayList<>();
    try (Savepoint savepoint = open(fixture)) {
      for (KeyedEntry entry : entries(operator(savepoint, REMEMBER), "sum", "all", "named")) {
        found.add(
            String.join(
                " ",
                keyOf(entry),
                entry.state().name(),
                entry.namespace(),
                HexFormat.of().formatHex(entry.mapKey()),
                HexFormat.of().formatHex(entry.value())));
      }
    }
    assertThat(found).containsExactlyInAnyOrderElementsOf(expected);
  }

  @ParameterizedTest
  @FieldSource("FIXTURES")
  void beamListsEachTimerOnce(String fixture) throws IOException {
    try (Savepoint savepoint = open(fixture)) {
      List<KeyedEntry> timers =
          entries(operator(savepoint, REMEMBER), SavedKeyGroup.PENDING_TIMERS);
      assertThat(timers)
          .map(SavepointReaderTest::keyOf)
          .containsExactlyInAnyOrderElementsOf(StoredShapes.KEYS);
      assertThat(timers)
          .allSatisfy(timer -> assertThat(FlinkStrings.decode(timer.mapKey())).contains("später"));
    }
  }

  @ParameterizedTest
  @FieldSource("FIXTURES")
  void readsEachItemOfOperatorState(String fixture) throws IOException {
    try (Savepoint savepoint = open(fixture)) {
      SavedOperator waiting = operator(savepoint, "Wait/ParMultiDo(WaitForCheckpoint)");
      List<ListItem> items = new ArrayList<>();
      waiting.operatorStates().stream()
          .filter(state -> state.name().startsWith("stable-input-buffer"))
          .forEach(state -> waiting.readItems(state.name(), items::add));
      // An item ends with its element's value.
      assertThat(items)
          .map(item -> (int) item.bytes()[item.bytes().length - 1])
          .hasSize(2 * StoredShapes.KEYS.size())
          .containsOnly(1, 2);
      assertThat(items).filteredOn(item -> item.bytes().length > 68_000).hasSize(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s/", "%s/_metadata", "file:%s", "file://%s/_metadata"})
  void takesEachSpellingOfAMovedFolder(String spelling) throws IOException {
    Path moved = temporary.resolve("with space");
    Trees.copy(Fixtures.open("shapes-2.0-2.77").savepoint(), moved);
    try (Savepoint savepoint = Savepoints.open(spelling.formatted(moved))) {
      assertThat(operator(savepoint, REMEMBER).uid()).contains(REMEMBER);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shapes-native", "shapes-checkpoint"})
  void refusesFlinksOwnFormatsWithTheCommandForACanonicalOne(String fixture) throws IOException {
    assertRefused(Fixtures.open(fixture).savepoint())
        .hasMessageContainingAll("native savepoint or a checkpoint", "flink stop --type canonical");
  }

  @Test
  void namesAFileThatIsShortOrMissing() throws IOException {
    Path savepoint = Fixtures.open("shapes-2.0-2.77").savepoint();
    Path file =
        Trees.files(savepoint).stream()
            .filter(each -> !each.endsWith("_metadata"))
            .findFirst()
            .orElseThrow();
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 10));
    assertRefused(savepoint).hasMessageContaining(file + " is damaged: it has 10 bytes");
    Files.delete(file);
    assertRefused(savepoint).hasMessageContaining(file + " is missing");
  }

  @Test
  void noticesAChangedKey() throws IOException {
    Path savepoint = Fixtures.open("shapes-1.20-2.77").savepoint();
    for (Path file : Trees.files(savepoint)) {
      String text = Files.readString(file, StandardCharsets.ISO_8859_1);
      Files.writeString(file, text.replace("\3k17", "\3k71"), StandardCharsets.ISO_8859_1);
    }
    try (Savepoint changed = Savepoints.open(savepoint.toString())) {
      assertThatThrownBy(() -> entries(operator(changed, REMEMBER), "sum"))
          .hasMessageContainingAll(savepoint.toString(), "does not belong to its key group");
    }
  }

  @Test
  void saysWhatAFolderHoldsInstead() throws IOException {
    Path absent = temporary.resolve("absent");
    assertRefused(absent).hasMessageContaining("missing or empty");
    assertThat(absent).doesNotExist();

    Path inner = Files.createDirectories(temporary.resolve("all/savepoint-1a2b3c-0123"));
    assertRefused(inner.getParent()).hasMessageContaining("Give one of them: " + inner);

    Path foreign = Files.writeString(inner.resolve("_metadata"), "PAR1 of a Parquet table");
    assertRefused(inner).hasMessageContaining(foreign + " was not written by Flink");

    Path strobe = temporary.resolve("strobe");
    try (Checkpoint checkpoint = CheckpointFactory.open(strobe.toString())) {
      checkpoint.commit(1, List.of(), new byte[0]);
    }
    assertRefused(strobe).hasMessageContaining("--fromSavepoint");

    assertThatThrownBy(() -> Savepoints.open("tape://one"))
        .hasMessageStartingWith("The savepoint's path tape://one has the unsupported scheme");
  }

  @Test
  void readsNoFileOutsideItsFolder() throws IOException {
    Path outside = Files.writeString(temporary.resolve("outside"), "text");
    Path folder = Files.createDirectory(temporary.resolve("savepoint"));
    writeMetadata(
        folder,
        out -> {
          out.writeByte(6);
          out.writeUTF("../outside");
          out.writeLong(4);
          out.writeInt(0);
        });
    assertRefused(folder).hasMessageContaining("../outside, which is no file of its folder");

    writeMetadata(
        folder,
        out -> {
          out.writeByte(2);
          out.writeLong(4);
          out.writeUTF(outside.toUri().toString());
          out.writeInt(0);
        });
    assertRefused(folder).hasMessageContaining(folder.resolve("outside") + " is missing");
    Files.writeString(folder.resolve("outside"), "copy");
    try (Savepoint savepoint = Savepoints.open(folder.toString())) {
      assertThat(savepoint.operators().get(0).coordinatorState().orElseThrow())
          .asString(StandardCharsets.UTF_8)
          .isEqualTo("copy");
    }
  }

  @Test
  void refusesRecordsInFlight() throws IOException {
    // No coordinator, and one subtask with no state but that of an input channel.
    writeMetadata(
        temporary, out -> out.write(ByteBuffer.allocate(80).putInt(1, 1).putInt(19, 1).array()));
    assertRefused(temporary).hasMessageContainingAll("unaligned", "flink stop --type canonical");
  }

  private interface Rest {
    void writeTo(DataOutputStream out) throws IOException;
  }

  /** Writes metadata with one operator, up to the handle of its coordinator's state. */
  private static void writeMetadata(Path folder, Rest rest) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    for (int word : new int[] {0x4960672d, 3, 0, 1, 0, 1, 7, 7, 7, 7, 1, 128}) {
      out.writeInt(word);
    }
    rest.writeTo(out);
    Files.write(folder.resolve("_metadata"), bytes.toByteArray());
  }

  private static AbstractThrowableAssert<?, ?> assertRefused(Path folder) {
    return assertThatThrownBy(() -> Savepoints.open(folder.toString()))
        .isInstanceOf(SavepointException.class)
        .hasMessageContaining(folder.toString());
  }

  private static Savepoint open(String fixture) throws IOException {
    return Savepoints.open(Fixtures.open(fixture).savepoint().toString());
  }

  private static SavedOperator operator(Savepoint savepoint, String uid) {
    return savepoint.operators().stream()
        .filter(operator -> operator.id().equals(OperatorId.ofUid(uid)))
        .findAny()
        .orElseThrow();
  }

  private static List<KeyedEntry> entries(SavedOperator operator, String... states) {
    List<KeyedEntry> entries = new ArrayList<>();
    for (SavedKeyGroup group : operator.keyGroups()) {
      group.read(state -> List.of(states).contains(state.name()), entries::add);
    }
    return entries;
  }

  private static String keyOf(KeyedEntry entry) {
    try {
      return StringUtf8Coder.of().decode(new ByteArrayInputStream(entry.key()));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
