package dev.strobe.examples.fraud;

import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.StreamingOptions;
import org.jspecify.annotations.Nullable;

/** The options of the fraud example. */
public interface FraudOptions extends StreamingOptions {
  @Description("Your Kafka, as host:port. Without it, a demo starts a broker and makes payments.")
  @Nullable String getBootstrapServers();

  void setBootstrapServers(String servers);

  @Description("The topic to read. By default 'payments'.")
  @Default.String("payments")
  String getPaymentsTopic();

  void setPaymentsTopic(String topic);

  @Description("The topic for suspicious payments. By default 'alerts'.")
  @Default.String("alerts")
  String getAlertsTopic();

  void setAlertsTopic(String topic);

  @Description("The topic for records that are not payments. By default 'rejects'.")
  @Default.String("rejects")
  String getRejectsTopic();

  void setRejectsTopic(String topic);

  @Description(
      "The folder for the totals. By default beside the checkpoint, or else a temporary one.")
  @Nullable String getOutput();

  void setOutput(String folder);

  @Description(
      "When to stop. By default the demo runs for 20 seconds, or 10 minutes with a console, and a job until Ctrl-C.")
  @Nullable Integer getDurationSeconds();

  void setDurationSeconds(Integer seconds);

  @Description("How many payments the demo makes each second. By default 200.")
  @Default.Integer(200)
  int getPaymentsPerSecond();

  void setPaymentsPerSecond(int rate);

  @Description(
      "Plants a bug in 'Format alerts'. The demo's first run sends a payment that trips it.")
  boolean isPoison();

  void setPoison(boolean poison);

  // The next two are the runner's. Beam matches options by name, so declaring them again gives
  // access to them without a dependency on any one runner.

  @Description("The folder in which Strobe keeps the job's state, and from which it resumes.")
  @Nullable String getCheckpointLocation();

  void setCheckpointLocation(@Nullable String location);

  @Default.Boolean(true)
  boolean isBlockOnRun();

  void setBlockOnRun(boolean block);
}
