package dev.strobe.operators.pardo;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Receiver;
import dev.strobe.execution.operator.SetupException;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.view.SideInputs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnInvoker;
import org.apache.beam.sdk.transforms.reflect.DoFnInvokers;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.util.DoFnWithExecutionInformation;
import org.apache.beam.sdk.values.TupleTag;

/** One copy of a DoFn, set up, with all that its calls may ask for. It is not thread-safe. */
public final class DoFnInstance<InputT, OutputT> {
  DoFn<InputT, OutputT> fn;
  DoFnWithExecutionInformation info;
  final PipelineOptions options;
  private final List<DoFnSpec.Output> outputs;
  private final DoFnSignature signature;
  private final DoFnSpec<InputT> spec;
  private DoFnInvoker<InputT, OutputT> invoker;
  private final Map<String, Coder<?>> coders = new HashMap<>();

  private final Map<String, Receiver<?>> receivers = new HashMap<>();
  private Receiver<Element<OutputT>> mainReceiver = element -> {};
  private DoFn.BundleFinalizer finalizer = (expiry, callback) -> {};
  SideInputs sideInputs = SideInputs.NONE;

  /**
   * Runs the DoFn's setup.
   *
   * @throws SetupException if that throws
   */
  @SuppressWarnings("unchecked") // The spec's input type is this DoFn's.
  public DoFnInstance(DoFnSpec<InputT> spec, PipelineOptions options) {
    this.spec = spec;
    this.info = spec.deserialize();
    this.fn = (DoFn<InputT, OutputT>) info.getDoFn();
    this.options = options;
    this.signature = DoFnSignatures.signatureForDoFn(fn);
    this.outputs = spec.outputs();
    outputs.forEach(output -> coders.put(output.tag(), output.coder()));
    this.invoker = DoFnInvokers.invokerFor(fn);
    try {
      invoker.invokeSetup(new LifecycleCall<>(this));
    } catch (RuntimeException e) {
      throw new SetupException(e, invoker::invokeTeardown);
    }
  }

  /** Replaces the DoFn, which has been torn down, by a new copy, and runs its setup. */
  @SuppressWarnings("unchecked") // As in the constructor.
  void renew() {
    info = spec.deserialize();
    fn = (DoFn<InputT, OutputT>) info.getDoFn();
    invoker = DoFnInvokers.invokerFor(fn);
    invoker.invokeSetup(new LifecycleCall<>(this));
  }

  /** The receiver of each output port. */
  List<Receiver<?>> ports() {
    return outputs.stream()
        .<Receiver<?>>map(output -> requireNonNull(receivers.get(output.tag())))
        .toList();
  }

  /** Sets the receiver of each output port, and the receiver of finalization callbacks. */
  public void connect(IntFunction<Receiver<?>> ports, DoFn.BundleFinalizer callbacks) {
    for (int port = 0; port < outputs.size(); port++) {
      receivers.put(outputs.get(port).tag(), ports.apply(port));
    }
    mainReceiver = receiverFor(mainTag());
    finalizer = callbacks;
  }

  public void use(SideInputs views) {
    sideInputs = views;
  }

  public DoFn<InputT, OutputT> doFn() {
    return fn;
  }

  public DoFnSignature signature() {
    return signature;
  }

  public DoFnInvoker<InputT, OutputT> invoker() {
    return invoker;
  }

  public void startBundle() {
    invoker.invokeStartBundle(new LifecycleCall<>(this));
  }

  public void finishBundle() {
    invoker.invokeFinishBundle(new LifecycleCall<>(this));
  }

  public void tearDown() {
    invoker.invokeTeardown();
  }

  @SuppressWarnings("unchecked") // The main tag is of the DoFn's output type.
  TupleTag<OutputT> mainTag() {
    return (TupleTag<OutputT>) info.getMainOutputTag();
  }

  Receiver<Element<OutputT>> mainReceiver() {
    return mainReceiver;
  }

  @SuppressWarnings("unchecked") // A tag's type is that of its collection.
  <T> Receiver<Element<T>> receiverFor(TupleTag<T> tag) {
    Receiver<?> receiver = receivers.get(tag.getId());
    if (receiver == null) {
      throw new IllegalArgumentException(
          "Unknown output tag " + tag + ". Declare it with withOutputTags.");
    }
    return (Receiver<Element<T>>) receiver;
  }

  Map<TupleTag<?>, Coder<?>> outputCoders() {
    Map<TupleTag<?>, Coder<?>> byTag = new HashMap<>();
    coders.forEach((tag, coder) -> byTag.put(new TupleTag<>(tag), coder));
    return byTag;
  }

  @SuppressWarnings("unchecked") // A tag's type is that of its collection.
  <T> SchemaCoder<T> schemaCoderFor(TupleTag<T> tag) {
    if (coders.get(tag.getId()) instanceof SchemaCoder<?> coder) {
      return (SchemaCoder<T>) coder;
    }
    throw new IllegalStateException(
        "Rows cannot be output to " + tag + ", which has no schema. Set one on its collection.");
  }

  DoFn.BundleFinalizer finalizer() {
    return finalizer;
  }
}
