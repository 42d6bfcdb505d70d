package dev.strobe.state.format;

import java.io.IOException;
import java.io.OutputStream;

/** Bytes that can be written again, identically, when an attempt fails. */
@FunctionalInterface
public interface Content {
  /** Writes all the bytes and leaves the stream open. */
  void writeTo(OutputStream out) throws IOException;
}
