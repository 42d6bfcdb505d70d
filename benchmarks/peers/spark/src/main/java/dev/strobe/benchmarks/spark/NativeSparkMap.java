package dev.strobe.benchmarks.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;

import java.nio.file.Path;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/**
 * The latency benchmark's stateless map in Structured Streaming, without Beam and with no shuffle.
 */
public final class NativeSparkMap {
  /** Real-time mode needs a slot for each of the topic's partitions at once. */
  private static final int MINIMUM_SLOTS = 2;

  private NativeSparkMap() {}

  /**
   * Runs until the query fails or the JVM is ended. Called by name from {@code NativeSparkRelay}.
   */
  public static void run(
      boolean realTime, String bootstrapServers, String input, String output, Path checkpoint)
      throws StreamingQueryException, TimeoutException {
    int slots = Math.max(MINIMUM_SLOTS, Runtime.getRuntime().availableProcessors());
    SparkSession.builder()
        .master("local[" + slots + "]")
        .getOrCreate()
        .readStream()
        .format("kafka")
        .option("kafka.bootstrap.servers", bootstrapServers)
        .option("subscribe", input)
        .option("startingOffsets", "earliest")
        .load()
        .select(col("key"), concat(col("value"), lit(new byte[Long.BYTES])).as("value"))
        .writeStream()
        .format("kafka")
        .option("kafka.bootstrap.servers", bootstrapServers)
        .option("topic", output)
        .option("checkpointLocation", checkpoint.toString())
        .outputMode("update")
        .trigger(realTime ? Trigger.RealTime("5 minutes") : Trigger.ProcessingTime(0))
        .start()
        .awaitTermination();
  }
}
