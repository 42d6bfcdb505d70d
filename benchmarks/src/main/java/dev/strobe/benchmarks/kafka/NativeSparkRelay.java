package dev.strobe.benchmarks.kafka;

import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import java.nio.file.Path;

/**
 * Calls the map in {@code peers/spark}, which is compiled apart so that this module needs no Spark.
 */
record NativeSparkRelay(boolean realTime, Topics topics) implements Job<String> {
  @Override
  public String run(Path folder) throws ReflectiveOperationException {
    Class.forName("dev.strobe.benchmarks.spark.NativeSparkMap")
        .getMethod("run", boolean.class, String.class, String.class, String.class, Path.class)
        .invoke(
            null,
            realTime,
            topics.bootstrapServers(),
            topics.input(),
            topics.output(),
            Pipelines.checkpointIn(folder));
    throw new IllegalStateException("The query ended");
  }
}
