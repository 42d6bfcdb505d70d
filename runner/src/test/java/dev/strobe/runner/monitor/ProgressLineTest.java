package dev.strobe.runner.monitor;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.inspect.TaskTime;
import dev.strobe.execution.operator.Gauges;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.execution.task.StepProgress;
import dev.strobe.execution.task.StepStatus;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskStatus;
import dev.strobe.state.KeyGroupRange;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
  private static final TransformGraph GRAPH =
      new TransformGraph(
          Map.of("read", part("read", "Read", 0), "group", part("group", "Count\033", 1)));

  @Test
  void showsTheStageThatIsAtWork() {
    assertThat(
            describe(
                task(0, "read", START_OF_TIME, 1500, 0.25),
                task(0, "read", START_OF_TIME, 500, 0.75)))
        .hasValue("1:05  stage 1 of 2  2,000 elements, 50% read  Read");
    assertThat(
            describe(
                task(0, "read", END_OF_TIME, 4000, 1),
                task(1, "group", START_OF_TIME, 7, Gauges.UNKNOWN)))
        .hasValue("1:05  stage 2 of 2  7 elements  Count?");
    assertThat(describe(task(1, "group", END_OF_TIME, 7, Gauges.UNKNOWN))).isEmpty();
  }

  private static Optional<String> describe(TaskStatus... tasks) {
    return ProgressLine.describe(GRAPH, List.of(tasks), java.time.Duration.ofSeconds(65));
  }

  private static TransformGraph.Part part(String step, String transform, int stage) {
    StepName path = new StepName(List.of()).with(StepName.Kind.ROOT, step);
    return new TransformGraph.Part(
        new Step(step, path, context -> new Operator() {}, null, false, List.of(), null),
        transform,
        stage,
        List.of(),
        List.of());
  }

  private static TaskStatus task(
      int stage, String step, long watermark, long elements, double read) {
    StepProgress progress = new StepProgress(new KeyGroupRange(0, 1), watermark, watermark);
    return new TaskStatus(
        new TaskId(stage, 0),
        List.of(
            new StepStatus(
                step, progress, null, 0, new Gauges(elements, Gauges.UNKNOWN, read), null)),
        0,
        true,
        null,
        elements,
        TaskTime.UNKNOWN);
  }
}
