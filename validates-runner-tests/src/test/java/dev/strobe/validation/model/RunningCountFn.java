package dev.strobe.validation.model;

import java.util.Objects;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/** Emits, for each element, its key and how many elements that key has had. */
final class RunningCountFn<T> extends DoFn<KV<String, T>, KV<String, Long>> {
  @StateId("count")
  private final StateSpec<ValueState<Long>> countSpec = StateSpecs.value();

  @ProcessElement
  public void process(
      @Element KV<String, T> element,
      @StateId("count") ValueState<Long> state,
      OutputReceiver<KV<String, Long>> out) {
    long count = Objects.requireNonNullElse(state.read(), 0L) + 1;
    state.write(count);
    out.output(KV.of(element.getKey(), count));
  }
}
