package dev.strobe.flink.beam;

import dev.strobe.operators.element.Codec;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.Evolution;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.Row;

/**
 * Reads saved rows as the new job's objects, where only the order of their fields differs. Each JVM
 * may order a class's getters anew, also inside coders that {@link Evolution} cannot open.
 */
final class FieldOrder {
  private final Set<SchemaCoder<?>> schemaCoders = new LinkedHashSet<>();

  /** Finds the schemas in the new job's coder, at any depth. */
  FieldOrder(Coder<?> coder) throws IOException {
    try (ObjectOutputStream visitor =
        new ObjectOutputStream(OutputStream.nullOutputStream()) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object part) {
            if (part instanceof SchemaCoder<?> found) {
              schemaCoders.add(found);
            }
            return part;
          }
        }) {
      visitor.writeObject(coder);
    }
  }

  static boolean isAllThatDiffers(Encoding one, Encoding other) {
    return sorted(one).isSameAs(sorted(other));
  }

  private static Encoding sorted(Encoding encoding) {
    Stream<Encoding> parts = encoding.parts().stream().map(FieldOrder::sorted);
    return new Encoding(
        encoding.kind(),
        encoding.detail(),
        (encoding.isRow() ? parts.sorted(Comparator.comparing(Encoding::detail)) : parts).toList(),
        null,
        null);
  }

  /** Returns a coder that decodes the saved one's bytes, and cannot encode. */
  SchemaCoder<?> readerFor(SchemaCoder<?> saved) {
    Encoding from = Encodings.of(saved);
    List<SchemaCoder<?>> candidates =
        schemaCoders.stream().filter(each -> isAllThatDiffers(from, Encodings.of(each))).toList();
    if (candidates.size() > 1) {
      throw new IllegalArgumentException("several of its classes have the fields of " + from);
    }
    return candidates.isEmpty() ? saved : readerFor(saved.getSchema(), candidates.get(0));
  }

  private static <T> SchemaCoder<T> readerFor(Schema saved, SchemaCoder<T> coder) {
    RowCoder rows = RowCoder.of(saved);
    Evolution evolution = new Evolution(Encodings.of(rows), Encodings.of(coder), true, Map.of());
    Codec<Row> in = Codec.of(rows);
    Codec<T> out = Codec.of(coder);
    SerializableFunction<T, Row> toRow =
        unused -> {
          throw new UnsupportedOperationException("A saved coder only decodes");
        };
    return SchemaCoder.of(
        saved,
        coder.getEncodedTypeDescriptor(),
        toRow,
        row -> out.fromBytes(evolution.apply(in.toBytes(row))));
  }
}
