package dev.strobe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.runner.ForEachEpoch;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.rehearse.Comparison;
import dev.strobe.runner.rehearse.Comparison.Row;
import dev.strobe.runner.rehearse.Comparison.Verdict;
import dev.strobe.runner.rehearse.Recording;
import dev.strobe.runner.rehearse.Renames;
import dev.strobe.runner.rehearse.Take;
import dev.strobe.runner.rehearse.Version;
import dev.strobe.runner.replay.JobCapture;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.ToString;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.windowing.AfterProcessingTime;
import org.apache.beam.sdk.transforms.windowing.AfterWatermark;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rehearses in this JVM. {@code RehearseMatrix} runs the command itself, beside a live job. */
class RehearsalTest {
  private static final AtomicInteger EFFECTS = new AtomicInteger();
  private static final CountDownLatch DELIVERED = new CountDownLatch(1);
  private static final String PASSWORD = "Xq7-zz91-Kk20";

  private enum Change {
    RENAME,
    COUNT_TWICE,
    ADD_FIELD,
    THROW,
    RANDOM
  }

  @TempDir static Path folder;
  private static Recording recording;
  private static Take old;
  private static int effectsOfTheJob;
  private static List<Path> filesOfTheJob;

  private static final class KeyFn extends DoFn<Long, KV<String, Long>> {
    @ProcessElement
    public void process(
        @Element Long number,
        @SideInput("keys") Integer keys,
        OutputReceiver<KV<String, Long>> out,
        BundleFinalizer finalizer) {
      finalizer.afterBundleCommit(
          Instant.now().plus(Duration.standardHours(1)), EFFECTS::incrementAndGet);
      out.output(KV.of("key\u001b[2J" + number % keys, number));
    }
  }

  /** Emits each count, and its negative when a processing-time timer fires. */
  static final class CountFn extends DoFn<KV<String, Long>, KV<String, Long>> {
    @StateId("count")
    private final StateSpec<ValueState<Long>> countSpec = StateSpecs.value();

    @TimerId("later")
    private final TimerSpec laterSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

    private final Set<Change> changes;
    private final String password = PASSWORD.strip();

    CountFn(Set<Change> changes) {
      this.changes = changes;
    }

    @ProcessElement
    public void process(
        @Element KV<String, Long> pair,
        @StateId("count") ValueState<Long> count,
        @TimerId("later") Timer later,
        OutputReceiver<KV<String, Long>> out) {
      if (changes.contains(Change.THROW)) {
        throw new IllegalStateException("No access with " + password);
      }
      long next =
          Objects.requireNonNullElse(count.read(), 0L)
              + (changes.contains(Change.COUNT_TWICE) ? 2 : 1);
      count.write(next);
      later.offset(Duration.millis(20)).setRelative();
      out.output(KV.of(pair.getKey() + password, next));
    }

    @OnTimer("later")
    public void fire(
        @StateId("count") ValueState<Long> count, OutputReceiver<KV<String, Long>> out) {
      out.output(KV.of("timer", -count.read()));
    }
  }

  private static final class NotifyFn extends DoFn<KV<String, Long>, Long> {
    @ProcessElement
    public void process(@Element KV<String, Long> pair, OutputReceiver<Long> out) {
      EFFECTS.incrementAndGet();
      out.output(pair.getValue());
    }
  }

