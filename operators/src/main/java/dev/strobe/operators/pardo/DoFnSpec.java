package dev.strobe.operators.pardo;

import dev.strobe.operators.element.ElementType;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnInvokers;
import org.apache.beam.sdk.util.DoFnWithExecutionInformation;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;

/**
 * Describes a DoFn, with its input and its outputs.
 *
 * @param transform the name under which its metrics are reported
 * @param serialized a {@link DoFnWithExecutionInformation}, from which each task makes its own
 * @param outputs in the order of their ports
 * @param batch whether a bundle may last as long as its epoch
 */
public record DoFnSpec<InputT>(
    String transform,
    ByteString serialized,
    ElementType<InputT> input,
    List<Output> outputs,
    boolean batch)
    implements Serializable {
  public record Output(String tag, Coder<?> coder) implements Serializable {}

  /** Returns this spec with another DoFn that has the same input and outputs. */
  public DoFnSpec<InputT> withDoFn(DoFn<?, ?> fn) {
    DoFnWithExecutionInformation old = deserialize();
    byte[] replaced =
        SerializableUtils.serializeToByteArray(
            DoFnWithExecutionInformation.of(
                fn, old.getMainOutputTag(), old.getSideInputMapping(), old.getSchemaInformation()));
    return new DoFnSpec<>(transform, ByteString.copyFrom(replaced), input, outputs, batch);
  }

  /** Beam generates a class that calls the DoFn, and keeps it for all later copies. */
  public void generateInvoker() {
    var unused = DoFnInvokers.invokerFor(deserialize().getDoFn());
  }

  public DoFnWithExecutionInformation deserialize() {
    return (DoFnWithExecutionInformation)
        SerializableUtils.deserializeFromByteArray(serialized.toByteArray(), transform);
  }
}
