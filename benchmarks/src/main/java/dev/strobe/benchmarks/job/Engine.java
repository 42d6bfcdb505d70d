package dev.strobe.benchmarks.job;

import java.util.Locale;

/** A system that is measured: a runner with its settings, or a baseline without Beam. */
public enum Engine {
  STROBE,
  STROBE_MICRO_BATCH,
  STROBE_SLOW_STORAGE,
  STROBE_MICRO_BATCH_SLOW_STORAGE,
  /** With its checkpoint on a local S3 server. */
  STROBE_S3,
  STROBE_HDFS,
  /** On a local Spark master, in micro-batch mode. */
  STROBE_SPARK,
  STROBE_SPARK_REAL_TIME,
  /** Flink's runner tuned for throughput, with its state on the heap. */
  FLINK,
  FLINK_ROCKSDB,
  FLINK_LOW_LATENCY,
  FLINK_DEFAULT,
  /** Spark's runner on RDDs. */
  SPARK,
  /** Spark's runner on DStreams. */
  SPARK_STREAMING,
  /** Spark's runner on Datasets. */
  SPARK_DATASET,
  DIRECT,
  NATIVE_SPARK_REAL_TIME,
  NATIVE_SPARK_MICRO_BATCH,
  /** Nexmark's generator with no pipeline behind it. */
  GENERATOR,
  /** A Kafka consumer that feeds a producer. */
  LOOP;

  /** The name on the command line and in tables. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