  private static Pipeline job(Set<Change> changes, String... options) {
    Stream<String> common =
        Stream.of(
            "--runner=StrobeRunner",
            "--blockOnRun=false",
            "--parallelism=2",
            "--checkpointLocation=" + folder.resolve("checkpoint"));
    Pipeline pipeline =
        Pipeline.create(
            PipelineOptionsFactory.fromArgs(
                    Stream.concat(common, Stream.of(options)).toArray(String[]::new))
                .create());
    PCollectionView<Integer> keys =
        pipeline.apply("Keys", Create.of(3)).apply("View", View.asSingleton());
    PCollection<KV<String, Long>> counts =
        pipeline
            .apply("Read", GenerateSequence.from(0).withRate(200, Duration.standardSeconds(1)))
            .apply("Key", ParDo.of(new KeyFn()).withSideInput("keys", keys))
            .apply("Spread", Reshuffle.viaRandomKey())
            .apply(
                changes.contains(Change.RENAME) ? "Tally" : "Count",
                ParDo.of(new CountFn(changes)));
    counts.apply("Notify", ParDo.of(new NotifyFn())).apply("Log", ToString.elements());
    counts.apply("Call", ParDo.of(new NotifyFn()));
    counts
        .apply(
            "Window",
            Window.<KV<String, Long>>into(FixedWindows.of(Duration.millis(500)))
                .triggering(
                    AfterWatermark.pastEndOfWindow()
                        .withEarlyFirings(AfterProcessingTime.pastFirstElementInPane()))
                .withAllowedLateness(Duration.ZERO)
                .discardingFiredPanes())
        .apply("Sum", Sum.longsPerKey())
        .apply("Format", ToString.kvs())
        .apply(
            "Files",
            TextIO.write()
                .to(folder.resolve("out/sums").toString())
                .withWindowedWrites()
                .withNumShards(1));
    Schema.Builder fields = Schema.builder().addStringField("id");
    Schema schema =
        (changes.contains(Change.ADD_FIELD) ? fields.addNullableInt64Field("extra") : fields)
            .build();
    counts
        .apply(
            "Rows",
            MapElements.into(TypeDescriptors.rows())
                .via(
                    pair ->
                        org.apache.beam.sdk.values.Row.withSchema(schema)
                            .withFieldValue(
                                "id",
                                changes.contains(Change.RANDOM)
                                    ? UUID.randomUUID().toString()
                                    : pair.getKey())
                            .build()))
        .setRowSchema(schema)
        .apply(
            "Deliver",
            ForEachEpoch.run(
                (epoch, rows) -> {
                  EFFECTS.incrementAndGet();
                  DELIVERED.countDown();
                }));
    return pipeline;
  }

  @BeforeAll
  static void record() throws Exception {
    PipelineResult job = job(Set.of()).run();
    DELIVERED.await();
    job.cancel();
    effectsOfTheJob = EFFECTS.get();
    filesOfTheJob = files();
    Version version = version(Set.of());
    recording = version.record(newFolder(), new Recording.Limit(60_000, 200));
    old = version.play(recording, Renames.NONE, newFolder());
  }

  private static Version version(Set<Change> changes, String... options) {
    return new Version(
        JobCapture.of(() -> job(changes, options).run()),
        WorkerDecoder.NONE,
        folder.resolve("checkpoint").toString(),
        List.of("Notify"));
  }

  private static Path newFolder() {
    return folder.resolve("runs").resolve(UUID.randomUUID().toString());
  }

