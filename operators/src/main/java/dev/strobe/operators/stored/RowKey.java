package dev.strobe.operators.stored;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.RowIds;
import dev.strobe.state.ByteStore;
import org.jspecify.annotations.Nullable;

/** The key of a row in a store, as {@link RowIds} writes it, with its parts left encoded. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record RowKey(byte[] key, byte @Nullable [] window) {
  public static RowKey of(ByteStore.Entry row) {
    ByteSource in = new ByteSource(row.key(), 1, row.key().length);
    return new RowKey(in.readSized(), in.readBoolean() ? in.readSized() : null);
  }

  /** The prefix of all of a key's entries in the key space. */
  static byte[] prefixOf(byte[] key, KeySpace space) {
    ByteSink prefix = space.newKey();
    prefix.writeSized(key);
    return prefix.toByteArray();
  }
}
