package dev.strobe.execution.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;
import java.io.Serializable;

/**
 * Steps that run fused in one task, behind one head.
 *
 * @param steps upstream first, starting with the head
 * @param splitter divides the head among tasks if it is a source; otherwise an exchange feeds it
 * @param singleTask whether all of its input must meet in one task
 */
public record Stage(List<Step> steps, @Nullable Splitter splitter, boolean singleTask)
    implements Serializable {
  public String name() {
    return steps.get(0).name();
  }

  public boolean isSource() {
    return splitter != null;
  }
}