  private static List<Path> files() throws Exception {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(file -> !file.startsWith(folder.resolve("runs"))).sorted().toList();
    }
  }

  private static Take play(Change change) throws Exception {
    return version(Set.of(change)).play(recording, Renames.NONE, newFolder());
  }

  private static String report(List<Row> rows, int status) {
    StringWriter out = new StringWriter();
    int found = new RehearsalReport(new PrintWriter(out, true)).printRows(rows);
    assertThat(found).as(out.toString()).isEqualTo(status);
    return out.toString();
  }

  @Test
  void renamedCodeShowsNoDifferenceAndNothingOutsideChanges() throws Exception {
    Version renamed =
        version(Set.of(Change.RENAME), "--transformNameMapping={\"Count\":\"Tally\"}");
    Version.Briefing briefing = renamed.briefing();
    Take take = renamed.play(recording, briefing.renames(), newFolder());
    List<Row> rows = Comparison.of(old, take, null, briefing.renames());

    assertThat(report(rows, 0)).contains("The output is the same.");
    assertThat(rows)
        .extracting(Row::step)
        .containsSubsequence("Read", "Key", "Tally", "Sum", "Input of Deliver");
    assertThat(row(rows, "Read").same()).isEqualTo(200);
    assertThat(row(rows, "Tally").same()).as("with timers").isGreaterThan(200);
    assertThat(row(rows, "Sum").same()).isPositive();
    assertThat(briefing.cuts().keySet())
        .contains("Notify", "Call", "Deliver")
        .anyMatch(name -> name.startsWith("Files"));
    assertThat(briefing.doFns()).containsExactly("Key", "Tally");
    assertThat(EFFECTS).hasValue(effectsOfTheJob);
    assertThat(files()).isEqualTo(filesOfTheJob);
  }

  @Test
  void namesTheFirstStepThatDiffersInTextThatIsSafeToShow() throws Exception {
    List<Row> rows = Comparison.of(old, play(Change.COUNT_TWICE), old, Renames.NONE);

    assertThat(row(rows, "Key").verdict()).isEqualTo(Verdict.SAME);
    assertThat(row(rows, "Count").onlyNew()).isPositive().isEqualTo(row(rows, "Count").onlyOld());
    assertThat(report(rows, 6))
        .contains(
            "The first step that differs is \"Count\"",
            "old: {\"key\":\"key",
            "new: {\"key\":\"key")
        .doesNotContain("\u001b", PASSWORD);
  }

  @Test
  void comparesTheFieldsThatBothSchemasHave() throws Exception {
    Row rows = row(Comparison.of(old, play(Change.ADD_FIELD), null, Renames.NONE), "Rows");

    assertThat(rows.verdict()).isEqualTo(Verdict.DIFFERS);
    assertThat(rows.notes()).singleElement().asString().contains("new code", "extra");
    assertThat(rows.same()).isPositive();
    assertThat(rows.onlyOld() + rows.onlyNew()).isZero();
  }

  @Test
  void doesNotBlameTheNewCodeWhereTheOldVaries() throws Exception {
    assertThat(report(Comparison.of(play(Change.RANDOM), old, old, Renames.NONE), 7))
        .contains("From \"Rows\" on, the old code differs from itself");
  }

  @Test
  void reportsTheCallThatThrows() {
    assertThatThrownBy(() -> play(Change.THROW))
        .isInstanceOf(Version.FailedException.class)
        .hasMessageContainingAll(
            "\"Count\"", "Element    {\"key\":\"key", "No access with", "CountFn.process")
        .hasMessageNotContaining(PASSWORD);
  }

  @Test
  void saysWhenTheStateDoesNotFit() {
    assertThat(version(Set.of(Change.RENAME)).briefing().problems())
        .anyMatch(each -> each.contains("Count"));
  }

  /** A source that may deliver twice, as a queue does. Any use of it fails. */
  private static final class Queue extends UnboundedSource<Long, CheckpointMark> {
    @Override
    public boolean requiresDeduping() {
      return true;
    }

    @Override
    public Coder<Long> getOutputCoder() {
      return VarLongCoder.of();
    }

    @Override
    public List<Queue> split(int splits, PipelineOptions options) {
      throw new AssertionError();
    }

    @Override
    public UnboundedReader<Long> createReader(
        PipelineOptions options, @Nullable CheckpointMark mark) {
      throw new AssertionError();
    }

    @Override
    @SuppressWarnings("unchecked") // It never encodes a mark.
    public Coder<CheckpointMark> getCheckpointMarkCoder() {
      return (Coder<CheckpointMark>) (Coder<?>) VoidCoder.of();
    }
  }

  @Test
  void refusesAQueueAndAReadThatWouldGetNoInput() {
    Version.Briefing plain = version(Set.of()).briefing();

    assertThatThrownBy(() -> RehearsalReport.refuseReads(withRead(Read.from(new Queue())), plain))
        .hasMessageContainingAll("cannot be read a second time", "--cut='Orders'");
    assertThatThrownBy(() -> RehearsalReport.refuseReads(plain, withRead(GenerateSequence.from(0))))
        .hasMessageContainingAll("Only the new code has the read", "--cut='Orders'");
  }

  private static Version.Briefing withRead(PTransform<PBegin, PCollection<Long>> read) {
    Pipeline pipeline = job(Set.of());
    pipeline.apply("Orders", read);
    String checkpoint = folder.resolve("checkpoint").toString();
    return new Version(JobCapture.of(pipeline::run), WorkerDecoder.NONE, checkpoint, List.of())
        .briefing();
  }

  private static Row row(List<Row> rows, String step) {
    return rows.stream().filter(row -> row.step().equals(step)).findFirst().orElseThrow();
  }
}
