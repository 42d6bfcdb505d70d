package dev.strobe.validation.contract;

import static dev.strobe.validation.support.Times.second;
import static org.apache.beam.sdk.values.TypeDescriptors.strings;

import dev.strobe.validation.support.Fault;
import dev.strobe.validation.support.Recording;
import java.util.Collections;
import java.util.Set;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** A stateful DoFn that records the calls on all its instances, and can fail in one of them. */
final class LifecycleFn extends DoFn<KV<String, String>, Void> {
  enum Call {
    SETUP,
    START_BUNDLE,
    PROCESS_ELEMENT,
    ON_TIMER,
    FINISH_BUNDLE,
    TEARDOWN
  }

  private final Recording<Call> calls = new Recording<>();
  private final Fault fault = new Fault();
  private final Set<Call> failingCalls;

  @StateId("ballast")
  private final StateSpec<ValueState<byte[]>> ballastSpec = StateSpecs.value();

  @TimerId("timer")
  private final TimerSpec timerSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  private LifecycleFn(Set<Call> failingCalls) {
    this.failingCalls = failingCalls;
  }

  static LifecycleFn failingIn(Call call) {
    return new LifecycleFn(Set.of(call));
  }

  static LifecycleFn neverFailing() {
    return new LifecycleFn(Set.of());
  }

  void applyTo(PCollection<String> keys) {
    keys.apply(WithKeys.<String, String>of(key -> key).withKeyType(strings()))
        .apply(ParDo.of(this));
  }

  int count(Call call) {
    return Collections.frequency(calls.items(), call);
  }

  @Setup
  public void setUp() {
    note(Call.SETUP);
  }

  @StartBundle
  public void startBundle() {
    note(Call.START_BUNDLE);
  }

  @ProcessElement
  public void process(
      @StateId("ballast") ValueState<byte[]> ballast, @TimerId("timer") Timer timer) {
    // Enough for a hundred keys to push a job with tiny memory onto the disk.
    ballast.write(new byte[50_000]);
    timer.set(second(1));
    note(Call.PROCESS_ELEMENT);
  }

  @OnTimer("timer")
  public void onTimer() {
    note(Call.ON_TIMER);
  }

  @FinishBundle
  public void finishBundle() {
    note(Call.FINISH_BUNDLE);
  }

  @Teardown
  public void tearDown() {
    note(Call.TEARDOWN);
  }

  private void note(Call call) {
    calls.add(call);
    if (failingCalls.contains(call)) {
      fault.fireOnce();
    }
  }
}
