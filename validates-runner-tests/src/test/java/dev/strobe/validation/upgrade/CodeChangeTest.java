package dev.strobe.validation.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.runner.state.StateIO;
import dev.strobe.state.CheckpointReader;
import dev.strobe.validation.support.Folders;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.TestInput;
import dev.strobe.validation.support.Times;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.BigEndianIntegerCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.MapValues;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.joda.time.Duration;

/** What becomes of state when a job's code changes, and what is refused. */
@StrobeOnly("checkpoints")
class CodeChangeTest {
  private final TestInput<Integer> feed = TestInput.ofIntegers();
  private final Recording<String> outputs = new Recording<>();
  private int added;

  @InBothModes
  void everyProblemIsListedAtOnce(Job job) {
    runOnce(
        job,
        in -> {
          last(in, "Gone");
          last(in, "Keys");
          last(in, "Values");
          in.apply("Ids", ParDo.of(new TwoIdsFn()));
          in.apply(Times.tenSecondWindows()).apply("Windows", Sum.integersPerKey());
        });
    assertRefused(
        job,
        in -> {
          last(in.apply("Other keys", Values.create()).apply(WithKeys.of(1L)), "Keys");
          in.apply("Values", ParDo.of(new LastValueFn<>(BigEndianIntegerCoder.of())));
          last(in, "Ids");
          in.apply(Window.into(FixedWindows.of(Duration.standardSeconds(20))))
              .apply("Windows", Sum.integersPerKey());
        },
        "\"Gone\" has state, but no owner",
        "\"Keys\": the key coder was String, and is now Long",
        "\"Values\": state \"last\": the coder was Integer, and is now BigEndianInteger",
        "--dropState=Ids:extra",
        "--dropState=Ids:alarm",
        "\"Windows\": the windows were FixedWindows(size 10000), and are now FixedWindows(size 20000)");
  }

  @InBothModes
  void otherLatenessModeOrTriggerIsRefused(Job job) {
    Window<KV<String, Integer>> first =
        Times.<KV<String, Integer>>tenSecondWindows()
            .triggering(DefaultTrigger.of())
            .discardingFiredPanes()
            .withAllowedLateness(Duration.ZERO);
    runOnce(job, in -> in.apply(first).apply("Sum", Sum.integersPerKey()));
    for (Window<KV<String, Integer>> changed :
        List.of(
            first.withAllowedLateness(Duration.millis(1)),
            first.accumulatingFiredPanes(),
            first.triggering(Repeatedly.forever(AfterPane.elementCountAtLeast(2))))) {
      assertRefused(
          job,
          in -> in.apply(changed).apply("Sum", Sum.integersPerKey()),
          "\"Sum\": the windowing was");
    }
  }

  @InBothModes
  void anotherKindOfStepStateTimerOrSourceIsRefused(Job job) {
    runOnce(job, in -> in.apply("Ids", ParDo.of(new TwoIdsFn())));
    assertRefused(
        job,
        in -> in.apply("Ids", ParDo.of(new OtherKindsFn())),
        "it was value of Integer, and is now bag of Integer",
        "timer \"alarm\" was in EVENT_TIME");
    assertRefused(
        job,
        in -> in.apply(Times.tenSecondWindows()).apply("Ids", GroupByKey.create()),
        "\"Ids\": the windows were");
    job.with("--transformNameMapping={\"Feed\":\"Ticks\"}");
    assertRefused(
        job,
        in -> in.getPipeline().apply("Ticks", Read.from(new Numbers(0))),
        "\"Ticks\": the source was");
  }

  @InBothModes
  void swappedSidesOfAJoinAreRefused(Job job) {
    runOnce(job, in -> join(in, "a", "b"));
    assertRefused(job, in -> join(in, "b", "a"), "its sides were in the order [a, b]");
  }

  @InBothModes
  void aSplitThatCannotBeReadIsRefused(Job job) {
    runOnce(job, in -> in.getPipeline().apply("Numbers", Read.from(new Numbers(0))));
    Numbers.unreadable = true;
    try {
      assertRefused(
          job,
          in -> in.getPipeline().apply("Numbers", Read.from(new Numbers(0))),
          "\"Numbers\": its stored splits cannot be read");
    } finally {
      Numbers.unreadable = false;
    }
  }

  @InBothModes
  void aGroupingThatKeepsSomethingElseOrWasASourceIsRefused(Job job) {
    runOnce(job, in -> in.apply(Times.tenSecondWindows()).apply("G", GroupByKey.create()));
    Consumer<PCollection<KV<String, Integer>>> sum =
        in -> in.apply(Times.tenSecondWindows()).apply("G", Sum.integersPerKey());
    assertRefused(job, sum, "it kept [values], and now keeps [accumulators]");
    assertRefused(
        job.with("--transformNameMapping={\"Feed\":\"G\",\"G\":\"\"}"),
        sum,
        "it was a source, and is now a grouping");
  }

