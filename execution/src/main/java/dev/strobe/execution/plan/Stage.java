package dev.strobe.execution.plan;

import dev.strobe.execution.operator.Probe;
import dev.strobe.execution.operator.StateSampler;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A chain of fused steps that run in one task. Its first step is called the head.
 *
 * @param steps upstream first, starting with the head
 * @param splitter divides the head among tasks if it is a source; otherwise an exchange feeds it
 * @param tasks the number of tasks if the stage is not a source, or {@link #PARALLELISM}
 * @param samplers the state samplers, by the name of their step
 * @param probes by the name of their step; empty if nobody will look into its tasks
 */
public record Stage(
    List<Step> steps,
    @Nullable Splitter splitter,
    int tasks,
    Map<String, StateSampler.Factory> samplers,
    Map<String, Probe> probes)
    implements Serializable {
  /** As many tasks as the job's parallelism says. */
  public static final int PARALLELISM = 0;

  /** A stage without probes. */
  public Stage(
      List<Step> steps,
      @Nullable Splitter splitter,
      int tasks,
      Map<String, StateSampler.Factory> samplers) {
    this(steps, splitter, tasks, samplers, Map.of());
  }

  public String name() {
    return steps.get(0).name();
  }

  public boolean isSource() {
    return splitter != null;
  }

  /** Whether it carries nothing from one epoch into the next. A source carries its splits. */
  public boolean isStateless() {
    return !isSource() && steps.stream().allMatch(step -> step.stateLayout() == null);
  }
}
