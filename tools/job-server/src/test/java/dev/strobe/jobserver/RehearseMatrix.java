package dev.strobe.jobserver;

import static dev.strobe.testing.SharedKafka.KAFKA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.cli.Main;
import dev.strobe.delta.DeltaTable;
import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.Job;
import dev.strobe.testing.Topic;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code strobe rehearse} in its own processes, beside a live job. */
class RehearseMatrix {
  @TempDir Path folder;

  public interface RelayOptions extends PipelineOptions {
    String getServers();

    void setServers(String value);

    String getIn();

    void setIn(String value);

    String getOut();

    void setOut(String value);

    String getGroup();

    void setGroup(String value);

    String getTable();

    void setTable(String value);
  }

  /**
   * Copies a topic, with a suffix from the class path. Both readers commit offsets in both ways.
   */
  public static final class Relay {
    private Relay() {}

    public static void main(String[] arguments) throws IOException {
      build(arguments).run();
    }

    static Pipeline build(String... arguments) throws IOException {
      RelayOptions options = PipelineOptionsFactory.fromArgs(arguments).as(RelayOptions.class);
      String suffix;
      try (InputStream in = Relay.class.getResourceAsStream("/suffix.txt")) {
        suffix = in == null ? "" : new String(in.readAllBytes(), UTF_8);
      }
      Pipeline pipeline = Pipeline.create(options);
      KafkaIO.Read<String, String> read =
          KafkaIO.<String, String>read()
              .withBootstrapServers(options.getServers())
              .withTopic(options.getIn())
              .withKeyDeserializer(StringDeserializer.class)
              .withValueDeserializer(StringDeserializer.class)
              .withConsumerConfigUpdates(
                  Map.of(
                      "auto.offset.reset",
                      "earliest",
                      "group.id",
                      options.getGroup(),
                      "auto.commit.interval.ms",
                      10));
      Map<String, Object> autoCommit = Map.of("enable.auto.commit", true);
      SerializableFunction<TopicPartition, Boolean> never = partition -> false;
      KafkaIO.Read<String, String> splittable = read.withCheckStopReadingFn(never);
      PCollection<String> values =
          pipeline
              .apply(
                  "Read",
                  read.commitOffsetsInFinalize()
                      .withConsumerConfigUpdates(autoCommit)
                      .withoutMetadata())
              .apply(
                  "Tag",
                  MapElements.into(TypeDescriptors.strings())
                      .via((KV<String, String> pair) -> pair.getValue() + suffix));
      values.apply(
          "Write",
          KafkaIO.<Void, String>write()
              .withBootstrapServers(options.getServers())
              .withTopic(options.getOut())
              .withValueSerializer(StringSerializer.class)
              .values());
      Schema schema = Schema.builder().addStringField("text").build();
      PCollection<Row> rows =
          PCollectionList.of(
                  pipeline.apply(
                      "Finalizing", splittable.commitOffsetsInFinalize().withoutMetadata()))
              .and(
                  pipeline.apply(
                      "Committing",
                      splittable.withConsumerConfigUpdates(autoCommit).withoutMetadata()))
              .apply("Both", Flatten.pCollections())
              .apply(
                  "Rows",
                  MapElements.into(TypeDescriptors.rows())
                      .via(
                          (KV<String, String> pair) ->
                              Row.withSchema(schema).addValue(pair.getValue()).build()))
              .setRowSchema(schema);
      if (options.getTable() != null) {
        rows.apply("Table", DeltaTable.at(options.getTable()).append());
      }
      return pipeline;
    }
  }

  @Test
  void aLiveKafkaJobNoticesNothing() throws Exception {
    Topic in = Topic.create(2);
    Topic out = Topic.create(1);
    Topic unused = Topic.create(1);
    Path checkpoint = folder.resolve("checkpoint");
    Path table = folder.resolve("rehearsed-table");
    Files.writeString(Files.createDirectory(folder.resolve("v2")).resolve("suffix.txt"), "-new");
    List<String> common =
        List.of(
            "--kafkaDelivery=EXACTLY_ONCE",
            "--servers=" + KAFKA.bootstrapServers(),
            "--in=" + in.name(),
            "--out=" + out.name(),
            "--checkpointLocation=" + checkpoint);
    Pipeline live =
        Relay.build(
            with(
                common,
                "--runner=StrobeRunner",
                "--blockOnRun=false",
                "--maxRestarts=0",
                "--parallelism=2",
                "--group=" + in.name()));
    int earlierWriters = transactionalIds();
    AtomicInteger sent = new AtomicInteger();
    ScheduledExecutorService feeder = Executors.newSingleThreadScheduledExecutor();
    try (Job job = Job.start(live)) {
      var feeding =
          feeder.scheduleWithFixedDelay(
              () ->
                  in.sendAll(
                      IntStream.range(0, 10).mapToObj(i -> "v" + sent.getAndIncrement()).toList()),
              0,
              300,
              TimeUnit.MILLISECONDS);
      job.eventually(() -> assertThat(out.values()).isNotEmpty());
      job.eventually(() -> assertThat(in.groupOffsets()).isNotEmpty());

      List<String> command =
          new ArrayList<>(
              List.of(
                  "rehearse",
                  checkpoint.toString(),
                  "--main=" + Relay.class.getName(),
                  "--old-jar=" + Files.createDirectory(folder.resolve("v1")),
                  "--jar=" + folder.resolve("v2"),
                  "--seconds=10",
                  "--"));
      // A group and a table of its own show any commit that the live job's would hide.
      command.addAll(
          List.of(
              with(
                  common,
                  "--group=" + unused.name(),
                  "--table=" + table,
                  "--cluster=spark://127.0.0.1:1")));
      try (ChildJvm rehearsal = ChildJvm.start(Main.class, command.toArray(String[]::new))) {
        assertThat(rehearsal.awaitExit()).as(rehearsal.output()).isEqualTo(6);
        assertThat(rehearsal.output())
            .contains(
                "Table: a writer",
                "KafkaCommitOffset: a writer",
                "The first step that differs is \"Tag\"",
                "-new\" at ")
            .containsPattern("Finalizing +[1-9][\\d,]* +0 +0  same")
            .containsPattern("Committing +[1-9][\\d,]* +0 +0  same");
        assertThat(rehearsal.temporaryFolder()).isEmptyDirectory();
      }

      feeding.cancel(false);
      feeder.submit(() -> {}).get();
      List<String> all = IntStream.range(0, sent.get()).mapToObj(i -> "v" + i).toList();
      job.eventually(() -> assertThat(out.values()).containsExactlyInAnyOrderElementsOf(all));
      assertThat(unused.groupOffsets()).isEmpty();
      assertThat(table).doesNotExist();
      assertThat(transactionalIds()).as("one for each live task").isEqualTo(earlierWriters + 2);
    } finally {
      feeder.shutdownNow();
    }
  }

