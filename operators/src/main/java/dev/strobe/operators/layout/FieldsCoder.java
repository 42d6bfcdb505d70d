package dev.strobe.operators.layout;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.BitSetCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.util.VarInt;
import org.jspecify.annotations.Nullable;

/**
 * Beam's standard row encoding, for a row as a map from field names to values.
 *
 * <pre>unless static: varint fields, bit set of the null ones; then the fields that are not null
 * </pre>
 */
final class FieldsCoder extends CustomCoder<Map<String, @Nullable Object>> {
  private static final long serialVersionUID = 1L;

  private final boolean hasHeader;
  private final List<String> names;
  private final List<Coder<Object>> coders;

  FieldsCoder(Encoding row) {
    this.hasHeader = !row.detail().equals(Encoding.STATIC);
    this.names = row.parts().stream().map(Encoding::detail).toList();
    this.coders =
        row.parts().stream().map(field -> field.part().withoutNull().<Object>toCoder()).toList();
  }

  @Override
  public void encode(Map<String, @Nullable Object> row, OutputStream out) throws IOException {
    if (hasHeader) {
      BitSet nulls = new BitSet();
      for (int i = 0; i < names.size(); i++) {
        nulls.set(i, row.get(names.get(i)) == null);
      }
      VarInt.encode(names.size(), out);
      BitSetCoder.of().encode(nulls, out);
    }
    for (int i = 0; i < names.size(); i++) {
      Object value = row.get(names.get(i));
      if (value != null) {
        coders.get(i).encode(value, out);
      }
    }
  }

  @Override
  public Map<String, @Nullable Object> decode(InputStream in) throws IOException {
    if (hasHeader && VarInt.decodeInt(in) != names.size()) {
      throw new CoderException("A stored row does not have the fields " + names);
    }
    BitSet nulls = hasHeader ? BitSetCoder.of().decode(in) : new BitSet();
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      row.put(names.get(i), nulls.get(i) ? null : coders.get(i).decode(in));
    }
    return row;
  }
}
