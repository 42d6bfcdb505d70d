package dev.strobe.operators.pardo;

import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.core.DoFnRunner;
import org.apache.beam.runners.core.DoFnRunners;
import org.apache.beam.runners.core.StateInternals;
import org.apache.beam.runners.core.StepContext;
import org.apache.beam.runners.core.TimerInternals;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.util.WindowedValueMultiReceiver;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.WindowedValue;

/** Joins a DoFn to runners-core's runner, which gives it its state and timers. */
final class BeamRunners {
  private BeamRunners() {}

  static <InputT, OutputT> DoFnRunner<InputT, OutputT> forStatefulDoFn(
      DoFnInstance<InputT, OutputT> instance,
      ElementType<InputT> input,
      StateInternals state,
      TimerInternals timers) {
    Map<TupleTag<?>, Coder<?>> outputCoders = instance.outputCoders();
    return DoFnRunners.simpleRunner(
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
