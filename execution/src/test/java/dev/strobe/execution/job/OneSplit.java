package dev.strobe.execution.job;

import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.plan.Splitter;
import java.util.List;

/** Gives a source one task. */
record OneSplit() implements Splitter {
  @Override
  public List<byte[]> split(int parallelism, JobResources resources) {
    return List.of(new byte[1]);
  }

  @Override
  public boolean needsTaskPerSplit() {
    return true;
  }
}
