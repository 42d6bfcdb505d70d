package dev.strobe.translation.primitives;

import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.grouping.GroupingSpec;
import dev.strobe.operators.grouping.Reducer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.StructuredCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.jspecify.annotations.Nullable;

/**
 * Describes how a step's state is encoded, in words that are the same in every run of a pipeline.
 */
final class Layouts {
  private Layouts() {}

  static String ofElements(ElementType<?> type) {
    return "elements %s; windows %s".formatted(of(type.coder()), of(type.windowCoder()));
  }

  static String ofGrouping(String operator, GroupingSpec<?, ?> spec) {
    Coder<?> contents =
        spec.reducer() instanceof Reducer.Fold<?, ?, ?> fold
            ? fold.accumulatorCoder()
            : spec.reducer().recordCoder();
    return "%s; keys %s; %s %s; windows %s; trigger %s"
        .formatted(
            operator,
            of(spec.keyCoder()),
            spec.reducer() instanceof Reducer.Fold
                ? "accumulators"
                : spec.reducer() instanceof Reducer.Join ? "sides" : "values",
            of(contents),
            of(spec.windowing().getWindowFn()),
            spec.windowing().getTrigger());
  }

  static String ofUserState(ElementType<?> input, DoFn<?, ?> fn) {
    Map<String, String> state = new TreeMap<>();
    DoFnSignatures.signatureForDoFn(fn)
        .stateDeclarations()
        .forEach(
            (id, declaration) ->
                state.put(
                    id, DoFnSignatures.getStateSpecOrThrow(declaration, fn).match(new Kinds())));
    return "keys %s; windows %s; state %s"
        .formatted(
            of(((KvCoder<?, ?>) input.coder()).getKeyCoder()),
            of(input.windowing().getWindowFn()),
            state);
  }

  /** Not the coder's own toString, which may hold an object's address. */
  static String of(Coder<?> coder) {
    String name = coder.getClass().getName().replace("org.apache.beam.sdk.", "");
    if (coder instanceof SchemaCoder<?> schemaCoder) {
      return name + of(schemaCoder.getSchema());
    }
    if (coder instanceof SerializableCoder<?> serializable) {
      return name + "(" + serializable.getRecordType().getName() + ")";
    }
    if (name.startsWith("extensions.")) {
      // Avro's and Protobuf's coders are one class for every record type.
      return name + "(" + coder.getEncodedTypeDescriptor() + avroSchemaOf(coder) + ")";
    }
    List<? extends Coder<?>> components =
        coder instanceof StructuredCoder<?> structured
            ? structured.getComponents()
            : coder.getCoderArguments();
    List<String> parts = components.stream().map(Layouts::of).toList();
    return parts.isEmpty() ? name : name + "(" + String.join(", ", parts) + ")";
  }

  /** By reflection, since Avro is not among Strobe's dependencies. */
  private static String avroSchemaOf(Coder<?> coder) {
    try {
      return " " + coder.getClass().getMethod("getSchema").invoke(coder);
    } catch (ReflectiveOperationException notAvro) {
      return "";
    }
  }

  private static String of(Schema schema) {
    return schema.getFields().stream()
        .map(field -> field.getName() + " " + of(field.getType()))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String of(Schema.@Nullable FieldType type) {
    if (type == null) {
      return "";
    }
    Schema row = type.getRowSchema();
    Schema.LogicalType<?, ?> logical = type.getLogicalType();
    return Stream.of(
            type.getNullable() ? "NULLABLE" : "",
            type.getTypeName().name(),
            row == null ? "" : of(row),
            logical == null ? "" : of(logical.getBaseType()),
            of(type.getCollectionElementType()),
            of(type.getMapKeyType()),
            of(type.getMapValueType()))
        .filter(word -> !word.isEmpty())
        .collect(Collectors.joining(" "));
  }

  private static String of(WindowFn<?, ?> windowFn) {
    String name = windowFn.getClass().getSimpleName();
    if (windowFn.getClass().getPackage() != FixedWindows.class.getPackage()) {
      return windowFn.getClass().getName() + " of " + of(windowFn.windowCoder());
    }
    return DisplayData.from(windowFn).items().stream()
        .map(item -> item.getKey() + " " + item.getValue())
        .sorted()
        .collect(Collectors.joining(", ", name + "(", ")"));
  }

  private static final class Kinds implements StateSpec.Cases<String> {
    @Override
    public String dispatchValue(Coder<?> values) {
      return "value of " + of(values);
    }

    @Override
    public String dispatchBag(Coder<?> values) {
      return "bag of " + of(values);
    }

    @Override
    public String dispatchOrderedList(Coder<?> values) {
      return "ordered list of " + of(values);
    }

    @Override
    public String dispatchCombining(Combine.CombineFn<?, ?, ?> fn, Coder<?> accumulators) {
      return "accumulator of " + of(accumulators);
    }

    @Override
    public String dispatchMap(Coder<?> keys, Coder<?> values) {
      return "map of " + of(keys) + " to " + of(values);
    }

    @Override
    public String dispatchMultimap(Coder<?> keys, Coder<?> values) {
      return "multimap of " + of(keys) + " to " + of(values);
    }

    @Override
    public String dispatchSet(Coder<?> values) {
      return "set of " + of(values);
    }
  }
}
