package dev.strobe.runner.rehearse;

import dev.strobe.execution.operator.BatchReceiver;
import dev.strobe.execution.operator.JobResources;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.view.SideInputs;
import java.util.List;

/** Stands in for a step that is switched off. It drops its input, and lets the watermark pass. */
class Inert implements Operator, Receiver<Element<Object>>, BatchReceiver, SideInputs.User {
  /** Gives one task to a source that reads nothing. */
  record OneTask() implements Splitter {
    @Override
    public List<byte[]> split(int parallelism, JobResources resources) {
      return List.of();
    }

    @Override
    public List<byte[]> resume(List<byte[]> saved, int parallelism, JobResources resources) {
      return List.of();
    }

    @Override
    public boolean needsTaskPerSplit() {
      return false;
    }
  }

  @Override
  public void accept(Element<Object> element) {}

  @Override
  public void acceptBatch(int port, byte[] bytes, int from, int to) {}

  @Override
  public void use(SideInputs sideInputs) {}
}
