package dev.strobe.translation.primitives;

import dev.strobe.connector.WriteAdapter;
import dev.strobe.connector.sink.Sink;
import dev.strobe.connector.sink.WriteToSink.DeliverFn;
import dev.strobe.connector.source.InputGaps;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.ExchangeWriter.Routing;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.pardo.AutoSharder;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.pardo.ParDoOperator;
import dev.strobe.operators.pardo.StatefulParDoOperator;
import dev.strobe.operators.source.Creates;
import dev.strobe.operators.source.ImpulseRead;
import dev.strobe.operators.source.SourceSettings;
import dev.strobe.operators.splittable.RestrictionSplitter;
import dev.strobe.operators.splittable.SplittableSpec;
import dev.strobe.translation.graph.Node;
import dev.strobe.translation.primitives.Translation.Flow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.values.KV;

/** Translates ParDo: plain, stateful or splittable, behind the gates that it needs. */
final class ParDos {

  private ParDos() {}

  static <InputT> void parDo(Primitive primitive, Translation translation) throws IOException {
    if (FusionBreaks.isFilterOfStream(primitive, translation)) {
      Sources.empty(primitive, translation);
      return;
    }
    RunnerApi.PTransform transform = primitive.transform();
    RunnerApi.ParDoPayload payload = primitive.doFn();
    Flow<InputT> input = FileWrites.before(primitive, translation, primitive.mainInput());
    List<DoFnSpec.Output> outputs = new ArrayList<>();
    for (Map.Entry<String, String> output : transform.getOutputsMap().entrySet()) {
      outputs.add(
          new DoFnSpec.Output(output.getKey(), translation.types.of(output.getValue()).coder()));
    }
    DoFnSpec<InputT> spec =
        new DoFnSpec<>(
            primitive.name(),
            payload.getDoFn().getPayload(),
            input.type(),
            outputs,
            translation.kind == Plan.Kind.BATCH);
    Node node = add(primitive, payload, translation, spec, input);
    for (int port = 0; port < outputs.size(); port++) {
      translation.produce(transform.getOutputsOrThrow(outputs.get(port).tag()), node.output(port));
    }
    FileWrites.after(primitive, translation, input.type().coder());
  }

  @SuppressWarnings("unchecked") // Beam has checked the DoFn against its input.
  private static <InputT> Node add(
      Primitive primitive,
      RunnerApi.ParDoPayload payload,
      Translation translation,
      DoFnSpec<InputT> spec,
      Flow<InputT> unstable)
      throws IOException {
    DoFn<?, ?> fn = spec.deserialize().getDoFn();
    DoFnSignature signature = DoFnSignatures.signatureForDoFn(fn);
    if (fn instanceof DeliverFn<?> deliver) {
      return Sinks.add(translation, primitive.path(), (Sink<InputT>) deliver.sink(), unstable);
    }
    InexactReads.refuse(primitive.name(), fn, translation.settings);
    Optional<WriteAdapter> adapter = AdaptedSteps.writeAdapterOf(primitive);
    if (adapter.isPresent() && Writers.areStable(translation.settings)) {
      return AdaptedSteps.addWrite(
          translation, primitive, spec, adapter.get().replace(fn), unstable);
    }
    List<Views.Use> views = translation.views.usedBy(primitive, payload);
    Flow<InputT> input =
        payload.getRequiresStableInput()
            ? translation.stabilizeInputOf(primitive, unstable)
            : unstable;

    if (signature.processElement().isSplittable()) {
      Coder<KV<Object, Object>> positions =
          translation.types.coder(payload.getRestrictionCoderId());
      return addSplittable(translation, primitive.path(), spec, fn, positions, input, views);
    }
    if (isStateful(signature)) {
      refuseMergingWindows(spec);
      return addStateful(
          translation,
          primitive.path(),
          (DoFnSpec<KV<Object, Object>>) spec,
          fn,
          (Flow<KV<Object, Object>>) input,
          views);
    }

    OperatorFactory factory =
        primitive.isPartOf(PTransformTranslation.GROUP_INTO_BATCHES_WITH_SHARDED_KEY_URN)
            ? new AutoSharder.Factory()
            : new ParDoOperator.Factory<>(spec);
    Views.ReaderSpec readerSpec =
        new Views.ReaderSpec(spec.transform(), factory, null, views, false);
    Node node = translation.views.addReader(primitive.path(), readerSpec, input);
    if (node.producers().stream().allMatch(each -> each.factory() instanceof ImpulseRead.Spec)
        && Creates.makesOne(fn)) {
      node.markAsCreateOfOne();
    }
    if (TimedReads.isReader(primitive, fn)) {
      ElementType<?> records = input.type().withCoder(spec.outputs().get(0).coder());
      return TimedReads.narrow(translation, node.name(), new Flow<>(node.output(0), records));
    }
    return node;
  }

