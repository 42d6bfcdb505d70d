package dev.strobe.operators.pardo;

import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import java.util.List;
import java.util.Map;
import org.apache.beam.repackaged.strobe.runners.core.SimpleDoFnRunner;
import org.apache.beam.repackaged.strobe.runners.core.StateInternals;
import org.apache.beam.repackaged.strobe.runners.core.StepContext;
import org.apache.beam.repackaged.strobe.runners.core.TimerInternals;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.util.WindowedValueMultiReceiver;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.WindowedValue;

/** Connects Beam's {@link SimpleDoFnRunner} to a copy of a stateful DoFn. */
final class BeamRunners {
  private BeamRunners() {}

  /**
   * The runner keeps the instance's present DoFn and side inputs, so make another if they change.
   */
  static <InputT, OutputT> SimpleDoFnRunner<InputT, OutputT> of(
      DoFnInstance<InputT, OutputT> instance,
      ElementType<InputT> input,
      StateInternals state,
      TimerInternals timers) {
    Map<TupleTag<?>, Coder<?>> outputCoders = instance.outputCoders();
    return new SimpleDoFnRunner<>(
        instance.options,
        instance.fn,
        instance.sideInputs,
        new WindowedValueMultiReceiver() {
          @Override
          public <T> void output(TupleTag<T> tag, WindowedValue<T> value) {
            instance.receiverFor(tag).accept(Element.from(value));
          }
        },
        instance.mainTag(),
        List.copyOf(outputCoders.keySet()),
        new StepContext() {
          @Override
          public StateInternals stateInternals() {
            return state;
          }

          @Override
          public TimerInternals timerInternals() {
            return timers;
          }

          @Override
          public DoFn.BundleFinalizer bundleFinalizer() {
            return instance.finalizer();
          }
        },
        input.coder(),
        outputCoders,
        input.windowing(),
        instance.info.getSchemaInformation(),
        instance.info.getSideInputMapping());
  }
}
