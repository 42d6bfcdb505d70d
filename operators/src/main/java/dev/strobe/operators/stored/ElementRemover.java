package dev.strobe.operators.stored;

import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.state.ByteStore;
import java.util.function.Predicate;

/** Removes waiting elements, undelivered output, residuals or a view's elements from a store. */
public final class ElementRemover {
  private ElementRemover() {}

  /** Tests each encoded value once. The step must have no state rows. */
  public static void removeIf(Layout layout, ByteStore store, Predicate<byte[]> unwanted) {
    ElementRecords records = new ElementRecords(layout);
    for (RangeScan scan = KeySpace.RECORDS.scan(store); scan.hasNext(); ) {
      ByteStore.Entry stored = scan.next();
      byte[] rest = records.without(stored.value(), unwanted);
      if (rest == null) {
        store.delete(stored.key());
      } else if (rest.length < stored.value().length) {
        store.put(stored.keyGroup(), stored.key(), rest);
      }
    }
  }
}
