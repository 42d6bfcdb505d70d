package dev.strobe.runner;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.strobe.connector.sink.SinkOptions;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.StreamingOptions;
import org.jspecify.annotations.Nullable;

/** The options of {@code StrobeRunner}. */
@Description("Options of the Strobe runner.")
public interface StrobeOptions extends StreamingOptions, SinkOptions {
  @Description(
      "A Spark master URL to run on, which needs strobe-spark. By default the job runs in this JVM.")
  @Nullable String getCluster();

  void setCluster(@Nullable String master);

  @Description(
      "How a streaming job runs: REAL_TIME (the default) or MICRO_BATCH (the default on Spark).")
  @Nullable ExecutionMode getExecutionMode();

  void setExecutionMode(@Nullable ExecutionMode mode);

  @Description(
      "The length of an epoch in milliseconds. By default 1000 in real-time mode, and sized from"
          + " the backlog in micro-batch mode.")
  @Nullable Long getEpochMillis();

  void setEpochMillis(@Nullable Long millis);

  @Description(
      "The folder or URI that holds the job's checkpoint. A job resumes from it when it holds a commit."
          + " Without one, nothing survives the process.")
  @Nullable String getCheckpointLocation();

  void setCheckpointLocation(@Nullable String location);

  @Description(
      "Whether this process waits while another runs the job, and takes over when that one ends or falls silent.")
  @Default.Boolean(false)
  boolean isStandby();

  void setStandby(boolean standby);

  @Description(
      "How long this process may be silent, in milliseconds, before a standby takes its job over."
          + " By default 2000, and 10000 on storage that charges by request.")
  @Nullable Long getLeaseMillis();

  void setLeaseMillis(@Nullable Long millis);

  @Description(
      "The fewest and the most executors of a streaming job on Spark, as MIN:MAX. The job adds and"
          + " releases executors by its load.")
  @Nullable String getAutoscale();

  void setAutoscale(@Nullable String range);

  @Description(
      "Whether a streaming job reads only what Kafka or a watched folder holds at its start, commits, and ends with its windows still open.")
  @Default.Boolean(false)
  boolean isAvailableNow();

  void setAvailableNow(boolean availableNow);

  @Description(
      "What KafkaIO.write() promises: AT_LEAST_ONCE, or EXACTLY_ONCE, which needs strobe-kafka.")
  @Default.Enum("AT_LEAST_ONCE")
  KafkaDelivery getKafkaDelivery();

  void setKafkaDelivery(KafkaDelivery delivery);

  @Description(
      "Whether a Kafka sink sends the output in its checkpoint although Kafka can no longer tell if it has it. By default the job stops.")
  @Default.Boolean(false)
  @Override
  boolean isResendUnconfirmedOutput();

  @Override
  void setResendUnconfirmedOutput(boolean resend);

  // Beam refuses two declarations of an option that differ, so this one matches Flink's runner.
  @Description("Tasks per stage, or -1 for one per core.")
  @Default.Integer(-1)
  Integer getParallelism();

  void setParallelism(Integer parallelism);

  // And this one matches the direct runner.
  @Description("Whether Pipeline.run() waits for the job to end.")
  @Default.Boolean(true)
  boolean isBlockOnRun();

  void setBlockOnRun(boolean block);

  @Description(
      "Megabytes for all of the job's caches and buffers, RocksDB's included. What outgrows it"
          + " goes to disk. By default 40% of the maximum heap.")
  @Nullable Long getMemoryMegabytes();

  void setMemoryMegabytes(@Nullable Long megabytes);

  @Description(
      "Milliseconds without a record after which a source split stops holding the watermark back."
          + " Its later records may then be late. By default a split is never ignored.")
  @Nullable Long getIdleSplitTimeoutMillis();

  void setIdleSplitTimeoutMillis(@Nullable Long millis);

  @Description(
      "Whether the job goes on with what a source still holds when input that it has not read is gone. By default it stops and says what is missing.")
  @Default.Boolean(false)
  boolean isAcceptInputGaps();

  void setAcceptInputGaps(boolean accept);

