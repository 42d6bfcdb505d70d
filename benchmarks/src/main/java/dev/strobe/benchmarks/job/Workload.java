package dev.strobe.benchmarks.job;

import java.io.Serializable;
import org.apache.beam.sdk.Pipeline;

/** A pipeline that ends by itself, at any size, and reports to the {@link Recorder}. */
public interface Workload extends Serializable {
  boolean streaming();

  void addTo(Pipeline pipeline, long events);
}
