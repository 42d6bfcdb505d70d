package dev.strobe.translation;

import dev.strobe.connector.FieldAccess;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.state.StateBinder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.CombineWithContext;
import org.apache.beam.sdk.transforms.CombineWithContext.CombineFnWithContext;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.util.CombineContextFactory;

/**
 * Gives a plain CombineFn to each combining state that has a {@link CombineFnWithContext}, since
 * Beam has no portable form for such a state. Nothing is lost: in a DoFn's state, Beam gives that
 * function a context without options or side inputs.
 */
final class ContextCombiningStates extends Pipeline.PipelineVisitor.Defaults {
  private ContextCombiningStates() {}

  static void replaceIn(Pipeline pipeline) {
    pipeline.traverseTopologically(new ContextCombiningStates());
  }

  @Override
  public void visitPrimitiveTransform(TransformHierarchy.Node node) {
    if (node.getTransform() instanceof ParDo.MultiOutput<?, ?> parDo) {
      DoFn<?, ?> fn = parDo.getFn();
      for (DoFnSignature.StateDeclaration state :
          DoFnSignatures.signatureForDoFn(fn).stateDeclarations().values()) {
        var unused =
            DoFnSignatures.getStateSpecOrThrow(state, fn)
                .bind(state.id(), replacing(state.field(), fn));
      }
    }
  }

  /** Only a binder is told a state's function and coder. This one binds nothing. */
  @SuppressWarnings("unchecked") // These are the parameters of that method.
  private static StateBinder replacing(Field field, DoFn<?, ?> fn) {
    return (StateBinder)
        Proxy.newProxyInstance(
            StateBinder.class.getClassLoader(),
            new Class<?>[] {StateBinder.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("bindCombiningWithContext")) {
                var plain = new WithoutContext<>((CombineFnWithContext<?, Object, ?>) arguments[3]);
                StateSpec<?> spec = StateSpecs.combining((Coder<Object>) arguments[2], plain);
                FieldAccess.DEFAULT.set(field, fn, spec);
              }
              return null;
            });
  }

  private static final class WithoutContext<InputT, AccumT, OutputT>
      extends Combine.CombineFn<InputT, AccumT, OutputT> {
    private static final CombineWithContext.Context NONE = CombineContextFactory.nullContext();

    private final CombineFnWithContext<InputT, AccumT, OutputT> fn;

    WithoutContext(CombineFnWithContext<InputT, AccumT, OutputT> fn) {
      this.fn = fn;
    }

    @Override
    public AccumT createAccumulator() {
      return fn.createAccumulator(NONE);
    }

    @Override
    public AccumT addInput(AccumT accumulator, InputT input) {
      return fn.addInput(accumulator, input, NONE);
    }

    @Override
    public AccumT mergeAccumulators(Iterable<AccumT> accumulators) {
      return fn.mergeAccumulators(accumulators, NONE);
    }

    @Override
    public OutputT extractOutput(AccumT accumulator) {
      return fn.extractOutput(accumulator, NONE);
    }
  }
}
