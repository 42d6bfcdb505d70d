package dev.strobe.spark.driver;

import dev.strobe.execution.epoch.InitialState;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.task.TaskSpec;
import dev.strobe.spark.adapter.ExecutorRef;
import dev.strobe.spark.adapter.JobGraph;
import dev.strobe.spark.adapter.SparkJob;
import dev.strobe.spark.executor.LayerWork;
import dev.strobe.spark.protocol.Layers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.beam.sdk.function.ThrowingRunnable;

/** The one Spark job that holds all tasks of a real-time attempt. */
record RealTimeJob(
    Plan plan,
    InitialState start,
    Layers layers,
    Map<LayerPlacement.Slot, ExecutorRef> places,
    JobRunner runner)
    implements ThrowingRunnable {
  /** The tasks of the previous attempt take a moment to leave their slots. */
  private static final int MAX_TRIES = 100;

  private static final long PAUSE_MILLIS = 200;

  @Override
  public void run() throws InterruptedException {
    List<JobGraph.SparkStage> sparkStages =
        IntStream.range(0, layers.count()).mapToObj(this::sparkStageOf).toList();
    for (int tries = 1; !sparkStages.isEmpty(); tries++) {
      try {
        runner.run("real time, from epoch " + start.epoch(), JobGraph.Kind.PIPELINED, sparkStages);
        return;
      } catch (SparkJob.Failure e) {
        if (!e.lacksFreeSlots() || tries == MAX_TRIES) {
          throw e;
        }
        Thread.sleep(PAUSE_MILLIS);
      }
    }
  }

  private List<TaskSpec> specsOf(int sparkTask, List<TaskSpec> ofLayer) {
    return ofLayer.stream()
        .filter(spec -> layers.sparkTaskOf(spec.id().stage(), spec.id().partition()) == sparkTask)
        .toList();
  }

  private JobGraph.SparkStage sparkStageOf(int layer) {
    List<TaskSpec> specs =
        start.tasks().stream()
            .filter(spec -> layers.depths().get(spec.id().stage()) == layer)
            .toList();
    List<JobGraph.PlacedTask> tasks = new ArrayList<>();
    for (int index = 0; index < layers.widths().get(layer); index++) {
      LayerWork work = new LayerWork(runner.attempt(), layers, layer, index, specsOf(index, specs));
      tasks.add(new JobGraph.PlacedTask(work, places.get(new LayerPlacement.Slot(layer, index))));
    }
    return new JobGraph.SparkStage(
        StageNames.of(
            specs.stream()
                .filter(spec -> spec.id().partition() == 0)
                .map(TaskSpec::stage)
                .toList()),
        tasks,
        layer == 0 ? List.of() : List.of(layer - 1),
        layer + 1 < layers.count() ? layers.widths().get(layer + 1) : 0);
  }
}
