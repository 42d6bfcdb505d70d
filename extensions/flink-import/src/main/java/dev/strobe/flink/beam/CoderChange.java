package dev.strobe.flink.beam;

import dev.strobe.operators.element.Codec;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.Evolution;
import dev.strobe.operators.layout.Fingerprint;
import java.io.IOException;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.jspecify.annotations.Nullable;

/** How a job's coder differs from the one that wrote a saved state. */
final class CoderChange<T> {
  private final CoderStream.Saved saved;

  private final Coder<T> coder;
  private final Encoding from;
  private final Encoding to;
  private final Evolution evolution;

  /** Decodes saved bytes as the new coder's objects, if nothing simpler will do. */
  private final @Nullable Coder<?> reordering;

  private final List<String> problems = new ArrayList<>();
  private final List<String> doubts = new ArrayList<>();

  /**
   * The part is what the new coder stands for in the saved one. The rest is as for {@link
   * Evolution}.
   */
  CoderChange(
      CoderStream.Saved saved,
      UnaryOperator<Coder<?>> part,
      Coder<T> coder,
      boolean lossless,
      Map<String, String> fieldNames) {
    this.saved = saved;

    this.coder = coder;
    this.from = Encodings.of(part.apply(saved.coder()));
    this.to = Encodings.of(coder);
    this.evolution = new Evolution(from, to, lossless, fieldNames);
    this.reordering = evolution.problems().isEmpty() ? null : reordering(part);
    if (reordering == null) {
      problems.addAll(evolution.problems());
    }
    if (!saved.schemasOnly()) {
      compareSettings();
    }
    to.withAllParts()
        .filter(each -> each.kind().equals(SerializableCoder.class.getName()))
        .map(each -> ((SerializableCoder<?>) (Coder<?>) each.toCoder()).getRecordType())
        .distinct()
        .forEach(this::compareClass);
  }

  /** Why the values cannot be carried. */
  List<String> problems() {
    return problems;
  }

  /** Changes of which only the user can tell whether the values still mean the same. */
  List<String> doubts() {
    return doubts;
  }

  /** Tells this change from any other. */
  String id() {
    return doubts + codeOf(to).toString();
  }

  @SuppressWarnings("unchecked") // Coders that differ only in their order of fields have one type.
  SavedValues<T> reader(String label) {
    if (from.isSameAs(to) || !problems.isEmpty()) {
      return SavedValues.unchanged(label, coder);
    } else if (reordering != null) {
      Codec<T> in = Codec.of((Coder<T>) reordering);
      Codec<T> out = Codec.of(coder);
      return new SavedValues<>(label, coder, reordering, bytes -> out.toBytes(in.fromBytes(bytes)));
    }
    return new SavedValues<>(label, coder, Evolution.readerOf(from, to), evolution);
  }

  private @Nullable Coder<?> reordering(UnaryOperator<Coder<?>> part) {
    if (!FieldOrder.isAllThatDiffers(from, to)) {
      return null;
    }
    try {
      return part.apply(saved.with(new FieldOrder(coder)::readerFor));
    } catch (IOException | ClassNotFoundException | RuntimeException e) {
      problems.add(
          "its fields cannot be put in their new order (%s). Give them their old order with @SchemaFieldNumber"
              .formatted(e.getMessage()));
      return null;
    }
  }

  private void compareSettings() {
    List<Fingerprint> before = codeOf(from);
    List<Fingerprint> now = codeOf(to);
    for (int i = 0; i < Math.min(before.size(), now.size()); i++) {
      List<String> settings = before.get(i).differencesTo(now.get(i));
      if (!settings.isEmpty()) {
        doubts.add("its coder, %s, has changed in %s".formatted(now.get(i).type(), settings));
      }
    }
  }

  private static List<Fingerprint> codeOf(Encoding encoding) {
    return encoding.withAllParts().flatMap(part -> Stream.ofNullable(part.code())).toList();
  }

  /** Looks at a class whose objects Java serializes. */
  private void compareClass(Class<?> type) {
    ObjectStreamClass before = saved.classes().get(type);
    ObjectStreamClass now = ObjectStreamClass.lookup(type);
    if (before == null
        || now == null
        || type.isInterface()
        || type.isArray()
        || type.getName().startsWith(SavedCoders.BEAM)) {
      return;
    }
    if (!type.isRecord() && before.getSerialVersionUID() != now.getSerialVersionUID()) {
      problems.add(
          "Java cannot read the saved objects of %s, which has changed. Declare serialVersionUID = %dL in it"
              .formatted(type.getName(), before.getSerialVersionUID()));
    }
    Set<String> gone = fieldsOf(before);
    gone.removeAll(fieldsOf(now));
    Set<String> added = fieldsOf(now);
    added.removeAll(fieldsOf(before));
    if (!gone.isEmpty() && !added.isEmpty()) {
      doubts.add(
          "%s loses the saved %s, and leaves the new %s empty"
              .formatted(type.getName(), gone, added));
    }
  }

  private static Set<String> fieldsOf(ObjectStreamClass type) {
    return new TreeSet<>(Stream.of(type.getFields()).map(ObjectStreamField::getName).toList());
  }
}