  static <K, V> Node addStateful(
      Translation translation,
      StepName path,
      DoFnSpec<KV<K, V>> spec,
      DoFn<?, ?> fn,
      Flow<KV<K, V>> input,
      List<Views.Use> views) {
    String name = spec.transform();
    Flow<KV<K, V>> byKey = translation.shuffle(path.withRole("receive"), input, Routing.BY_KEY);
    Layout layout = Layouts.ofUserState(spec.input(), fn);
    Views.ReaderSpec readerSpec =
        new Views.ReaderSpec(name, StatefulParDoOperator.Factory.of(spec, fn), layout, views, true);
    return translation.views.addReader(path, readerSpec, byKey);
  }

  private static <InputT> Node addSplittable(
      Translation translation,
      StepName path,
      DoFnSpec<InputT> declared,
      DoFn<?, ?> fn,
      Coder<KV<Object, Object>> positions,
      Flow<InputT> input,
      List<Views.Use> views) {
    String name = declared.transform();
    InputGaps gaps = Sources.gapsOf(name, translation);
    DoFnSpec<InputT> spec =
        AdaptedSteps.replacementOfReader(fn, gaps).map(declared::withDoFn).orElse(declared);
    ElementType<KV<InputT, KV<Object, Object>>> work =
        input.type().withCoder(KvCoder.of(input.type().coder(), positions));
    Node splitter =
        translation.views.addReader(
            path.withRole("split"),
            new Views.ReaderSpec(
                name, new RestrictionSplitter.Factory<>(spec, work), null, views, false),
            input);

    SplittableSpec.Runs runs =
        AvailableNow.runsOf(name, DoFnSignatures.signatureForDoFn(fn), translation.settings);
    boolean unbounded = runs == SplittableSpec.Runs.UNBOUNDED || runs == SplittableSpec.Runs.ONCE;

    Flow<KV<InputT, KV<Object, Object>>> spread =
        translation.shuffle(
            path.withRole("receive"), new Flow<>(splitter.output(0), work), Routing.ROUND_ROBIN);
    OperatorFactory factory =
        new SplittableSpec<>(
            spec,
            translation.settings.durable()
                ? RestrictionSecrets.hideFrom(work, name, fn, input)
                : work,
            runs,
            Sources.supervisorOf(fn, unbounded, input, gaps));
    Node node =
        translation.views.addReader(
            path,
            new Views.ReaderSpec(name, factory, Layouts.ofResiduals(work), views, false),
            spread);
    if (unbounded && translation.settings.durable()) {
      node.describe("source", SourceSettings.ofText(fn));
    }
    return node;
  }

  private static boolean isStateful(DoFnSignature signature) {
    return signature.usesState()
        || signature.usesTimers()
        || signature.onWindowExpiration() != null
        || signature.processElement().requiresTimeSortedInput();
  }

  private static void refuseMergingWindows(DoFnSpec<?> spec) {
    if (spec.input().windowing().needsMerge()) {
      throw new UnsupportedOperationException(
          ("\"%s\" has state or timers in windows that merge, for which Beam defines no behaviour."
                  + " Group by key first, or assign windows that do not merge.")
              .formatted(spec.transform()));
    }
  }
}
