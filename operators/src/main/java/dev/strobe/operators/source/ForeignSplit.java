package dev.strobe.operators.source;

import java.io.IOException;
import java.util.OptionalLong;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.Source;
import org.jspecify.annotations.Nullable;

/** A split that another runner has saved. It decodes only what is asked for. */
public interface ForeignSplit {
  /** The class of the split's source. */
  String className();

  /** The value of a {@code long} field of that source, which need not be readable as a whole. */
  OptionalLong number(String field);

  Source<?> source() throws IOException;

  /** Returns null if the split has not been started. */
  <MarkT> @Nullable MarkT mark(Coder<MarkT> coder) throws IOException;

  /** The start of time if it was not saved. */
  long watermark();
}
