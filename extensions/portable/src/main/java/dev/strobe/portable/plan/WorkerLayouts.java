package dev.strobe.portable.plan;

import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.WorkerEncodings;
import dev.strobe.operators.layout.WorkerValue;
import dev.strobe.translation.graph.Graph;
import dev.strobe.translation.graph.Node;
import dev.strobe.translation.primitives.Primitive;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.util.construction.ModelCoders;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.util.construction.RehydratedComponents;

/** Adds {@link WorkerEncodings} to the layouts, so that commands can show a worker's values. */
final class WorkerLayouts {
  private static final Encoding BYTES = Encodings.of(ByteArrayCoder.of());

  /** Python's logical type for a field without a declared type, which may hold a pickle. */
  private static final String ANY_TYPE = "beam:logical:pythonsdk_any";

  private final PipelineComponents components;
  private final RehydratedComponents java;

  WorkerLayouts(PipelineComponents components) {
    this.components = components;
    this.java = RehydratedComponents.forComponents(components.toProto());
  }

  void describe(List<Primitive> steps, Graph graph) {
    graph.showOutputsAs((collection, bytes) -> shown(bytes, collection));
    for (Primitive step : steps) {
      if (step.transform().getInputsCount() == 0) {
        continue;
      }
      String elements = components.coderOf(PrimitiveSteps.mainInputOf(step));
      nodesOf(step.path(), graph)
          .forEach(node -> node.changeLayout(layout -> describe(layout, step, elements)));
      for (String tag : PrimitiveSteps.doFnOf(step).getSideInputsMap().keySet()) {
        RunnerApi.PCollection side = components.collection(step.transform().getInputsOrThrow(tag));
        nodesOf(BeamNames.ofView(side.getUniqueName()), graph)
            .forEach(node -> node.changeLayout(each -> describe(each, step, side.getCoderId())));
      }
    }
  }

  /** Returns the encoding by which users know the stored elements of a collection. */
  Encoding shown(Encoding stored, String collection) {
    return within(stored, components.coderOf(collection));
  }

  private static Stream<Node> nodesOf(StepName name, Graph graph) {
    return Stream.concat(graph.named(name.toString()).stream(), graph.partsOf(name));
  }

  private Layout describe(Layout layout, Primitive step, String elements) {
    // A splittable DoFn that runs in this JVM stores its restrictions in a form of its own.
    if (layout.kind() == Layout.Kind.RESIDUALS && !PrimitiveSteps.processesRestrictions(step)) {
      return layout;
    }
    List<String> pair =
        components.urnOf(elements).equals(ModelCoders.KV_CODER_URN)
            ? components.coder(elements).getComponentCoderIdsList()
            : List.of();
    Map<String, RunnerApi.StateSpec> declared =
        PrimitiveSteps.isForeign(step) ? PrimitiveSteps.doFnOf(step).getStateSpecsMap() : Map.of();
    Map<String, StateField> slots = new HashMap<>(layout.slots());
    slots.replaceAll(
        (id, field) -> {
          if (layout.kind() == Layout.Kind.RESIDUALS) {
            return withValues(field, ofResiduals(field.values(), elements));
          } else if (field.form() == StateField.Form.ELEMENTS) {
            return withValues(field, within(field.values(), elements));
          } else if (declared.containsKey(id)) {
            return ofUserState(field, declared.get(id));
          } else if (step.urn().equals(PTransformTranslation.GROUP_BY_KEY_TRANSFORM_URN)) {
            // A grouping has accumulators if it keeps a list of a worker's partial results.
            boolean isList = id.equals(StateField.ACCUMULATORS);
            String values = isList ? components.iterablesOf(pair.get(1)) : pair.get(1);
            return withValues(field, within(field.values(), values));
          }
          return field;
        });
    Encoding stored = layout.keys();
    Encoding keys = stored == null || pair.isEmpty() ? stored : within(stored, pair.get(0));
    return Objects.equals(keys, stored) && slots.equals(layout.slots())
        ? layout
        : layout.withWorkerEncodings(new WorkerEncodings(keys, slots));
  }

  /** The worker's {@code ((element, position), size)} is stored with the element first. */
  private Encoding ofResiduals(Encoding stored, String sized) {
    String pair = components.coder(sized).getComponentCoderIds(0);
    Encoding element =
        within(stored.parts().get(0), components.coder(pair).getComponentCoderIds(0));
    return withParts(stored, List.of(element, stored.parts().get(1)));
  }

  private static Encoding withParts(Encoding whole, List<Encoding> parts) {
    return new Encoding(whole.kind(), whole.detail(), parts, whole.serialized(), whole.code());
  }

  private static StateField withValues(StateField field, Encoding values) {
    return new StateField(field.form(), field.keys(), values);
  }

  private StateField ofUserState(StateField stored, RunnerApi.StateSpec state) {
    List<String> coders = DeclaredState.coderIdsOf(state);
    if (coders.isEmpty() || (coders.size() > 1) != (stored.keys() != null)) {
      return stored;
    }
    StateField.Form form =
        switch (state.getSpecCase()) {
          case READ_MODIFY_WRITE_SPEC, COMBINING_SPEC -> StateField.Form.VALUE;
          case SET_SPEC -> StateField.Form.SET;
          case MAP_SPEC -> StateField.Form.MAP;
          default -> stored.form();
        };
    return new StateField(
        form,
        coders.size() > 1 ? ofWorker(coders.get(1), true) : null,
        ofWorker(coders.get(0), form != StateField.Form.ORDERED_LIST));
  }

  /** Replaces the arrays of bytes in a stored encoding that stand for a part of this coder. */
  private Encoding within(Encoding stored, String coder) {
    String urn = components.urnOf(coder);
    List<String> parts = components.coder(coder).getComponentCoderIdsList();
    if (stored.equals(BYTES) && !WireCoders.TRANSPARENT.contains(urn)) {
      boolean isPrefixed = urn.equals(ModelCoders.LENGTH_PREFIX_CODER_URN);
      return ofWorker(isPrefixed ? parts.get(0) : coder, false);
    }
    if (!WireCoders.TRANSPARENT.contains(urn) || stored.parts().size() != parts.size()) {
      return stored;
    }
    List<Encoding> inner =
        IntStream.range(0, parts.size())
            .mapToObj(i -> within(stored.parts().get(i), parts.get(i)))
            .toList();
    return withParts(stored, inner);
  }

  private Encoding ofWorker(String coder, boolean isSequence) {
    String name = ForeignFingerprints.nameOf(components.coder(coder).getSpec());
    Encoding inner = inJava(coder).orElse(WorkerValue.foreign(name));
    return WorkerValue.encodingOf(coder, inner, isSequence);
  }

  private Optional<Encoding> inJava(String coder) {
    if (!isStandard(coder)) {
      return Optional.empty();
    }
    try {
      return Optional.of(Encodings.of(java.getCoder(coder)))
          .filter(
              found -> found.withAllParts().noneMatch(part -> part.detail().startsWith(ANY_TYPE)));
    } catch (IOException | RuntimeException schemaThatJavaRefuses) {
      return Optional.empty();
    }
  }

  private boolean isStandard(String coder) {
    String urn = components.urnOf(coder);
    return (WireCoders.TRANSPARENT.contains(urn) || urn.equals(ModelCoders.ROW_CODER_URN))
        && components.coder(coder).getComponentCoderIdsList().stream().allMatch(this::isStandard);
  }
}
