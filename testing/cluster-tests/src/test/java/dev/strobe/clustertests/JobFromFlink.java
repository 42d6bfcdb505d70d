package dev.strobe.clustertests;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.state.CheckpointStorage;
import dev.strobe.testing.Job;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;

/** Takes over the sums of the scenario StoredShapes of {@code flink-tests}, which are all 3. */
final class JobFromFlink {
  private static final Path FIXTURE =
      Path.of("../flink-tests/src/test/fixtures/shapes-2.0-2.77.zip");

  private JobFromFlink() {}

  /** Returns the names of the files. */
  static List<String> copySavepointTo(CheckpointStorage storage) throws IOException {
    List<String> names = new ArrayList<>();
    try (FileSystem zip = FileSystems.newFileSystem(FIXTURE);
        Stream<Path> files = Files.list(zip.getPath("savepoint"))) {
      for (Path file : files.toList()) {
        String name = file.getFileName().toString();
        storage.create(name, out -> Files.copy(file, out));
        names.add(name);
      }
    }
    return names;
  }

  /** A pipeline that fails unless it finds the sums. */
  static Pipeline pipeline(String savepoint, File checkpoint, String... options) {
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.MICRO_BATCH,
            Stream.concat(
                    Stream.of(options),
                    Stream.of(
                        "--savepointPath=" + savepoint,
                        "--streaming",
                        "--allowNonRestoredState",
                        "--transformNameMapping={\"More/Read(CreateSource)\":\"\"}",
                        "--dropState=Remember:all,Remember:named,Remember:später",
                        "--checkpointLocation=" + checkpoint))
                .toArray(String[]::new));
    PAssert.that(
            pipeline
                .apply("More", Create.of(KV.of("k0", 10L), KV.of("k19", 20L), KV.of("new", 30L)))
                .apply("Remember", ParDo.of(new Remember())))
        .containsInAnyOrder(13L, 23L, 30L);
    return pipeline;
  }

  private static final class Remember extends DoFn<KV<String, Long>, Long> {
    @StateId("sum")
    private final StateSpec<ValueState<Long>> sumSpec = StateSpecs.value(VarLongCoder.of());

    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        @StateId("sum") ValueState<Long> sum,
        OutputReceiver<Long> out) {
      Long before = sum.read();
      out.output(element.getValue() + (before == null ? 0 : before));
    }
  }
}
