package dev.strobe.flink.plan;

import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.execution.plan.StepName.Kind;
import dev.strobe.flink.format.OperatorId;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import dev.strobe.operators.layout.Layout;
import dev.strobe.runner.upgrade.NewJob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.LongConsumer;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.jspecify.annotations.Nullable;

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
  private final Set<String> refusedTransforms = new HashSet<>();
  private final Map<String, LongAccumulator> leastWatermarks = new HashMap<>();
  private final Map<String, Layout> layouts;
  private final OperatorFinder finder;
  private JobRecord.@Nullable Origin origin;

  public ImportPlan(
      Savepoint savepoint, NewJob job, RunnerApi.Pipeline pipeline, PipelineOptions options) {
    this.savepoint = savepoint;
    this.job = job;
    this.pipeline = pipeline;
    this.options = options;
    this.layouts = job.layouts();
    this.finder =
        new OperatorFinder(
            savepoint.operators(),
            job.plan().renames(),
            pipeline.getComponents().getTransformsMap().values().stream()
                .filter(ImportPlan::mayBeAnOperator)
                .map(RunnerApi.PTransform::getUniqueName)
                .toList(),
            statefulSteps(),
            this::refuse);
  }

  /** A combine is the only composite that Flink's runner gives an operator with state. */
  private static boolean mayBeAnOperator(RunnerApi.PTransform transform) {
    return transform.getSubtransformsCount() == 0
        || transform.getSpec().getUrn().equals(PTransformTranslation.COMBINE_PER_KEY_TRANSFORM_URN);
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
    return finder.find(uid);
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

  /** Whether a name of the new pipeline has led to the operator. */
  public boolean hasOwner(SavedOperator operator) {
    return !finder.ownersOf(operator).isEmpty();
  }

  public void add(Move move) {
    moves.add(move);
  }

  /** Accounts for states that Strobe does not need. Any other state must move, or be empty. */
  public void ignore(SavedOperator operator, Set<String> states) {
    ignored.computeIfAbsent(operator.id(), unused -> new HashSet<>()).addAll(states);
  }

  /** Takes times that the step's input watermark is known to have reached, from any thread. */
  public LongConsumer watermarksOf(Step step) {
    return leastWatermarks.computeIfAbsent(
            step.name(), unused -> new LongAccumulator(Math::max, START_OF_TIME))
        ::accumulate;
  }

  /** The latest time that {@link #watermarksOf} has taken for the step of this name. */
  public long leastWatermarkOf(String step) {
    LongAccumulator least = leastWatermarks.get(step);
    return least == null ? START_OF_TIME : least.get();
  }

  /** Refuses the start. The reason gives the cause and the mend. */
  public void refuse(Step step, String reason) {
    refusedTransforms.add(transformOf(step));
    refuse("\"%s\": %s".formatted(step.path().label(), reason));
  }

  public void refuse(String problem) {
    if (!problems.contains(problem)) {
      problems.add(problem);
    }
  }

  /** Tells the user of something that does not stop the start. */
  public void note(Step step, String text) {
    note("\"%s\": %s".formatted(step.path().label(), text));
  }

  void note(String text) {
    notes.add(text);
  }

  public void setOrigin(JobRecord.Origin origin) {
    this.origin = origin;
  }

  /**
   * The first commit's record before any state has moved. It lists the steps, so that a later start
   * takes none for new. It leaves out the sources, which would otherwise never be split.
   */
  public JobRecord emptyRecord() {
    Map<String, JobRecord.SavedStep> steps = new LinkedHashMap<>();
    for (Step step : job.plan().steps()) {
      String layout = step.stateLayout();
      if (layout != null && layoutOf(step).kind() != Layout.Kind.SOURCE) {
        steps.put(
            step.name(),
            new JobRecord.SavedStep(layout, step.path(), List.of(), List.of(), Map.of()));
      }
    }
    return JobRecord.EMPTY.withSteps(job.plan().renames(), steps).withOrigin(origin);
  }

  OperatorFinder finder() {
    return finder;
  }

  Layout layoutOf(Step step) {
    // The plan has no step yet for in-flight output.
    return layouts.computeIfAbsent(
        step.name(), unused -> Layout.parse(requireNonNull(step.stateLayout())));
  }

  /** The steps whose state users know of: sources, splittable DoFns and those with state by key. */
  List<Step> statefulSteps() {
    Set<Layout.Kind> readers = Set.of(Layout.Kind.SOURCE, Layout.Kind.RESIDUALS);
    return job.plan().steps().stream()
        .filter(step -> step.stateLayout() != null)
        .filter(step -> layoutOf(step).hasRows() || readers.contains(layoutOf(step).kind()))
        .toList();
  }

  boolean isRefused(Step step) {
    return refusedTransforms.contains(transformOf(step));
  }

  /** Whether a mapper has already said why the operator's state cannot move. */
  boolean isRefused(SavedOperator operator) {
    return finder.ownersOf(operator).stream()
        .map(owner -> OperatorFinder.withoutPrefix(owner) + "/")
        .anyMatch(
            owner ->
                refusedTransforms.stream()
                    .anyMatch(name -> owner.startsWith(name + "/") || name.startsWith(owner)));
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
