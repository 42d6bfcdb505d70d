package dev.strobe.validation.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.connector.sink.Sink;
import dev.strobe.connector.sink.Sink.Delivery;
import dev.strobe.connector.sink.WriteToSink;
import dev.strobe.operators.layout.Sample;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.runner.inspect.CommittedState;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.repair.Erasure;
import dev.strobe.runner.repair.Findings.Fate;
import dev.strobe.runner.repair.Findings.Finding;
import dev.strobe.runner.upgrade.SavedJob;
import dev.strobe.state.CheckpointAudit;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.PinnedCommit;
import dev.strobe.state.StoreVersion;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.MapState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.GroupIntoBatches;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.windowing.AfterAll;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** The erased key is "alice", and each of her values has the word "secret". */
@StrobeOnly("strobe erase")
class EraseMatrix {
  private static final KvCoder<String, String> PAIRS =
      KvCoder.of(StringUtf8Coder.of(), StringUtf8Coder.of());
  private static final Duration MINUTE = Duration.standardMinutes(1);

  private final TestInput<KV<String, String>> input = new TestInput<>(PAIRS);
  private final TestInput<String> lateView = TestInput.ofStrings();
  private final Recording<String> results = new Recording<>();

  @InBothModes
  void noFileHoldsTheKeyAndAllOtherStateGoesOn(Job job) throws IOException {
    job.withCheckpoint().with("--parallelism=2").start(this::everyKindOfState);
    input.add(KV.of("first", "delivered at once"));
    job.await(() -> assertThat(results.items()).anyMatch(line -> line.startsWith("delivered")));
    // Her first chunks in the outbox hold nothing else, and her collections overflow.
    IntStream.range(0, 100)
        .forEach(i -> input.add(KV.of("alice", "secret " + i + "x".repeat(1500))));
    IntStream.range(0, 300).forEach(i -> input.add(KV.of("user" + i % 100, "value " + i)));
    job.awaitCommitted(input);
    job.stop();
    assertThat(rawText(job.checkpoint())).contains("alice", "secret");

    String before = rawText(job.checkpoint());
    List<Finding> found = erase(job.checkpoint(), "alice", false, Erasure::check).findings();
    assertThat(rawText(job.checkpoint())).isEqualTo(before);
    assertThat(found).allMatch(each -> each.fate() == Fate.ERASED);
    assertThat(found)
        .extracting(Finding::what)
        .contains(
            "keys",
            "values",
            "timers",
            "waiting or undelivered elements of the key",
            "elements of a side input of the key",
            "gathered elements that hold the key");
    assertThat(found).flatExtracting(Finding::examples).anyMatch(key -> key.contains("shardId"));

    Erasure.Report done = erase(job.checkpoint(), "alice", false, applyingAt(job.checkpoint()));
    assertThat(done.findings()).isEqualTo(found);
    assertThat(done.leftovers()).isEmpty();
    assertGone(job.checkpoint());

    int resultsBefore = results.items().size();
    input.add(KV.of("user0", "last")).finish();
    lateView.finish();
    job.with("--parallelism=3").resume();
    job.awaitDone();
    List<String> after = results.items().subList(resultsBefore, results.items().size());
    assertThat(after).noneMatch(line -> line.contains("alice") || line.contains("secret"));
    assertThat(after)
        .contains(
            "timer user7 3 3",
            "timer user0 4 4",
            "Fixed user7 3",
            "Sessions user7 3",
            "Sliding user7 3",
            "Triggered user7 3",
            "Batches user7 3",
            "view 301");
    assertThat(after.stream().filter(line -> line.startsWith("waited"))).hasSize(302);
    assertThat(after.stream().filter(line -> line.startsWith("delivered"))).hasSize(301);
  }

