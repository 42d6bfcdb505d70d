package dev.strobe.flink.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.SampleOperator;
import dev.strobe.flink.SampleSavepoint;
import dev.strobe.flink.format.OperatorId;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.runner.upgrade.NewJob;
import dev.strobe.translation.Planner;
import dev.strobe.translation.primitives.PlanSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.testing.CrashingRunner;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.junit.jupiter.api.Test;

/** Which saved operator each step gets, and what becomes of those that no step gets. */
class OperatorMatchingTest {
  private static final String READ = "Read/Read(UnboundedCountingSource)";
  private static final String MOVED = "count";
  private static final String POSITION = "SourceReaderState";

  private final List<SavedOperator> saved = new ArrayList<>();
  private Map<String, String> mapping = Map.of();
  private List<String> dropState = List.of();
  private boolean allowNonRestoredState;
  private boolean storesUids;

  /** The old uid whose state each of the named DoFns gets. */
  private final Map<String, String> sources = new TreeMap<>();

  @Test
  void theMappingIsAppliedInReverseAndTheLongestEntryWins() {
    save("Old/A/ParMultiDo(Count)", "Old/B/ParMultiDo(Count)", "Same/ParMultiDo(Count)");
    mapping = Map.of("Old", "New", "Old/B", "Other");

    ImportPlan plan = planFor("New/A", "New/B", "Other", "Same");

    assertThat(sources)
        .containsExactly(
            entry("New/A", "Old/A/ParMultiDo(Count)"),
            entry("Other", "Old/B/ParMultiDo(Count)"),
            entry("Same", "Same/ParMultiDo(Count)"));
    assertThat(plan.problems()).isEmpty();
    assertThat(plan.notes()).anyMatch(note -> note.matches("\"New/B\": .*without state."));
  }

  @Test
  void twoNamesMayBeSwapped() {
    save("A/ParMultiDo(Count)", "B/ParMultiDo(Count)");
    mapping = Map.of("A", "B", "B", "A");

    assertThat(planFor("A", "B").problems()).isEmpty();
    assertThat(sources)
        .containsExactly(entry("A", "B/ParMultiDo(Count)"), entry("B", "A/ParMultiDo(Count)"));
  }

  @Test
  void aStepCannotGetTwoOperators() {
    save("A/ParMultiDo(Count)", "B/ParMultiDo(Count)");
    mapping = Map.of("A", "B");

    assertThat(planFor("B").problems())
        .anyMatch(
            problem -> problem.startsWith("\"B\" would get the state of both \"A\" and \"B\""));
  }

  @Test
  void anOperatorCannotGoToTwoSteps() {
    save("A/ParMultiDo(Count)");
    ImportPlan plan = unmappedPlanFor("A", "B");
    for (Step step : plan.statefulSteps()) {
      plan.add(new Move.Stored(saved.get(0), Set.of(MOVED), step, target -> {}));
    }

    Orphans.review(plan, false);

    assertThat(plan.problems()).isNotEmpty().allMatch(text -> text.contains("would go to both"));
  }

  @Test
  void anEmptyNewNameDropsTheState() {
    save("A/ParMultiDo(Count)");
    mapping = Map.of("A", "");

    ImportPlan plan = planFor("A");

    assertThat(sources).isEmpty();
    assertThat(plan.problems()).isEmpty();
    assertThat(plan.notes()).contains("\"A\" has its state dropped (count; 2 keys, 6 bytes).");
  }

  @Test
  void aStoredUidMayHaveAnotherClassLambdaOrSqlNumber() {
    storesUids = true;
    save(
        "A/ParMultiDo(Older)",
        "Combine.perKey(Lambda$12/0x00007f58382dc468)/ParMultiDo(Count)",
        "Q/BeamAggregationRel_417/ParMultiDo(Count)");

    ImportPlan plan = planFor("A", "Combine.perKey(Lambda$7/0x00ff)", "Q/BeamAggregationRel_88");

    assertThat(plan.problems()).isEmpty();
    assertThat(sources).hasSize(3).containsEntry("A", "A/ParMultiDo(Older)");
  }

  @Test
  void stepsThatDifferOnlyInANumberAreNotGuessed() {
    storesUids = true;
    save("Q/BeamAggregationRel_417/ParMultiDo(Count)");

    ImportPlan plan = planFor("Q/BeamAggregationRel_88", "Q/BeamAggregationRel_89");

    assertThat(sources).isEmpty();
    assertThat(plan.problems()).singleElement().asString().contains("BeamAggregationRel_417");
  }

  @Test
  void aHashedUidIsFoundByItsSqlNumberItsFullNameOrItsId() {
    save(
        "Q/BeamAggregationRel_417/ParMultiDo(Count)",
        "A/ParMultiDo(Older)",
        "B/ParMultiDo(Older)",
        "ParDo(Older)/ParMultiDo(Older)");
    mapping =
        Map.of("A/ParMultiDo(Older)", "A", idOf("B/ParMultiDo(Older)"), "C", "ParDo(Older)", "D");

    assertThat(planFor("Q/BeamAggregationRel_88", "A", "C", "D").problems()).isEmpty();
    assertThat(sources.values())
        .containsExactly(
            "A/ParMultiDo(Older)",
            "B/ParMultiDo(Older)",
            "ParDo(Older)/ParMultiDo(Older)",
            "Q/BeamAggregationRel_417/ParMultiDo(Count)");
  }

