package dev.strobe.validation.upgrade;

import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/** Emits the value that it had for the key, and keeps the new one. */
final class LastValueFn<K, V> extends DoFn<KV<K, V>, String> {
  @StateId("last")
  private final StateSpec<ValueState<V>> lastSpec;

  LastValueFn(Coder<V> coder) {
    lastSpec = StateSpecs.value(coder);
  }

  @ProcessElement
  public void process(
      @Element KV<K, V> pair, @StateId("last") ValueState<V> last, OutputReceiver<String> out) {
    out.output(pair.getKey() + " had " + last.read());
    last.write(pair.getValue());
  }
}
