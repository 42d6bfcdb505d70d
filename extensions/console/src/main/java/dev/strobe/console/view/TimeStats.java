package dev.strobe.console.view;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.task.TaskId;
import dev.strobe.execution.task.TaskStatus;
import dev.strobe.operators.element.ExchangeReader;
import dev.strobe.operators.element.ExchangeWriter;
import dev.strobe.operators.element.KeyedRecordWriter;
import dev.strobe.runner.monitor.TransformGraph;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Says where the time of each stage has lately gone. Thread-safe. */
public final class TimeStats {
  /** A stage's shares are the means over its tasks, and add up to 1. */
  public record StageTime(int stage, List<Share> shares, List<TaskLoad> tasks) {}

  /**
   * One use of time.
   *
   * @param kind transform, worker, exchange, commit, engine, backPressure or idle
   * @param transform set for the first two kinds
   * @param label for people
   */
  public record Share(String kind, @Nullable String transform, String label, double share) {}

  public record TaskLoad(int task, double busy) {}

  private final Plan plan;
  private final TransformGraph graph;
  private Map<TaskId, RecentTime> tasks = Map.of();

  public TimeStats(Plan plan, TransformGraph graph) {
    this.plan = plan;
    this.graph = graph;
  }

  /** Whether the step hands its elements to another SDK. */
  public static boolean runsInWorker(Step step) {
    return step.factory().getClass().getName().startsWith("dev.strobe.portable.stage.");
  }

  public synchronized void update(Collection<TaskStatus> statuses) {
    Map<TaskId, RecentTime> present = new HashMap<>();
    for (TaskStatus task : statuses) {
      int steps = task.time().steps().size();
      if (steps > 0 && !present.containsKey(task.id())) {
        RecentTime time = tasks.getOrDefault(task.id(), new RecentTime(steps));
        time.update(task.time());
        present.put(task.id(), time);
      }
    }
    tasks = present;
  }

  /** Leaves out the stages that have no running task. */
  public synchronized List<StageTime> stages() {
    List<StageTime> stages = new ArrayList<>();
    for (int stage = 0; stage < plan.stages().size(); stage++) {
      Map<Integer, RecentTime> own = tasksOf(stage);
      if (!own.isEmpty()) {
        List<TaskLoad> loads = new ArrayList<>();
        own.forEach((task, time) -> loads.add(new TaskLoad(task, time.busy())));
        stages.add(new StageTime(stage + 1, sharesOf(stage, own.values()), loads));
      }
    }
    return stages;
  }

  private List<Share> sharesOf(int stage, Collection<RecentTime> times) {
    Map<String, Share> byTransform = new LinkedHashMap<>();
    double exchange = 0;
    List<Step> steps = plan.stages().get(stage).steps();
    for (int i = 0; i < steps.size(); i++) {
      int index = i;
      double share = mean(times, time -> time.ofStep(index));
      if (isExchange(steps.get(i).factory())) {
        exchange += share;
      } else {
        Share more = shareOf(steps.get(i), share);
        byTransform.merge(
            more.label(),
            more,
            (a, b) -> new Share(a.kind(), a.transform(), a.label(), a.share() + b.share()));
      }
    }
    List<Share> shares = new ArrayList<>(byTransform.values());
    shares.sort(Comparator.comparingDouble(Share::share).reversed());
    shares.add(new Share("exchange", null, "Encoding and exchange", exchange));
    shares.add(other("commit", "Commits", RecentTime.Other.COMMIT, times));
    shares.add(other("engine", "Between steps", RecentTime.Other.ENGINE, times));
    shares.add(other("backPressure", "Back-pressure", RecentTime.Other.BACK_PRESSURE, times));
    shares.add(other("idle", "Waiting for input", RecentTime.Other.IDLE, times));
    return shares;
  }

  private Share shareOf(Step step, double share) {
    String transform = graph.part(step.name()).transform();
    return runsInWorker(step)
        ? new Share("worker", transform, transform + ", with its fused steps in a worker", share)
        : new Share("transform", transform, transform, share);
  }

  private static Share other(
      String kind, String label, RecentTime.Other other, Collection<RecentTime> times) {
    return new Share(kind, null, label, mean(times, time -> time.of(other)));
  }

  private static boolean isExchange(OperatorFactory factory) {
    return factory instanceof ExchangeWriter.Factory
        || factory instanceof ExchangeReader.Factory
        || factory instanceof KeyedRecordWriter.Factory;
  }

  private static double mean(Collection<RecentTime> times, ToDoubleFunction<RecentTime> share) {
    return times.stream().mapToDouble(share).average().orElse(0);
  }

  private Map<Integer, RecentTime> tasksOf(int stage) {
    Map<Integer, RecentTime> own = new TreeMap<>();
    tasks.forEach(
        (id, time) -> {
          if (id.stage() == stage) {
            own.put(id.partition(), time);
          }
        });
    return own;
  }
}