  @InBothModes
  void writtenStateWithTwoPossibleOwnersIsRefused(Job job) {
    Pipeline writer = StateIOTest.batch();
    writer.apply(
        StateIO.write(job.checkpoint().toString())
            .value("Both", "last", writer.apply(Create.of(KV.of("k", 1)))));
    writer.run();
    assertRefused(
        job.withCheckpoint(),
        in -> List.of("Both/A", "Both/B").forEach(name -> last(in, name)),
        "\"Both\" could belong to any of");
  }

  @InBothModes
  void aValueThatCannotBeConvertedLeavesAllButTheClaimsUnchanged(Job job) {
    runOnce(job, in -> markedRows(in, 0));
    Map<Path, ByteBuffer> before = Folders.contents(job.checkpoint());
    Numbers.unreadable = true;
    try {
      assertThatThrownBy(() -> job.start(pipeline -> markedRows(keyed(pipeline), 1)))
          .hasMessageContaining("A stored value of \"Rows\" cannot be decoded");
    } finally {
      Numbers.unreadable = false;
    }
    Map<Path, ByteBuffer> after = Folders.contents(job.checkpoint());
    after
        .keySet()
        .removeIf(file -> file.getParent().endsWith("claims") && !before.containsKey(file));
    // A job's claim ends the stop that the first run left.
    before.keySet().removeIf(file -> file.toString().endsWith(".stop"));
    assertThat(after).isEqualTo(before);
  }

  @InBothModes
  void aSchemaChangeIsRefusedByTransformStateIdAndField(Job job) {
    runOnce(job, in -> rows(in, 1));
    assertRefused(
        job,
        in -> rows(in, 0),
        "\"Rows\": state \"last\": field \"n\" was Long, and is now Integer");
  }

  @InBothModes
  void aMappingThatLeadsNowhereOrTwiceToOneStepIsRefused(Job job) {
    runOnce(job, in -> List.of("A", "B").forEach(name -> last(in, name)));
    assertRefused(
        job.with("--transformNameMapping={\"A\":\"Typo\"}", "--dropState=C"),
        in -> last(in, "B"),
        "\"A\" is mapped to \"Typo\"");
    assertRefused(
        job.with("--transformNameMapping={\"Typo\":\"C\"}"),
        in -> last(in, "B"),
        "The mapping of \"Typo\" does nothing");
    assertRefused(
        job.with("--transformNameMapping={\"A\":\"B\"}"),
        in -> last(in, "B"),
        "\"B\" would get the state of both");
    assertRefused(
        job.with("--transformNameMapping={\"A\":null}"),
        in -> last(in, "B"),
        "--transformNameMapping is not valid");
  }

  @InBothModes
  void twoNamesAreSwappedOnceThoughTheOptionStays(Job job) {
    Consumer<PCollection<KV<String, Integer>>> code =
        in -> {
          outputs.collect(last(in, "A"));
          last(
              in.apply(
                      MapElements.into(new TypeDescriptor<KV<String, Integer>>() {})
                          .via(pair -> KV.of("k", -pair.getValue())))
                  .setCoder(in.getCoder()),
              "B");
        };
    runOnce(job, code);
    runOnce(job.with("--transformNameMapping={\"A\":\"B\",\"B\":\"A\"}"), code);
    runOnce(job, code);
    assertThat(outputs.items()).containsExactly("k had null", "k had -1", "k had 2");
  }

  @InBothModes
  void anEmptyNewNameStartsATransformAfreshOnce(Job job) {
    runOnce(job, in -> outputs.collect(last(in, "A")));
    job.with("--transformNameMapping={\"A\":\"\"}");
    for (int start = 0; start < 2; start++) {
      runOnce(
          job,
          in ->
              outputs.collect(
                  in.apply("A", ParDo.of(new LastValueFn<>(BigEndianIntegerCoder.of())))));
    }
    assertThat(outputs.items()).containsExactly("k had null", "k had null", "k had 2");
  }

  @InBothModes
  void droppedIdsAreGoneAndTheRestFollowsAnotherDoFnClass(Job job) {
    runOnce(job, in -> outputs.collect(in.apply("Ids", ParDo.of(new TwoIdsFn()))));
    assertRefused(job.with("--dropState=Ids"), in -> last(in, "Ids"), "--dropState=Ids:extra");
    runOnce(job.with("--dropState=Ids:extra,Ids:alarm"), in -> outputs.collect(last(in, "Ids")));
    feed.finish();
    job.start(pipeline -> outputs.collect(keyed(pipeline).apply("Ids", ParDo.of(new TwoIdsFn()))));
    job.awaitDone();
    assertThat(outputs.items()).containsExactly("k had 1");
  }