  @InBothModes
  void whatOnlyContainsOrMentionsTheKeyIsReportedAndPinsAreHonoured(Job job) throws IOException {
    input.add(KV.of("alice", "secret")).add(KV.of("bob", "alice")).add(KV.of("bob", "other"));
    input.add(KV.of("carol", "a gift for alice")).add(KV.of("alice2", "hers"));
    input.add(KV.of("large", "x".repeat(1 << 20)));
    job.withCheckpoint()
        .with("--parallelism=1")
        .start(
            pipeline -> {
              PCollection<KV<String, String>> pairs = pipeline.apply(input.read());
              pairs.apply("Keep", ParDo.of(new KeepFn(results)));
              pairs
                  .apply(WithKeys.of((KV<String, String> pair) -> pair))
                  .setCoder(KvCoder.of(PAIRS, PAIRS))
                  .apply(Window.into(FixedWindows.of(MINUTE)))
                  .apply("Pairs", Count.perKey());
            });
    job.awaitCommitted(input);
    job.stop();
    Path folder = job.checkpoint();
    // A store this large is written as SST files, which then hold the key.
    assertThat(erase(folder, "nobody", false, applyingAt(folder)).findings()).isEmpty();
    assertThat(folder.resolve("data")).isDirectoryContaining("glob:**.snapshot");
    assertThat(erase(folder, "alice", false, Erasure::check).findings())
        .filteredOn(each -> each.fate() == Fate.OPTIONAL)
        .flatExtracting(Finding::examples)
        .contains("bob", "{\"key\":\"alice\",\"value\":\"secret\"}")
        .noneMatch(key -> key.contains("alice2"));
    try (CheckpointReader reader = CheckpointReader.open(folder.toString())) {
      PinnedCommit pinned = reader.pin(null);
      Erasure.Report done = erase(folder, "alice", true, applyingAt(folder));
      assertThat(done.findings())
          .filteredOn(each -> each.fate() != Fate.ERASED)
          .flatExtracting(Finding::examples)
          .isNotEmpty()
          .allMatch(key -> key.contains("carol"));
      assertThat(done.leftovers()).contains(pinned.pin());
      reader.requireFiles(pinned);
      new CheckpointAudit(reader).breakPins();
    }
    assertThat(erase(folder, "alice", true, applyingAt(folder)).leftovers()).isEmpty();
    assertThat(rawText(folder)).doesNotContain("secret");
    input.finish();
    job.resume();
    job.awaitDone();
    assertThat(results.items())
        .containsExactlyInAnyOrder(
            "timer bob 1 1", "timer carol 1 1", "timer alice2 1 1", "timer large 1 1");
  }

  @InBothModes
  void theKeysDeadLettersAndSavedFailuresGoToo(Job job) throws IOException {
    input.add(KV.of("alice", "secret")).add(KV.of("bob", "his"));
    job.withCheckpoint()
        .with("--maxDeadLetters=2", "--parallelism=1")
        .start(pipeline -> pipeline.apply(input.read()).apply("Refuse", ParDo.of(new RefuseFn())));
    job.awaitCommitted(input);
    job.stop();
    input.add(KV.of("alice", "one too many"));
    job.with("--maxRestarts=1").resume();
    var unused = job.awaitFailure();
    Path folder = job.checkpoint();
    assertThat(erase(folder, "nobody", false, Erasure::check).findings()).isEmpty();
    assertThat(erase(folder, "alice", false, applyingAt(folder)).findings())
        .extracting(Finding::what)
        .containsExactly("dead letters of the key", "saved failures");
    assertThat(erase(folder, "alice", false, Erasure::check).findings()).isEmpty();
    assertThat(erase(folder, "bob", false, applyingAt(folder)).findings())
        .extracting(Finding::what)
        .contains("dead letters of the key");
    assertThat(folder.resolve("failures")).isEmptyDirectory();
    assertThat(folder.resolve("data")).isEmptyDirectory();
  }

  @InBothModes
  void neitherInheritedFilesNorTheCommitBeforeAnUpgradeKeepTheKey(Job job) throws IOException {
    input.add(KV.of("alice", "secret"));
    IntStream.range(0, 200).forEach(i -> input.add(KV.of("user" + i, "x".repeat(20_000))));
    job.withCheckpoint()
        .with("--parallelism=2", "--retainedCommits=100")
        .start(pipeline -> keepIn(pipeline, "Keep", "Old"));
    job.awaitCommitted(input);
    job.stop();
    input.add(KV.of("user0", "more"));
    job.with("--parallelism=3").resume();
    job.awaitCommitted(input);
    job.stop();
    job.with("--dropState=Old").start(pipeline -> keepIn(pipeline, "Keep"));
    job.awaitCommitted(input);
    job.stop();
    Path folder = job.checkpoint();
    try (CheckpointReader reader = CheckpointReader.open(folder.toString())) {
      assertThat(reader.find(null).commit().fallback()).isNotNull();
      assertThat(reader.retained())
          .flatExtracting(each -> each.commit().stores())
          .anyMatch(store -> !store.inherited().isEmpty());
    }

    assertThat(erase(folder, "alice", false, applyingAt(folder)).leftovers()).isEmpty();

    assertGone(folder);
    try (CheckpointReader reader = CheckpointReader.open(folder.toString())) {
      assertThat(reader.find(null).commit().fallback()).isNull();
    }
    input.finish();
    job.resume();
    job.awaitDone();
    assertThat(results.items()).hasSize(200).contains("timer user0 2 2", "timer user199 1 1");
  }

