package dev.strobe.flink.plan;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.SavedOperator;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Some states of a Flink operator, and the step that takes them over. */
public sealed interface Move {
  SavedOperator from();

  Set<String> states();

  Step to();

  /** Keyed state. Several converters may run at once, each on other keys. */
  record Keyed(
      SavedOperator from, Set<String> states, Step to, Function<Target, KeyedConverter> converters)
      implements Move {}

  /** Operator state that goes into the step's store. */
  record Stored(SavedOperator from, Set<String> states, Step to, Writer writer) implements Move {}

  /** Operator state that becomes a source's splits. */
  record Splits(SavedOperator from, Set<String> states, Step to, List<byte[]> splits)
      implements Move {}

  /** Writes into a step's store. */
  interface Writer {
    void writeTo(Target target) throws IOException;
  }
}
