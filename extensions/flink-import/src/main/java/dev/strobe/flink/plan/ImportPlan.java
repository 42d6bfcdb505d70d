package dev.strobe.flink.plan;

import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.execution.plan.StepName.Kind;
import dev.strobe.flink.format.OperatorId;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import dev.strobe.runner.upgrade.NewJob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.options.PipelineOptions;

/** Collects what moves from a savepoint to a job, and what stands in the way. */
public final class ImportPlan {
  private final Savepoint savepoint;
  private final NewJob job;
  private final RunnerApi.Pipeline pipeline;
  private final PipelineOptions options;
  private final List<Move> moves = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final Map<OperatorId, Set<String>> ignored = new HashMap<>();

  public ImportPlan(
      Savepoint savepoint, NewJob job, RunnerApi.Pipeline pipeline, PipelineOptions options) {
    this.savepoint = savepoint;
    this.job = job;
    this.pipeline = pipeline;
    this.options = options;
  }

  public Savepoint savepoint() {
    return savepoint;
  }

  public NewJob job() {
    return job;
  }

  public RunnerApi.Pipeline pipeline() {
    return pipeline;
  }

  public PipelineOptions options() {
    return options;
  }

  /** The operator that Flink's runner would give this uid if it ran the new pipeline. */
  public Optional<SavedOperator> operator(String uid) {
    OperatorId id = OperatorId.ofUid(uid);
    return savepoint.operators().stream().filter(each -> each.id().equals(id)).findAny();
  }

  /**
   * The full name of the transform that the step works for, which Flink's runner takes as a uid.
   */
  public static String transformOf(Step step) {
    return new StepName(
            step.path().segments().stream()
                .filter(each -> each.kind() != Kind.ROLE && each.kind() != Kind.NUMBER)
                .toList())
        .toString();
  }

  /** The operator that ran the step's transform. */
  public Optional<SavedOperator> operatorOf(Step step) {
    return operator(transformOf(step));
  }

  public void add(Move move) {
    moves.add(move);
  }

  /** Accounts for states that Strobe does not need. Any other state must move, or be empty. */
  public void ignore(SavedOperator operator, Set<String> states) {
    ignored.computeIfAbsent(operator.id(), unused -> new HashSet<>()).addAll(states);
  }

  /** Refuses the start. The reason gives the cause and the mend. */
  public void refuse(Step step, String reason) {
    problems.add("\"%s\": %s".formatted(step.path().label(), reason));
  }

  /** Tells the user of something that does not stop the start. */
  public void note(Step step, String text) {
    notes.add("\"%s\": %s".formatted(step.path().label(), text));
  }

  public List<Move> moves() {
    return moves;
  }

  public List<String> problems() {
    return problems;
  }

  public List<String> notes() {
    return notes;
  }

  public Set<String> ignoredStatesOf(SavedOperator operator) {
    return ignored.getOrDefault(operator.id(), Set.of());
  }
}
