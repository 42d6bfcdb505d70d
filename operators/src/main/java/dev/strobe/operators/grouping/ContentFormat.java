package dev.strobe.operators.grouping;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;

/** How the contents of a pane are stored. */
interface ContentFormat<C> {
  long heapBytes(C contents);

  void write(C contents, ByteSink out);

  C read(ByteSource in, int keyGroup);
}