  @InBothModes
  void aJobGoesBackToACommitFromBeforeItsUpgrade(Job job) {
    job.with("--retainedCommits=1000");
    runOnce(job, in -> last(in, "A"));
    String before;
    try (CheckpointReader reader = CheckpointReader.open(job.checkpoint().toString())) {
      before = reader.find(null).name();
    }
    runOnce(job.with("--dropState=A"), in -> last(in, "B"));
    feed.finish();
    job.with("--restoreCommit=" + before)
        .start(pipeline -> outputs.collect(last(keyed(pipeline), "A")));
    job.awaitDone();
    assertThat(outputs.items()).containsExactly("k had 1");
  }

  /** Has the code process and commit the next number. */
  private void runOnce(Job job, Consumer<PCollection<KV<String, Integer>>> code) {
    feed.add(++added);
    job.withCheckpoint().start(pipeline -> code.accept(keyed(pipeline)));
    job.awaitCommitted(feed);
    job.stop();
  }

  private void assertRefused(
      Job job, Consumer<PCollection<KV<String, Integer>>> code, String... problems) {
    Map<Path, ByteBuffer> before = Folders.contents(job.checkpoint());
    assertThatThrownBy(() -> job.start(pipeline -> code.accept(keyed(pipeline))))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(problems);
    assertThat(Folders.contents(job.checkpoint())).isEqualTo(before);
  }

  private PCollection<KV<String, Integer>> keyed(Pipeline pipeline) {
    return pipeline.apply("Feed", feed.read()).apply("Key", WithKeys.of("k"));
  }

  private static <K> PCollection<String> last(PCollection<KV<K, Integer>> in, String name) {
    return in.apply(name, ParDo.of(new LastValueFn<>(VarIntCoder.of())));
  }

  private static void join(PCollection<KV<String, Integer>> in, String first, String second) {
    PCollection<KV<String, Integer>> windowed = in.apply(Times.tenSecondWindows());
    KeyedPCollectionTuple.of(first, windowed)
        .and(second, windowed)
        .apply("Join", CoGroupByKey.create());
  }

  private static void markedRows(PCollection<KV<String, Integer>> in, int version) {
    Coder<KV<List<Numbers.Mark>, Row>> coder =
        KvCoder.of(ListCoder.of(SerializableCoder.of(Numbers.Mark.class)), Rows.coder(version));
    // Too large for a sample, which would have the start refused earlier.
    in.apply(
            MapValues.into(new TypeDescriptor<KV<List<Numbers.Mark>, Row>>() {})
                .via(
                    (Integer n) ->
                        KV.of(
                            Collections.nCopies(500, new Numbers.Mark(0, n)), Rows.of(version, n))))
        .setCoder(KvCoder.of(StringUtf8Coder.of(), coder))
        .apply("Rows", ParDo.of(new LastValueFn<>(coder)));
  }

  private static void rows(PCollection<KV<String, Integer>> in, int version) {
    in.apply(
            MapElements.into(new TypeDescriptor<KV<String, Row>>() {})
                .via(pair -> KV.of(pair.getKey(), Rows.of(version, pair.getValue()))))
        .setCoder(KvCoder.of(StringUtf8Coder.of(), Rows.coder(version)))
        .apply("Rows", ParDo.of(new LastValueFn<>(Rows.coder(version))));
  }

  static final class TwoIdsFn extends DoFn<KV<String, Integer>, String> {
    @StateId("last")
    private final StateSpec<ValueState<Integer>> lastSpec = StateSpecs.value();

    @StateId("extra")
    private final StateSpec<ValueState<Integer>> extraSpec = StateSpecs.value();

    @TimerId("alarm")
    private final TimerSpec alarmSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process(
        @Element KV<String, Integer> pair,
        @StateId("last") ValueState<Integer> last,
        @StateId("extra") ValueState<Integer> extra,
        @TimerId("alarm") Timer alarm) {
      last.write(pair.getValue());
      extra.write(pair.getValue());
      alarm.set(Times.second(60));
    }

    @OnTimer("alarm")
    public void onAlarm(OutputReceiver<String> out) {
      out.output("alarm");
    }

    @OnWindowExpiration
    public void onExpiry(@StateId("extra") ValueState<Integer> extra, OutputReceiver<String> out) {
      if (extra.read() != null) {
        out.output("extra");
      }
    }
  }

  static final class OtherKindsFn extends DoFn<KV<String, Integer>, String> {
    @StateId("last")
    private final StateSpec<BagState<Integer>> lastSpec = StateSpecs.bag();

    @TimerId("alarm")
    private final TimerSpec alarmSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

    @ProcessElement
    public void process() {}

    @OnTimer("alarm")
    public void onAlarm() {}
  }
}
