package dev.strobe.examples.kafkaonstrobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.connector.source.SourceMove;
import dev.strobe.execution.plan.Plan;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.runner.repair.SourceRepair;
import dev.strobe.runner.repair.SourceRepair.Watermarks;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.testing.CrashingStorage;
import dev.strobe.testing.Job;
import dev.strobe.testing.Topic;
import dev.strobe.translation.Planner;
import dev.strobe.translation.primitives.PlanSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.TimestampPolicy;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MoveSourceMatrix {

  private static final long MINUTE = 60_000;

  private final long start = Instant.now().minusSeconds(3600).toEpochMilli() / MINUTE * MINUTE;
  private final Topic topic = Topic.create(1);
  private final String partition = topic.name() + "-0";
  @TempDir private Path folder;

  @WithBothReaders
  void aMoveForwardGetsPastAGapAndKeepsTheStateThroughAnyCrash(KafkaReader reader)
      throws IOException {
    topic.sendAll(Reading.values("", 0, 3));
    expect(reader, "0,1", "1,2", "2,3");
    topic.sendAll(Reading.values("", 3, 10));
    topic.deleteBefore(0, 5);
    Plan plan = planOf(reader, read -> read);
    assertThatThrownBy(() -> repair(checkpoint(), plan, toOffset(4), SourceRepair::check))
        .hasMessageContaining("has no offset 4. Give from 5 to 10");
    assertThatThrownBy(() -> repair(checkpoint(), plan, toOffset(11), SourceRepair::check))
        .hasMessageContaining("has no offset 11");
    assertThatThrownBy(
            () ->
                repair(
                    checkpoint(),
                    plan,
                    new SourceRepair.Request(null, null, Map.of("typo-0", 1L), null),
                    SourceRepair::check))
        .hasMessageContaining("no position in [typo-0]");

    Set<Long> seen = new HashSet<>();
    boolean crashed = true;
    for (int steps = 0; crashed; steps++) {
      Path copy = CrashingStorage.copy(checkpoint(), folder.resolve("copy" + steps));
      CrashingStorage storage = new CrashingStorage(copy, steps);
      var unused =
          storage.survive(
              () ->
                  repair(
                      copy,
                      plan,
                      toOffset(8),
                      move -> move.apply(settings -> CheckpointFactory.open(storage, settings))));
      seen.add(repair(copy, plan, toOffset(8), SourceRepair::check).changes().get(0).from());
      crashed = storage.hasCrashed();
    }
    assertThat(seen).containsExactlyInAnyOrder(3L, 8L);

    assertThat(repair(checkpoint(), plan, toOffset(8), this::apply).changes())
        .containsExactly(new SourceMove.Change(partition, 3, 8, true));
    expect(reader, "8,4", "9,5");
  }

  @WithBothReaders
  void goingBackNeedsAChoiceAndRewindingFiresClosedWindowsAgain(KafkaReader reader)
      throws IOException {
    List.of(0, 1, 2).forEach(minute -> topic.send(0, start + minute * MINUTE, "m" + minute));
    expect(reader, "m0,1", "m1,2", "m2,3", "closed m0", "closed m1", "closed m2");
    Plan plan = planOf(reader, read -> read);
    Instant time = Instant.ofEpochMilli(start + 1);
    var undecided = new SourceRepair.Request(KafkaReader.TRANSFORM_NAME, time, Map.of(), null);
    assertThat(repair(checkpoint(), plan, undecided, SourceRepair::check).needsChoice()).isTrue();
    assertThatThrownBy(() -> repair(checkpoint(), plan, undecided, this::apply))
        .hasMessageContainingAll("are dropped", "--watermarks=rewind");

    var kept =
        repair(
            checkpoint(),
            plan,
            new SourceRepair.Request(null, time, Map.of(), Watermarks.KEEP),
            this::apply);
    assertThat(kept.notes()).anyMatch(note -> note.contains("are dropped"));
    expect(reader, "m1,4", "m2,5");
    var unused =
        repair(
            checkpoint(),
            plan,
            new SourceRepair.Request(null, time, Map.of(), Watermarks.REWIND),
            this::apply);
    expect(reader, "m1,6", "m2,7", "closed m1", "closed m2");
  }

  @Test
  void withoutTheBrokerOffsetsAreTakenWithAWarningAndTimesAreRefused() throws IOException {
    topic.sendAll(List.of("a"));
    expect(KafkaReader.DEFAULT, "a,1");
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Plan plan =
          planOf(
              KafkaReader.DEFAULT,
              read ->
                  read.withBootstrapServers("127.0.0.1:" + silent.getLocalPort())
                      .withConsumerConfigUpdates(Map.of("default.api.timeout.ms", 50)));
      assertThat(repair(checkpoint(), plan, toOffset(7), SourceRepair::check).notes())
          .anyMatch(note -> note.contains("not checked"));
      assertThatThrownBy(
              () ->
                  repair(
                      checkpoint(),
                      plan,
                      new SourceRepair.Request(null, Instant.EPOCH, Map.of(), null),
                      SourceRepair::check))
          .hasMessageContaining("Kafka does not answer");
    }
  }

  private Path checkpoint() {
    return folder.resolve("checkpoint");
  }

  private SourceRepair.Request toOffset(long offset) {
    return new SourceRepair.Request(null, null, Map.of(partition, offset), null);
  }

  private SourceRepair.Report apply(SourceRepair move) {
    return move.apply(settings -> CheckpointFactory.open(checkpoint().toString(), settings, null));
  }

  private static SourceRepair.Report repair(
      Path location,
      Plan plan,
      SourceRepair.Request request,
      Function<SourceRepair, SourceRepair.Report> how) {
    try (CheckpointReader reader = CheckpointReader.open(location.toString())) {
      return how.apply(new SourceRepair(reader, plan, request));
    }
  }

  private Plan planOf(KafkaReader reader, UnaryOperator<KafkaIO.Read<String, String>> settings) {
    return Planner.plan(
        Planner.toProto(build(reader, settings).pipeline()),
        new PlanSettings(true, false, true, true, false, true, false, false, null));
  }

  /** Windows close only for the values that were sent with old timestamps. */
  private Reading.Run build(
      KafkaReader reader, UnaryOperator<KafkaIO.Read<String, String>> settings) {
    Pipeline pipeline =
        Job.pipeline(ExecutionMode.REAL_TIME, "--checkpointLocation=" + checkpoint());
    PCollection<String> values =
        reader.read(
            pipeline,
            topic,
            read ->
                settings.apply(
                    read.withTimestampPolicyFactory(
                        (unused, previous) -> new NextMinute(previous))));
    PCollection<String> counts =
        values.apply(WithKeys.of("all")).apply("Count", ParDo.of(new RunningCount()));
    PCollection<String> closed =
        values
            .apply(Filter.by((String value) -> value.startsWith("m")))
            .apply(Window.into(FixedWindows.of(Duration.millis(MINUTE))))
            .apply(Count.perElement())
            .apply(
                MapElements.into(TypeDescriptors.strings())
                    .via(count -> "closed " + count.getKey()))
            .apply("Unwindow", Window.into(new GlobalWindows()));
    return new Reading.Run(
        pipeline,
        Recorder.of(PCollectionList.of(counts).and(closed).apply(Flatten.pCollections())));
  }

  private void expect(KafkaReader reader, String... lines) throws IOException {
    Reading.Run run = build(reader, read -> read);
    try (Job job = Job.start(run.pipeline())) {
      job.eventually(() -> assertThat(run.values().committed()).contains(lines));
    }
    assertThat(run.values().seen()).containsExactlyInAnyOrder(lines);
  }

  /** Each record ends its minute. */
  private static final class NextMinute extends TimestampPolicy<String, String> {
    private long watermark;

    NextMinute(Optional<org.joda.time.Instant> previous) {
      watermark = previous.orElse(BoundedWindow.TIMESTAMP_MIN_VALUE).getMillis();
    }

    @Override
    public org.joda.time.Instant getTimestampForRecord(
        PartitionContext context, KafkaRecord<String, String> record) {
      watermark = Math.max(watermark, record.getTimestamp() + MINUTE);
      return org.joda.time.Instant.ofEpochMilli(record.getTimestamp());
    }

    @Override
    public org.joda.time.Instant getWatermark(PartitionContext context) {
      return org.joda.time.Instant.ofEpochMilli(watermark);
    }
  }
}
