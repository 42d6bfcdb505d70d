package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.RunFolder;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Writes numbers to Kafka, on Flink with {@code withEOS}. The argument is the broker, a slash and
 * the topic, whose name the group has too.
 */
public final class KafkaWrite implements Scenario {
  public static final int RECORDS = 800;

  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    Script script = new Script(2);
    for (int i = 0; i < RECORDS; i++) {
      (i == 50 ? script.stop() : script).add("k" + i % 2, i, i);
    }
    PCollection<KV<String, String>> records =
        script.read(pipeline, "Read").apply("Format", ParDo.of(new Format()));
    String[] address = options.getArgument().split("/", 2);
    KafkaIO.Write<String, String> write =
        KafkaIO.<String, String>write()
            .withBootstrapServers(address[0])
            .withTopic(address[1])
            .withKeySerializer(StringSerializer.class)
            .withValueSerializer(StringSerializer.class);
    boolean onFlink = options.getRunner().getSimpleName().equals("FlinkRunner");
    records.apply("Write", onFlink ? write.withEOS(2, address[1]) : write);
    records.apply("Await", ParDo.of(new ReportCheckpoint()));
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return !output.isEmpty();
  }

  private static final class Format extends DoFn<KV<String, Long>, KV<String, String>> {
    @ProcessElement
    public void process(
        @Element KV<String, Long> element,
        PipelineOptions options,
        OutputReceiver<KV<String, String>> out) {
      // The input must still flow when Flink stops, after its first checkpoint.
      if (options.as(ScenarioOptions.class).getStop() == ScenarioOptions.Stop.FLOWING
          && element.getValue() >= 50) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
      }
      out.output(KV.of(element.getKey(), element.getValue().toString()));
    }
  }

  /** It gets the first record when the write does: after a checkpoint. */
  private static final class ReportCheckpoint extends DoFn<KV<String, String>, Void> {
    @RequiresStableInput
    @ProcessElement
    public void process(@Element KV<String, String> element, PipelineOptions options) {
      if (element.getValue().equals("0")) {
        RunFolder.of(options).record("checkpoint");
      }
    }
  }
}
