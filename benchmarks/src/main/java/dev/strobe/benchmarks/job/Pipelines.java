package dev.strobe.benchmarks.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/**
 * Creates a pipeline for an engine. Every runner's settings are here or in {@link FlinkSettings}.
 */
public final class Pipelines {
  public static final int CORES = Runtime.getRuntime().availableProcessors();

  /** The URI scheme of a checkpoint folder whose writes are delayed. */
  public static final String SLOW_SCHEME = "slow";

  private Pipelines() {}

  public static Pipeline create(Engine engine, boolean streaming, Path folder) throws IOException {
    return create(engine, streaming, /* restarts= */ false, folder);
  }

  private static Pipeline create(
      Engine engine, boolean streaming, boolean restarts, Path folder, String... more)
      throws IOException {
    Files.createDirectories(folder);
    Map<String, String> byName = new LinkedHashMap<>();
    Stream.concat(arguments(engine, streaming, restarts, folder).stream(), Stream.of(more))
        .forEach(argument -> byName.put(argument.replaceFirst("=.*", ""), argument));
    String[] arguments = byName.values().toArray(String[]::new);
    return Pipeline.create(PipelineOptionsFactory.fromArgs(arguments).create());
  }

  /** A streaming pipeline with further options, which replace any of the same name. */
  public static Pipeline createStreaming(Engine engine, Path folder, String... options)
      throws IOException {
    return create(engine, /* streaming= */ true, /* restarts= */ false, folder, options);
  }

  /** A streaming pipeline that is meant to fail and recover. */
  public static Pipeline createRestarting(Engine engine, Path folder) throws IOException {
    return create(engine, /* streaming= */ true, /* restarts= */ true, folder);
  }

  /** Where a pipeline that was created in {@code folder} keeps its checkpoint. */
  public static Path checkpointIn(Path folder) {
    return folder.resolve("checkpoint");
  }

  public static void runToEnd(Pipeline pipeline) {
    PipelineResult.State state = pipeline.run().waitUntilFinish();
    if (state != PipelineResult.State.DONE) {
      throw new IllegalStateException("The pipeline ended as " + state);
    }
  }

  private static List<String> arguments(
      Engine engine, boolean streaming, boolean restarts, Path folder) throws IOException {
    Path checkpoint = checkpointIn(folder);
    String location = "--checkpointLocation=" + checkpoint;
    String slowLocation =
        "--checkpointLocation=" + SLOW_SCHEME + "://" + checkpoint.toUri().getRawPath();
    String strobe = "--runner=StrobeRunner";
    String microBatch = "--executionMode=MICRO_BATCH";
    return switch (engine) {
      case STROBE -> List.of(strobe, location);
      case STROBE_MICRO_BATCH -> List.of(strobe, microBatch, location);
      case STROBE_SLOW_STORAGE -> List.of(strobe, slowLocation);
      case STROBE_MICRO_BATCH_SLOW_STORAGE -> List.of(strobe, microBatch, slowLocation);
      case STROBE_SPARK -> List.of(strobe, location, "--cluster=local[" + CORES + "]");
      // Every task needs a slot of its own, and the jobs have up to two stages.
      case STROBE_SPARK_REAL_TIME ->
          List.of(
              strobe,
              location,
              "--cluster=local[" + 2 * CORES + "]",
              "--executionMode=REAL_TIME",
              "--parallelism=" + CORES);
      case FLINK, FLINK_ROCKSDB, FLINK_LOW_LATENCY, FLINK_DEFAULT ->
          FlinkSettings.prepare(engine, streaming, restarts, folder);
      case SPARK -> spark("SparkRunner");
      // It reads for a fixed part of each batch, by default only a fifth.
      case SPARK_STREAMING ->
          spark(
              "SparkRunner",
              "--streaming",
              "--checkpointDir=" + checkpoint,
              "--batchIntervalMillis=1000",
              "--minReadTimeMillis=900");
      case SPARK_DATASET -> spark("SparkStructuredStreamingRunner");
      case DIRECT ->
          List.of(
              "--runner=DirectRunner",
              "--enforceImmutability=false",
              "--enforceEncodability=false");
      case STROBE_S3, STROBE_HDFS ->
          throw new IllegalArgumentException(engine + " needs the location of a server");
      case NATIVE_SPARK_REAL_TIME, NATIVE_SPARK_MICRO_BATCH, GENERATOR, LOOP ->
          throw new IllegalArgumentException(engine + " is not a Beam runner");
    };
  }

  private static List<String> spark(String runner, String... more) {
    return Stream.concat(
            Stream.of(
                "--runner=" + runner,
                "--sparkMaster=local[" + CORES + "]",
                "--enableSparkMetricSinks=false"),
            Stream.of(more))
        .toList();
  }
}