  private void keepIn(Pipeline pipeline, String... steps) {
    PCollection<KV<String, String>> pairs = pipeline.apply("Input", input.read());
    Stream.of(steps).forEach(name -> pairs.apply(name, ParDo.of(new KeepFn(results))));
  }

  private void everyKindOfState(Pipeline pipeline) {
    Recording<String> results = this.results;
    PCollection<KV<String, String>> pairs = pipeline.apply("Input", input.read());
    pairs.apply("Keep", ParDo.of(new KeepFn(results)));
    count(
        "Fixed",
        pairs.apply("F", Window.into(FixedWindows.of(MINUTE))).apply("Fixed", GroupByKey.create()));
    count(
        "Sessions",
        pairs
            .apply("S", Window.into(Sessions.withGapDuration(MINUTE)))
            .apply("Sessions", GroupByKey.create()));
    count(
        "Triggered",
        pairs
            .apply(
                "T",
                Window.<KV<String, String>>into(Sessions.withGapDuration(MINUTE))
                    .triggering(
                        Repeatedly.forever(
                            AfterAll.of(
                                AfterPane.elementCountAtLeast(1000),
                                AfterWatermark.pastEndOfWindow())))
                    .withAllowedLateness(MINUTE)
                    .discardingFiredPanes())
            .apply("Triggered", GroupByKey.create()));
    count(
        "Batches",
        pairs
            .apply("Batches", GroupIntoBatches.<String, String>ofSize(1000).withShardedKey())
            .apply(
                "Unshard",
                MapElements.into(
                        TypeDescriptors.kvs(
                            TypeDescriptors.strings(),
                            TypeDescriptors.iterables(TypeDescriptors.strings())))
                    .via(batch -> KV.of(batch.getKey().getKey(), batch.getValue()))));
    results.collect(
        pairs
            .apply("L", Window.into(SlidingWindows.of(MINUTE).every(MINUTE.dividedBy(2))))
            .apply("Sliding", Count.perKey())
            .apply(
                "Text",
                MapElements.into(TypeDescriptors.strings())
                    .via(sum -> "Sliding " + sum.getKey() + " " + sum.getValue())));
    PCollectionView<Iterable<KV<String, String>>> all =
        pairs
            .apply(
                "V",
                Window.<KV<String, String>>configure()
                    .triggering(Repeatedly.forever(AfterPane.elementCountAtLeast(1)))
                    .accumulatingFiredPanes())
            .apply("All", View.asIterable());
    PCollectionView<Iterable<String>> late =
        pipeline
            .apply("Late", lateView.read())
            .apply("W", Window.into(FixedWindows.of(MINUTE)))
            .apply("Late view", View.asIterable());
    pairs
        .apply("X", Window.into(FixedWindows.of(MINUTE)))
        .apply("Wait", ParDo.of(new ReadViewFn(results, all)).withSideInputs(all, late));
    pairs.apply("Sink", WriteToSink.of(new HourlySink(results)));
  }

  private void count(String name, PCollection<KV<String, Iterable<String>>> groups) {
    results.collect(
        groups.apply(
            "Count " + name,
            MapElements.into(TypeDescriptors.strings())
                .via(group -> name + " " + group.getKey() + " " + sizeOf(group.getValue()))));
  }

  private static long sizeOf(Iterable<?> items) {
    return StreamSupport.stream(items.spliterator(), false).count();
  }

  private static Erasure.Report erase(
      Path folder, String key, boolean containing, Function<Erasure, Erasure.Report> how) {
    try (CheckpointReader reader = CheckpointReader.open(folder.toString())) {
      return how.apply(
          new Erasure(
              reader,
              new Erasure.Request(key, List.of(), containing),
              Map.of(),
              WorkerDecoder.NONE));
    }
  }

  private static Function<Erasure, Erasure.Report> applyingAt(Path folder) {
    return erasure ->
        erasure.apply(settings -> CheckpointFactory.open(folder.toString(), settings, null));
  }

