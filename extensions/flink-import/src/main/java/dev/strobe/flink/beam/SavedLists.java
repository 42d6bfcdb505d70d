package dev.strobe.flink.beam;

import dev.strobe.flink.format.SavepointException;
import dev.strobe.operators.element.ByteSource;
import java.util.function.Consumer;

/** Splits a keyed list. Its elements may hold commas too, so only their coder finds their ends. */
public final class SavedLists {
  private SavedLists() {}

  /** Passes on each element, in the new coder's encoding. */
  public static void split(byte[] list, SavedValues<?> values, Consumer<byte[]> action) {
    forEach(list, in -> action.accept(values.convertNext(in)));
  }

  /** Calls the reader at the start of each element. It must read exactly that element. */
  public static void forEach(byte[] list, Consumer<ByteSource> reader) {
    // Flink saves no empty list, so no bytes are one element of no bytes.
    ByteSource in = new ByteSource(list);
    reader.accept(in);
    while (in.hasMore()) {
      if (in.read() != ',') {
        throw new SavepointException(
            "A list in the savepoint does not split into its elements. Either the savepoint is"
                + " damaged, or their coder has changed. Use the one that the job had on Flink.",
            null);
      }
      reader.accept(in);
    }
  }
}