  @Description(
      "Whether a job with a checkpoint may have a read that can repeat input when it resumes. By default the job is refused.")
  @Default.Boolean(false)
  boolean isAcceptRepeatedInput();

  void setAcceptRepeatedInput(boolean accept);

  @Description(
      "Whether, with a checkpoint, Reshuffle, Redistribute and the groupings inside writers pass on"
          + " only committed elements. Turning it off saves that wait, and lets Beam's writers lose"
          + " or repeat output after a crash.")
  @Default.Boolean(true)
  boolean isStableReshuffle();

  void setStableReshuffle(boolean stable);

  @Description(
      "How often in a row a streaming job with a checkpoint returns to its last commit after a"
          + " failure, before it ends with the first one's cause.")
  @Default.Integer(10)
  int getMaxRestarts();

  void setMaxRestarts(int restarts);

  @Description(
      "How many poison records the job may hold as dead letters. With 0, such a record fails the job.")
  @Default.Integer(0)
  int getMaxDeadLetters();

  void setMaxDeadLetters(int letters);

  @Description(
      "How often a failed task is retried: one of a batch job, or one without state in micro-batch mode.")
  @Default.Integer(0)
  int getTaskRetries();

  void setTaskRetries(int retries);

  @Description("Whether a slow task that could be retried alone is raced by a copy.")
  @Default.Boolean(false)
  boolean isSpeculation();

  void setSpeculation(boolean speculation);

  @Description(
      "The name of an older, retained commit to go back to. Output since that commit repeats. The"
          + " option takes effect once, so it may stay on the command line.")
  @Nullable String getRestoreCommit();

  void setRestoreCommit(@Nullable String commit);

  @Description(
      "A savepoint to start from. It is copied into --checkpointLocation, and ignored once that holds a commit.")
  @Nullable String getFromSavepoint();

  void setFromSavepoint(@Nullable String location);

  @Description("How many commits the checkpoint keeps, to be read or gone back to.")
  @Default.Integer(3)
  int getRetainedCommits();

  void setRetainedCommits(int commits);

  // Declared as Dataflow's runner declares it.
  @JsonIgnore
  @Description(
      "A JSON object from old transform names to new ones, for state to follow. An empty new name"
          + " drops the state. Each entry takes effect once, so it may stay on the command line.")
  @Nullable Map<String, String> getTransformNameMapping();

  void setTransformNameMapping(@Nullable Map<String, String> mapping);

  @Description(
      "A JSON object from the old names of schema fields in state to their new ones, for values to"
          + " follow. An empty new name drops the values. It may stay on the command line.")
  @Nullable Map<String, String> getFieldNameMapping();

  void setFieldNameMapping(@Nullable Map<String, String> mapping);

  @Description(
      "State that may be dropped if the pipeline no longer has an owner for it: a transform's name, or"
          + " TRANSFORM:ID for one state id or timer.")
  @Nullable List<String> getDropState();

  void setDropState(@Nullable List<String> names);

  @Description(
      "Changes that leave the meaning of stored state as it is: TRANSFORM@ID for the one change that a"
          + " refusal names, or TRANSFORM:SETTING for a setting that never matters.")
  @Nullable List<String> getAcceptChange();

  void setAcceptChange(@Nullable List<String> changes);

  @Description(
      "The port of the job's console and metrics, or 0 for any free one. It needs strobe-console. By default there is none.")
  @Nullable Integer getConsolePort();

  void setConsolePort(@Nullable Integer port);

  @Description("The address on which the console listens.")
  @Default.String("127.0.0.1")
  String getConsoleHost();

  void setConsoleHost(String host);

  @Description("More host names under which the console may be reached, such as a proxy's.")
  @Nullable List<String> getConsoleHostNames();

  void setConsoleHostNames(@Nullable List<String> names);

  @Description(
      "What the console asks for before it shows state or acts on the job. By default STROBE_CONSOLE_TOKEN, or else a random one, in a file that the log names.")
  @Nullable String getConsoleToken();

  void setConsoleToken(@Nullable String token);
}
