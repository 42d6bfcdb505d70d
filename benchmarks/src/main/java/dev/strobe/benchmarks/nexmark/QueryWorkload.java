package dev.strobe.benchmarks.nexmark;

import dev.strobe.benchmarks.job.Workload;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.nexmark.NexmarkUtils;

/** One query over generated events. */
record QueryWorkload(Query query, boolean streaming) implements Workload {
  @Override
  public void addTo(Pipeline pipeline, long events) {
    NexmarkUtils.setupPipeline(NexmarkUtils.CoderStrategy.HAND, pipeline);
    query.applyTo(Events.read(pipeline, events, streaming));
  }
}
