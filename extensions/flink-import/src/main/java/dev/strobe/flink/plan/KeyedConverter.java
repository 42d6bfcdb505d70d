package dev.strobe.flink.plan;

import dev.strobe.flink.format.KeyedEntry;
import java.io.IOException;
import java.util.Iterator;

/** Turns an operator's keyed state into a step's, one key at a time. One thread uses it. */
public interface KeyedConverter {
  /**
   * Converts all the state of a key, which is passed exactly once.
   *
   * @param entries in the order of namespace, state name and map key, so that timers and holds,
   *     which have no namespace, come first. There may be more than fit in the heap.
   */
  void convert(byte[] key, Iterator<KeyedEntry> entries) throws IOException;

  /** Writes whatever it has buffered. */
  void finish() throws IOException;
}
