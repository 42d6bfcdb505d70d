package dev.strobe.state.sort;

/** Reads sorted entries. It starts before the first. I/O failures are unchecked. */
public interface EntryCursor {
  /** Moves to the next entry, and returns whether there is one. */
  boolean next();

  byte[] key();

  int tag();

  /** Reads the value, at most once for each entry. */
  byte[] value();
}
