package dev.strobe.examples.kafkaonstrobe;

import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/** Emits "value,n" for a key's nth value. A value lost or repeated changes every later line. */
final class RunningCount extends DoFn<KV<String, String>, String> {
  @SuppressWarnings("UnusedVariable") // Beam finds it by its annotation.
  @StateId("count")
  private final StateSpec<ValueState<Long>> countSpec = StateSpecs.value();

  @ProcessElement
  public void process(
      @Element KV<String, String> element,
      @StateId("count") ValueState<Long> count,
      OutputReceiver<String> out) {
    Long before = count.read();
    long now = before == null ? 1 : before + 1;
    count.write(now);
    out.output(element.getValue() + "," + now);
  }
}
