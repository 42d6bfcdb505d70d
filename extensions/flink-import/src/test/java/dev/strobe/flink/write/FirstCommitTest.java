package dev.strobe.flink.write;

import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.SerializerInfo;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.Target;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.state.ByteStore;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.Commit;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.Stores;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Imports made-up key groups through converters that record what they are given. */
class FirstCommitTest {
  private static final Set<String> STATES = Set.of("a", "ab", "b");
  private static final PipelineOptions OPTIONS = PipelineOptionsFactory.create();
  private static final Step WIDE = step("Wide");
  private static final Step NARROW = step("Narrow");
  private static final Plan PLAN =
      new Plan(
          Plan.Kind.STREAMING,
          List.of(
              new Stage(List.of(WIDE), null, Stage.PARALLELISM, Map.of()),
              new Stage(List.of(NARROW), null, 1, Map.of())),
          List.of());

  @TempDir Path scratch;
  @TempDir Path folder;
  private Checkpoint checkpoint;

  private interface Convert {
    void key(byte[] key, Iterator<KeyedEntry> entries, Target target) throws Exception;
  }

  @BeforeEach
  void openCheckpoint() {
    checkpoint = CheckpointFactory.open(folder.resolve("checkpoint").toString());
  }

  @AfterEach
  void leavesNoScratchFiles() {
    checkpoint.close();
    assertThat(scratch).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"1, 20000", "5, 20000", "5, 5000000"})
  void passesEachKeyOnceWithItsEntriesInOrder(int keyGroups, int bufferBytes) throws IOException {
    List<KeyedEntry> entries = entries(new Random(keyGroups));
    SavedOperator operator = operator(entries, keyGroups);
    Convert describe =
        (key, all, target) -> {
          List<KeyedEntry> seen = new ArrayList<>();
          all.forEachRemaining(seen::add);
          // Equal ids in two threads would lose an entry.
          ByteSink id = new ByteSink();
          target.ids().appendTo(id, 0);
          int keyGroup = Math.floorMod(31 * Arrays.hashCode(key), Plan.KEY_GROUPS);
          target.store().put(keyGroup, id.toByteArray(), describe(seen).getBytes(UTF_8));
        };
    List<Move> moves = List.of(keyed(operator, WIDE, describe), keyed(operator, NARROW, describe));
    FirstCommit.Resources resources = new FirstCommit.Resources(3, bufferBytes, scratch);

    List<MoveSize> sizes = FirstCommit.measure(moves, resources);
    FirstCommit.write(moves, PLAN, watermarks(), JobRecord.EMPTY, checkpoint, 2, resources);

    List<String> expected =
        entries.stream()
            .filter(entry -> STATES.contains(entry.state().name()))
            .sorted(
                Comparator.comparing(KeyedEntry::namespace)
                    .thenComparing(entry -> entry.state().name())
                    .thenComparing(KeyedEntry::mapKey, Arrays::compareUnsigned))
            .collect(Collectors.groupingBy(entry -> hex(entry.key())))
            .values()
            .stream()
            .map(FirstCommitTest::describe)
            .sorted()
            .toList();
    assertThat(valuesOf(WIDE)).isEqualTo(expected);
    assertThat(valuesOf(NARROW)).isEqualTo(expected);
    long bytes = expected.stream().mapToLong(value -> 16 + value.length()).sum();
    assertThat(sizes)
        .extracting(size -> List.of(size.keys(), size.bytes()))
        .isEqualTo(Collections.nCopies(2, List.of((long) expected.size(), bytes)));
    assertThat(checkpoint.latest().orElseThrow().stores())
        .extracting(StoreVersion::range)
        .containsExactly(
            new KeyGroupRange(0, 2048), new KeyGroupRange(2048, 4096), new KeyGroupRange(0, 4096));
  }

  @Test
  void allThreadsConvertOneLargeKeyGroup() throws IOException {
    CountDownLatch threads = new CountDownLatch(3);
    write(
        (key, all, target) -> {
          threads.countDown();
          assertThat(threads.await(1, TimeUnit.MINUTES)).isTrue();
        });
    assertThat(checkpoint.latest()).isPresent();
  }

  @Test
  void commitsOperatorStateAndSplits() throws IOException {
    SavedOperator operator = operator(List.of(), 0);
    List<Move> moves =
        List.of(
            new Move.Stored(
                operator,
                STATES,
                WIDE,
                target -> target.store().put(4000, new byte[] {1}, "waits".getBytes(UTF_8))),
            new Move.Splits(operator, STATES, NARROW, List.of(new byte[] {7})));

    FirstCommit.write(
        moves,
        PLAN,
        watermarks(),
        JobRecord.EMPTY,
        checkpoint,
        2,
        new FirstCommit.Resources(2, 1000, scratch));

    assertThat(valuesOf(WIDE)).containsExactly("waits");
    JobRecord record = JobRecord.decode(checkpoint.latest().orElseThrow().metadata());
    assertThat(record.steps().get("Narrow").splits()).containsExactly(new byte[] {7});
  }

  @Test
  void aFailureNamesTheTransformAndStateButNoData() {
    Convert failing =
        (key, all, target) -> {
          while (all.hasNext()) {
            try {
              if (all.next().state().name().equals("ab")) {
                assertThat(Integer.parseInt("a card's number")).isZero();
              }
            } catch (NumberFormatException e) {
              throw new IOException("Cannot decode: " + e, e);
            }
          }
        };

    assertThatThrownBy(() -> write(failing))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("\"Wide\"", "\"ab\"", "Cannot decode", "NumberFormatException")
        .satisfies(
            failure -> {
              StringWriter trace = new StringWriter();
              failure.printStackTrace(new PrintWriter(trace));
              assertThat(trace.toString()).contains("parseInt").doesNotContain("card");
            });
    assertThat(checkpoint.latest()).isEmpty();
  }

  @Test
  void anInterruptCommitsNothingAndTheImportCanRunAgain() throws IOException {
    Thread caller = Thread.currentThread();
    CountDownLatch once = new CountDownLatch(1);
    Convert hanging =
        (key, all, target) -> {
          synchronized (once) {
            if (once.getCount() > 0) {
              once.countDown();
              caller.interrupt();
            }
          }
          new CountDownLatch(1).await();
        };

    assertThatThrownBy(() -> write(hanging)).isInstanceOf(CancellationException.class);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(checkpoint.latest()).isEmpty();
    assertThat(scratch).isEmptyDirectory();
    write((key, all, target) -> target.store().put(0, key, key));
    assertThat(valuesOf(WIDE)).isNotEmpty();
  }

  @Test
  void reportsBytesShareAndTimeLeftEveryFewSeconds() {
    long[] now = {0};
    List<String> lines = new ArrayList<>();
    ImportProgress progress = new ImportProgress(8_000_000_000L, null, () -> now[0], lines::add);
    progress.addConverted(2_000_000_000L);
    for (long millis : new long[] {4_000, 10_000, 11_000}) {
      now[0] = millis;
      progress.reportIfDue();
    }
    assertThat(lines)
        .containsExactly(
            "Flink's savepoint: converted 2,000 MB of 8,000 MB, 25% done, about 30 s left");
  }

  @Test
  @Tag("slow")
  void importsAKeyThatIsLargerThanTheHeap() throws Exception {
    Path location = folder.resolve("large");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                System.getProperty("java.class.path"),
                LargeGroup.class.getName(),
                location.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    assertThat(child.waitFor()).as(output).isZero();

    try (Checkpoint large = CheckpointFactory.open(location.toString());
        Stores stores = new Stores(large, folder.resolve("job"), 64 << 20)) {
      ByteStore store =
          stores.open("Narrow", new KeyGroupRange(0, 4096), large.latest().orElseThrow().stores());
      RangeScan all = new RangeScan(store, new byte[0], new byte[] {-1});
      for (int number = 0; number < LargeGroup.ENTRIES; number++) {
        assertThat(Arrays.equals(all.next().value(), LargeGroup.valueOf(number))).isTrue();
      }
      assertThat(all.hasNext()).isFalse();
    }
  }

  /** A key group of 500 MB in scattered order, half of which is one key's map. */
  static final class LargeGroup implements SavedKeyGroup {
    static final int ENTRIES = 500_000;

    public static void main(String[] arguments) throws IOException {
      Convert copy =
          (key, all, target) ->
              all.forEachRemaining(entry -> target.store().put(0, entry.mapKey(), entry.value()));
      try (Checkpoint checkpoint = CheckpointFactory.open(arguments[0])) {
        FirstCommit.write(
            List.of(keyed(operator(List.of(new LargeGroup())), NARROW, copy)),
            PLAN,
            watermarks(),
            JobRecord.EMPTY,
            checkpoint,
            2,
            FirstCommit.Resources.ofThisProcess());
      }
    }

    static byte[] valueOf(int number) {
      return ByteBuffer.allocate(1000).putInt(number).putInt(996, ~number).array();
    }

    @Override
    public long bytes() {
      return 1000L * ENTRIES;
    }

    @Override
    public void read(Predicate<StateInfo> wanted, Consumer<KeyedEntry> action) {
      StateInfo map =
          new StateInfo("a", StateInfo.Kind.MAP, null, new SerializerInfo("", new byte[0]));
      for (long i = 0; i < ENTRIES; i++) {
        int number = (int) (i * 7919 % ENTRIES);
        byte[] mapKey = ByteBuffer.allocate(4).putInt(number).array();
        byte[] key = number % 2 == 0 ? new byte[0] : mapKey;
        action.accept(new KeyedEntry(map, key, "/", mapKey, valueOf(number)));
      }
    }
  }

  private void write(Convert convert) throws IOException {
    List<Move> moves = List.of(keyed(operator(entries(new Random(1)), 1), WIDE, convert));
    FirstCommit.write(
        moves,
        PLAN,
        watermarks(),
        JobRecord.EMPTY,
        checkpoint,
        2,
        new FirstCommit.Resources(3, 20_000, scratch));
  }

  private List<String> valuesOf(Step step) {
    Commit commit = checkpoint.latest().orElseThrow();
    List<String> values = new ArrayList<>();
    try (Stores stores = new Stores(checkpoint, folder.resolve("job"), 1 << 30)) {
      ByteStore store = stores.open(step.name(), new KeyGroupRange(0, 4096), commit.stores());
      new RangeScan(store, new byte[0], new byte[] {-1, -1})
          .forEachRemaining(entry -> values.add(new String(entry.value(), UTF_8)));
    }
    Collections.sort(values);
    return values;
  }

  /** The empty key has a third of the entries, which is more than a small buffer holds. */
  private static List<KeyedEntry> entries(Random random) {
    Map<String, KeyedEntry> entries = new HashMap<>();
    for (int i = 0; i < 6_000; i++) {
      String name = List.of("a", "ab", "b", "unwanted").get(random.nextInt(4));
      KeyedEntry entry =
          new KeyedEntry(
              new StateInfo(name, StateInfo.Kind.MAP, null, new SerializerInfo("", new byte[0])),
              bytes(random, 3),
              List.of("", "/", "//", "/gAAB/").get(random.nextInt(4)),
              bytes(random, 5),
              random.nextInt(9) == 0 ? null : bytes(random, i % 1000 == 0 ? 50_000 : 20));
      entries.put(hex(entry.key()) + entry.namespace() + name + ":" + hex(entry.mapKey()), entry);
    }
    return List.copyOf(entries.values());
  }

  private static byte[] bytes(Random random, int bound) {
    byte[] bytes = new byte[random.nextInt(bound)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextInt(8) - 4);
    }
    return bytes;
  }

  private static String describe(List<KeyedEntry> entries) {
    return entries.stream()
        .map(
            entry ->
                String.join(
                    " ",
                    hex(entry.key()),
                    entry.namespace(),
                    entry.state().name(),
                    hex(entry.mapKey()),
                    entry.value() == null ? "null" : hex(entry.value())))
        .collect(Collectors.joining("\n"));
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }

  private static Step step(String name) {
    StepName path = new StepName(List.of()).with(StepName.Kind.ROOT, name);
    return new Step(name, path, null, Layout.ofSource("made up").toJson(), true, List.of(), null);
  }

  private static Move keyed(SavedOperator from, Step to, Convert convert) {
    return new Move.Keyed(
        from,
        STATES,
        to,
        target ->
            new KeyedConverter() {
              @Override
              public void convert(byte[] key, Iterator<KeyedEntry> entries) throws IOException {
                try {
                  convert.key(key, entries, target);
                } catch (IOException e) {
                  throw e;
                } catch (Exception e) {
                  throw new IOException(e);
                }
              }

              @Override
              public void finish() {}
            });
  }

  /** An operator that has nothing but key groups. */
  private static SavedOperator operator(List<KeyedEntry> entries, int keyGroups) {
    List<SavedKeyGroup> groups =
        IntStream.range(0, keyGroups)
            .<SavedKeyGroup>mapToObj(
                group ->
                    new Group(
                        entries.stream()
                            .filter(
                                each ->
                                    Math.floorMod(Arrays.hashCode(each.key()), keyGroups) == group)
                            .toList()))
            .toList();
    return operator(groups);
  }

  private static SavedOperator operator(List<SavedKeyGroup> groups) {
    return (SavedOperator)
        Proxy.newProxyInstance(
            SavedOperator.class.getClassLoader(),
            new Class<?>[] {SavedOperator.class},
            (self, method, arguments) ->
                method.getName().equals("hashCode")
                    ? (Object) System.identityHashCode(self)
                    : groups);
  }

  private record Group(List<KeyedEntry> entries) implements SavedKeyGroup {
    @Override
    public long bytes() {
      return 20L * entries.size();
    }

    @Override
    public void read(Predicate<StateInfo> wanted, Consumer<KeyedEntry> action) {
      entries.stream().filter(entry -> wanted.test(entry.state())).forEach(action);
    }
  }

  private static FirstWatermarks watermarks() {
    return new FirstWatermarks(PLAN, OPTIONS, step -> START_OF_TIME);
  }
}