  private static int transactionalIds() throws Exception {
    try (Admin admin = KAFKA.admin()) {
      return admin.listTransactions().all().get().size();
    }
  }

  private static String[] with(List<String> some, String... more) {
    return Stream.concat(some.stream(), Stream.of(more)).toArray(String[]::new);
  }

  private static final String PYTHON_JOB =
      """
      import sys
      import apache_beam as beam
      from apache_beam.io import fileio
      from apache_beam.options.pipeline_options import PipelineOptions
      from apache_beam.transforms.periodicsequence import PeriodicImpulse
      from apache_beam.transforms.userstate import CombiningValueStateSpec

      class Count(beam.DoFn):
          def process(self, pair, total=beam.DoFn.StateParam(CombiningValueStateSpec("total", sum))):
              total.add(1)
              yield {"key": pair[0], "total": total.read()}

      def note(row, path):
          with open(path, "a") as file:
              print(row, file=file)
          return row

      with beam.Pipeline(options=PipelineOptions(sys.argv[2:])) as pipeline:
          rows = (
              pipeline
              | "Tick" >> PeriodicImpulse(fire_interval=0.2)
              | "Key" >> beam.Map(lambda time: ("a", 1)).with_output_types(tuple[str, int])
              | "Count" >> beam.ParDo(Count())
              | "Scale" >> beam.Map(lambda row: {**row, "total": row["total"] * FACTOR}))
          rows | "Note" >> beam.Map(note, sys.argv[1]) | "Text" >> beam.Map(str)
          (rows
              | "Window" >> beam.WindowInto(beam.window.FixedWindows(1))
              | "Totals" >> beam.Map(lambda row: (row["key"], row["total"]))
              | "Sum" >> beam.CombinePerKey(sum)
              | "Format" >> beam.Map(str)
              | "Files" >> fileio.WriteToFiles(sys.argv[1] + "-files"))
      """;

  @Test
  void rehearsesAPythonJobStepByStep() throws Exception {
    Path old = Files.writeString(folder.resolve("old.py"), PYTHON_JOB.replace("FACTOR", "1"));
    Path fresh = Files.writeString(folder.resolve("new.py"), PYTHON_JOB.replace("FACTOR", "2"));
    Path checkpoint = folder.resolve("checkpoint");
    Path notes = folder.resolve("notes");
    try (PythonProgram live =
        new PythonProgram(
            folder,
            old,
            notes.toString(),
            "--runner=strobe_beam.StrobeRunner",
            "--streaming",
            "--checkpoint_location=" + checkpoint)) {
      live.eventually(() -> assertThat(notes).content().contains("'total': 10}"));
      Path effects = Files.createDirectory(folder.resolve("effects"));
      List<String> command =
          List.of(
              "rehearse",
              checkpoint.toString(),
              "--old-python=" + old,
              "--python=" + fresh,
              "--seconds=4");
      String path = effects.resolve("notes").toString();

      try (PythonProgram typo =
          PythonProgram.strobe(folder, with(command, "--cut=Nite", "--", path, "--streaming"))) {
        assertThat(typo.outputWithStatus(2))
            .contains("--cut=Nite names no transform", "\n  Note\n");
      }
      try (PythonProgram rehearsal =
          PythonProgram.strobe(folder, with(command, "--cut=Note", "--", path, "--streaming"))) {
        assertThat(rehearsal.outputWithStatus(6))
            .contains(
                "Files: a writer",
                "The first step that differs is \"Scale\"",
                "new: {\"key\":\"a\",\"total\":")
            .containsPattern("Count +[1-9][\\d,]* +0 +0  same");
      }
      assertThat(effects).isEmptyDirectory();
      long size = Files.size(notes);
      live.eventually(() -> assertThat(Files.size(notes)).isGreaterThan(size));
    }
  }
}
