package dev.strobe.flink.source;

import java.io.Serializable;
import org.apache.beam.sdk.io.Source;
import org.jspecify.annotations.Nullable;

/** Stands in for the class of this name in Beam's Flink runner. Java needs the names to agree. */
final class FlinkSourceSplit implements Serializable {
  static final String ORIGINAL =
      "org.apache.beam.runners.flink.translation.wrappers.streaming.io.source.FlinkSourceSplit";

  private static final long serialVersionUID = 7458114818012108972L;

  @Nullable Source<?> beamSplitSource;
}
