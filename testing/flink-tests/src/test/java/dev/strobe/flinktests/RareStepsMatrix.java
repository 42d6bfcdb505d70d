package dev.strobe.flinktests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.Savepoints;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Steps that generated pipelines do not have, from each line of Flink. */
class RareStepsMatrix {
  @ParameterizedTest
  @EnumSource
  void theyMove(FlinkLine line) throws Exception {
    for (String scenario : List.of("RareSteps", "SeveralCombines", "TwinViews", "FileLines")) {
      StoppedJob.onFlink(Setup.of(scenario, "line=" + line, "parallelism=1"))
          .assertFinishesOnStrobe(ViewOrderTest.ACCEPTED);
    }
  }

  @ParameterizedTest
  @EnumSource
  void combinesWithTheSameCodersMoveOnceOneIsMapped(FlinkLine line) throws Exception {
    StoppedJob job =
        StoppedJob.onFlink(
            Setup.of("SeveralCombines", "line=" + line, "argument=twins", "parallelism=1"));
    String early = operatorWithAnAccumulatorIn(job);
    assertThatThrownBy(job::finishOnStrobe)
        .hasMessageContaining(early + " has the coders of \"Early\" and \"Waiting\"");
    job.assertFinishesOnStrobe("--transformNameMapping={\"%s\":\"Early\"}".formatted(early));
  }

  private static String operatorWithAnAccumulatorIn(StoppedJob job) {
    List<String> ids = new ArrayList<>();
    try (Savepoint savepoint = Savepoints.open(job.savepoint().toString())) {
      for (SavedOperator operator : savepoint.operators()) {
        if (operator.operatorStates().stream().anyMatch(state -> state.name().startsWith("side"))) {
          operator
              .keyGroups()
              .forEach(
                  group ->
                      group.read(
                          state -> state.name().equals("buf"),
                          entry -> ids.add(operator.id().toString())));
        }
      }
    }
    assertThat(ids).hasSize(1);
    return ids.get(0);
  }
}
