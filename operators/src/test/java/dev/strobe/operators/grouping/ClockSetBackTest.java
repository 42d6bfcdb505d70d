package dev.strobe.operators.grouping;

import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.KeyedRecordWriter;
import dev.strobe.operators.harness.FakeContext;
import dev.strobe.operators.harness.OperatorHarness;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.transforms.windowing.AfterProcessingTime;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClockSetBackTest {
  private OperatorHarness grouping;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void panesThatWereDueStillFire(boolean isReference) throws Exception {
    WindowingStrategy<?, ?> windowing =
        WindowingStrategy.globalDefault()
            .withTrigger(
                Repeatedly.forever(
                    AfterProcessingTime.pastFirstElementInPane()
                        .plusDelayOf(Duration.millis(100))));
    GroupingSpec<String, ?> spec =
        new GroupingSpec<>(
            "group", StringUtf8Coder.of(), windowing, Aggregation.SUM.reducer(false, isReference));
    List<String> fired = new ArrayList<>();
    FakeContext context = new FakeContext();
    grouping =
        new OperatorHarness(
            isReference
                ? new ReferenceGrouping.Factory<>(spec)
                : new PaneOperator.Factory<>(spec, SimpleTrigger.of(windowing)),
            context.<Element<KV<String, ?>>>emittingTo(
                pane -> {
                  fired.add(pane.getValue().getKey());
                  grouping.advanceClock(-1000);
                }));
    ByteArrayOutputStream records = new ByteArrayOutputStream();
    OperatorHarness writer =
        new OperatorHarness(
            new KeyedRecordWriter.Factory<>(spec.keyCoder(), spec.records()),
            new FakeContext().sendingTo(records::writeBytes));
    for (String key : List.of("a", "b")) {
      writer.accept(Element.inGlobalWindow(KV.of(key, Aggregation.SUM.inputFor(1)), Instant.EPOCH));
    }
    grouping.acceptBatch(records.toByteArray());
    grouping.workUpTo(START_OF_TIME);

    grouping.advanceClock(200);
    grouping.workUpTo(START_OF_TIME);

    assertThat(fired).containsExactlyInAnyOrder("a", "b");
  }
}
