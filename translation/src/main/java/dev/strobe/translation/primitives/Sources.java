package dev.strobe.translation.primitives;

import dev.strobe.connector.source.InputGaps;
import dev.strobe.connector.source.splittable.SplittableAdapter;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.pardo.ParDoOperator;
import dev.strobe.operators.shared.Connectors;
import dev.strobe.operators.source.BoundedRead;
import dev.strobe.operators.source.Creates;
import dev.strobe.operators.source.DeduplicateFn;
import dev.strobe.operators.source.ImpulseRead;
import dev.strobe.operators.source.SplitStrategy;
import dev.strobe.operators.source.TestStreamRead;
import dev.strobe.operators.source.UnboundedSpec;
import dev.strobe.operators.splittable.SplittableSpec;
import dev.strobe.operators.splittable.Supervision;
import dev.strobe.translation.graph.Node;
import dev.strobe.translation.primitives.Translation.Flow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.io.BoundedSource;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.DoFnSchemaInformation;
import org.apache.beam.sdk.util.DoFnWithExecutionInformation;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.util.construction.ReadTranslation;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;

/** Translates the transforms that have no input. */
final class Sources {
  private Sources() {}

  static void impulse(Primitive primitive, Translation translation) {
    translation.produce(primitive, add(primitive, translation, new ImpulseRead.Spec(1), "impulse"));
  }

  static void empty(Primitive primitive, Translation translation) {
    translation.produce(primitive, add(primitive, translation, new ImpulseRead.Spec(0), "nothing"));
  }

  static void testStream(Primitive primitive, Translation translation) throws IOException {
    if (translation.settings.availableNow()) {
      throw AvailableNow.refuse(primitive.name());
    }
    RunnerApi.TestStreamPayload payload =
        RunnerApi.TestStreamPayload.parseFrom(primitive.payload());
    TestStreamRead.Spec<?> spec =
        new TestStreamRead.Spec<>(payload, translation.types.coder(payload.getCoderId()));
    translation.produce(primitive, add(primitive, translation, spec, "script"));
  }

  static void read(Primitive primitive, Translation translation) throws IOException {
    RunnerApi.ReadPayload payload = RunnerApi.ReadPayload.parseFrom(primitive.payload());
    Node node;
    if (payload.getIsBounded() == RunnerApi.IsBounded.Enum.BOUNDED) {
      BoundedSource<?> source = ReadTranslation.boundedSourceFromProto(payload);
      BoundedRead.Spec spec = BoundedRead.Spec.of(source, gapsOf(primitive.name(), translation));
      node = add(primitive, translation, spec, "bounded " + source.getClass().getName());
      if (Creates.makesOne(source)) {
        node.markAsCreateOfOne();
      }
    } else {
      node =
          readUnbounded(primitive, translation, ReadTranslation.unboundedSourceFromProto(payload));
    }
    translation.produce(primitive, node);
  }

  /** Returns the connector's checks of a splittable DoFn's input, if any connector adapts it. */
  static Supervision.Factory supervisorOf(
      DoFn<?, ?> fn, boolean unbounded, Flow<?> input, InputGaps gaps) {
    return Connectors.all(SplittableAdapter.class)
        .filter(adapter -> adapter.adapts(fn))
        .findFirst()
        .map(
            adapter ->
                Supervision.by(
                    adapter,
                    unbounded ? adapter.finderFor(upstreamOf(input), gaps) : Optional.empty(),
                    gaps))
        .orElse(Supervision.NONE);
  }

  private static List<DoFn<?, ?>> upstreamOf(Flow<?> input) {
    List<DoFn<?, ?>> upstream = new ArrayList<>();
    List<Node> nodes = input.producers().stream().map(Node.Port::node).toList();
    for (; nodes.size() == 1; nodes = nodes.get(0).producers()) {
      OperatorFactory step = nodes.get(0).factory();
      if (step instanceof ParDoOperator.Factory<?> parDo) {
        upstream.add(parDo.spec().deserialize().getDoFn());
      } else if (step instanceof SplittableSpec<?> splittable) {
        upstream.add(splittable.doFn().deserialize().getDoFn());
      }
    }
    return upstream;
  }

  static InputGaps gapsOf(String transform, Translation translation) {
    return new InputGaps(transform, translation.settings.acceptInputGaps());
  }

  private static Node readUnbounded(
      Primitive primitive, Translation translation, UnboundedSource<?, ?> source)
      throws IOException {
    boolean availableNow = translation.settings.availableNow();
    SplitStrategy strategy = SplitStrategy.of(primitive.name(), source);
    if (availableNow && !strategy.knowsItsEnd()) {
      throw AvailableNow.refuse(primitive.name());
    }
    UnboundedSpec spec =
        new UnboundedSpec(
            primitive.name(),
            strategy,
            source.requiresDeduping(),
            availableNow,
            gapsOf(primitive.name(), translation),
            translation.settings.idleSplitTimeoutMillis());
    Node read = add(primitive, translation, spec, Layout.UNBOUNDED + source.getClass().getName());
    if (translation.settings.durable()) {
      strategy.fingerprint().ifPresent(settings -> read.describe("source", settings));
    }
    return spec.withIds() ? deduplicate(primitive, translation, read) : read;
  }

  private static <T> Node deduplicate(Primitive primitive, Translation translation, Node read)
      throws IOException {
    ElementType<T> records = translation.types.of(primitive.output());
    ElementType<KV<byte[], T>> withIds =
        records.withCoder(KvCoder.of(ByteArrayCoder.of(), records.coder()));
    StepName name = primitive.path().withRole("deduplicate");
    TupleTag<T> tag = new TupleTag<>("unique");
    DeduplicateFn<T> fn = new DeduplicateFn<>();
    byte[] serialized =
        SerializableUtils.serializeToByteArray(
            DoFnWithExecutionInformation.of(fn, tag, Map.of(), DoFnSchemaInformation.create()));
    DoFnSpec<KV<byte[], T>> spec =
        new DoFnSpec<>(
            name.toString(),
            ByteString.copyFrom(serialized),
            withIds,
            List.of(new DoFnSpec.Output(tag.getId(), records.coder())),
            false);
    Flow<KV<byte[], T>> input = new Flow<>(read.output(0), withIds);
    return ParDos.addStateful(translation, name, spec, fn, input, List.of());
  }

  private static <S extends OperatorFactory & Splitter> Node add(
      Primitive primitive, Translation translation, S spec, String source) {
    Node.Feed feed = new Node.FromSource(spec);
    return translation.graph().add(primitive.path(), spec, Layout.ofSource(source), feed);
  }
}