  /** Searches the files' bytes, each store's entries, the samples, and the decoded state. */
  private static void assertGone(Path folder) throws IOException {
    List<String> texts = new ArrayList<>(decoded(folder));
    texts.add(rawText(folder));
    try (CheckpointReader reader = CheckpointReader.open(folder.toString())) {
      assertThat(reader.retained()).hasSize(1);
      SavedJob job = SavedJob.of(reader.find(null).commit());
      for (StoreVersion version : job.commit().stores()) {
        reader.read(
            version,
            folder.resolveSibling("scratch"),
            store ->
                new RangeScan(store, new byte[0], new byte[] {-1})
                    .forEachRemaining(
                        entry ->
                            texts.add(
                                new String(entry.key(), ISO_8859_1)
                                    + new String(entry.value(), ISO_8859_1))));
      }
      job.record().steps().values().stream()
          .flatMap(step -> step.samples().values().stream())
          .flatMap(json -> Sample.parse(json).stream())
          .forEach(sample -> texts.add(new String(sample.bytes(), ISO_8859_1)));
    }
    assertThat(
            texts.stream()
                .filter(text -> text.contains("alice") || text.contains("secret"))
                .count())
        .isZero();
  }

  private static List<String> decoded(Path folder) {
    List<String> entries = new ArrayList<>();
    try (CheckpointReader reader = CheckpointReader.open(folder.toString())) {
      SavedJob job = SavedJob.of(reader.find(null).commit());
      CommittedState state = new CommittedState(reader, job, message -> {});
      job.layouts()
          .keySet()
          .forEach(step -> state.forEach(step, null, null, entry -> entries.add(entry.toString())));
    }
    return entries;
  }

  private static String rawText(Path folder) throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        text.append(Files.readString(file, ISO_8859_1));
      }
    }
    return text.toString();
  }

  /** After its first delivery, output stays in the outbox until the job ends. */
  private record HourlySink(Recording<String> results) implements Sink<KV<String, String>> {
    @Override
    public java.time.Duration interval() {
      return java.time.Duration.ofHours(1);
    }

    @Override
    public Session<KV<String, String>> open(String writer) {
      return new Session<>() {
        @Override
        public long lastEpoch() {
          return 0;
        }

        @Override
        public void deliver(Delivery<KV<String, String>> delivery) {
          delivery.elements().forEach(each -> results.add("delivered " + each));
        }
      };
    }
  }

  static final class RefuseFn extends DoFn<KV<String, String>, Void> {
    @ProcessElement
    public void process(@Element KV<String, String> pair) {
      var unused = Long.parseLong(pair.getValue());
    }
  }

  private record Note(String text) implements Serializable {}

  static final class KeepFn extends DoFn<KV<String, String>, Void> {
    private final Recording<String> results;

    @StateId("bag")
    final StateSpec<BagState<String>> bagSpec = StateSpecs.bag();

    @StateId("map")
    final StateSpec<MapState<String, Integer>> mapSpec = StateSpecs.map();

    @StateId("note")
    final StateSpec<ValueState<Note>> noteSpec = StateSpecs.value(SerializableCoder.of(Note.class));

    @TimerId("end")
    final TimerSpec endSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    KeepFn(Recording<String> results) {
      this.results = results;
    }

    @ProcessElement
    public void process(
        @Element KV<String, String> pair,
        @StateId("bag") BagState<String> bag,
        @StateId("map") MapState<String, Integer> map,
        @StateId("note") ValueState<Note> note,
        @TimerId("end") Timer end) {
      bag.add(pair.getValue());
      map.put(pair.getValue(), 1);
      note.write(new Note(pair.getValue()));
      end.set(Instant.EPOCH.plus(MINUTE));
    }

    @OnTimer("end")
    public void onEnd(
        @Key String key,
        @StateId("bag") BagState<String> bag,
        @StateId("map") MapState<String, Integer> map) {
      results.add("timer " + key + " " + sizeOf(bag.read()) + " " + sizeOf(map.keys().read()));
    }
  }

  private static final class ReadViewFn extends DoFn<KV<String, String>, Void> {
    private final Recording<String> results;
    private final PCollectionView<Iterable<KV<String, String>>> view;

    ReadViewFn(Recording<String> results, PCollectionView<Iterable<KV<String, String>>> view) {
      this.results = results;
      this.view = view;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      results.add("waited " + context.element());
      // Whether the last element is in the view yet depends on timing.
      results.add(
          "view "
              + StreamSupport.stream(context.sideInput(view).spliterator(), false)
                  .filter(pair -> !pair.getValue().equals("last"))
                  .count());
    }
  }
}