  @Test
  void anIdCannotBeMappedToSeveralSteps() {
    save("Gone");
    mapping = Map.of(idOf("Gone"), "New");

    assertThat(planFor("New/A", "New/B").problems())
        .singleElement()
        .asString()
        .contains("is mapped to \"New\", which is not one transform with state");
  }

  @Test
  void stateWithoutAnOwnerIsListedUnlessItIsEmpty() {
    save("Gone/ParMultiDo(Audit)");
    saved.add(new SampleOperator("Empty", false, List.of(MOVED), 0));

    assertThat(planFor().problems())
        .singleElement()
        .asString()
        .startsWith(
            "Flink's operator %s has state (count; 2 keys, 6 bytes), but no owner"
                .formatted(idOf("Gone/ParMultiDo(Audit)")));
  }

  @Test
  void dropStateTakesAnIdAFullNameOrANameWhoseEndingCanBeGuessed() {
    save("A/ParMultiDo(Audit)", "B/ParMultiDo(Audit)", "C/Combine.perKey(Count)");
    save("Group/Combine", "Text/WriteFiles/WriteShardedBundlesToTempFiles/GroupIntoShards");
    dropState = List.of(idOf("A/ParMultiDo(Audit)"), "B/ParMultiDo(Audit)", "C", "Group", "Text");

    ImportPlan plan = planFor();

    assertThat(plan.problems()).isEmpty();
    assertThat(plan.notes()).filteredOn(note -> note.contains("state dropped")).hasSize(5);
  }

  @Test
  void allowNonRestoredStateSkipsOnlyOperatorsWithoutAnOwner() {
    storesUids = true;
    save("Gone");
    saved.add(new SampleOperator("A/ParMultiDo(Count)", true, List.of(MOVED, "extra"), 1));
    allowNonRestoredState = true;
    dropState = List.of("A");

    ImportPlan refused = planFor("A");
    dropState = List.of("A:extra");

    assertThat(refused.problems()).singleElement().asString().endsWith("--dropState='A:extra'");
    assertThat(refused.notes())
        .anyMatch(note -> note.matches("--allowNonRestoredState skips .*\"Gone\".*"));
    assertThat(planFor("A").problems()).isEmpty();
  }

  @Test
  void aSourceThatLosesItsPositionIsReported() {
    saved.add(
        new SampleOperator("Input/Read(UnboundedCountingSource)", true, List.of(POSITION), 1));
    allowNonRestoredState = true;

    assertThat(planFor().notes())
        .anyMatch(
            note ->
                note.startsWith(
                    "\"%s\": it starts afresh, while the position of \"Input/".formatted(READ)));
  }

  private void save(String... uids) {
    Stream.of(uids)
        .forEach(uid -> saved.add(new SampleOperator(uid, storesUids, List.of(MOVED), 2)));
  }

  private static String idOf(String uid) {
    return OperatorId.ofUid(uid).toString();
  }

  /** Has a stand-in for the mappers move one state of each step's operator. */
  private ImportPlan planFor(String... doFns) {
    ImportPlan plan = unmappedPlanFor(doFns);
    for (Step step : plan.statefulSteps()) {
      plan.operatorOf(step)
          .ifPresent(
              operator -> {
                sources.put(step.path().label(), ((SampleOperator) operator).name());
                plan.add(new Move.Stored(operator, Set.of(MOVED), step, target -> {}));
              });
    }
    Orphans.review(plan, allowNonRestoredState);
    return plan;
  }

  private ImportPlan unmappedPlanFor(String... doFns) {
    PipelineOptions options = PipelineOptionsFactory.create();
    options.setRunner(CrashingRunner.class);
    Pipeline pipeline = Pipeline.create(options);
    PCollection<KV<String, Long>> keyed =
        pipeline.apply("Read", GenerateSequence.from(0)).apply(WithKeys.of("key"));
    Stream.of(doFns).forEach(name -> keyed.apply(name, ParDo.of(new Count())));
    RunnerApi.Pipeline proto = Planner.toProto(pipeline);
    PlanSettings settings =
        new PlanSettings(true, false, true, true, false, true, false, false, null);
    NewJob job =
        new NewJob(
            Planner.plan(proto, settings).withRenames(mapping), dropState, List.of(), Map.of());
    return new ImportPlan(new SampleSavepoint(saved), job, proto, options);
  }

  static final class Count extends DoFn<KV<String, Long>, Long> {
    @StateId(MOVED)
    final StateSpec<ValueState<Long>> count = StateSpecs.value();

    @ProcessElement
    public void process(@StateId(MOVED) ValueState<Long> state) {
      state.write(1L);
    }
  }
}
