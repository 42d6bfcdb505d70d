package dev.strobe.cli;

import dev.strobe.execution.operator.Timestamps;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.stored.DeclaredTimer;
import dev.strobe.runner.inspect.DecodedCall;
import dev.strobe.runner.inspect.ValueDecoder;
import dev.strobe.runner.replay.Case;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints a failed call, and what it does when it is made again. */
record CallPrinter(Consumer<String> out, ValueDecoder values) {
  void printFailure(FailedCall failed) {
    DecodedCall call = DecodedCall.of(failed.step(), failed, values);
    out.accept(
        "At %s, \"%s\" failed on this %s:"
            .formatted(call.failedAt(), call.transform(), call.call()));
    field("Key", failed.key() == null ? null : call.key());
    field("Element", failed.element() == null ? null : call.element());
    field("Timer", call.timer());
    field("Timestamp", call.timestamp());
    field("Window", call.window());
    field("Source", call.source());
    field("It threw", call.exception() + ": " + call.message());
  }

  void printState(Case call) {
    linesOf(call, call.before).forEach(line -> field("Before", line));
  }

  void printOutcome(Case call, Case.Outcome outcome) {
    Throwable thrown = outcome.thrown();
    if (thrown != null) {
      out.accept("It fails:");
      out.accept(FailedCall.Thrown.of(thrown).stackTrace().replace("\t", "    ").stripTrailing());
      return;
    }
    List<String> before = linesOf(call, call.before);
    List<String> after = linesOf(call, outcome.after());
    List<String> removed = without(before, after);
    List<String> added = without(after, before);
    out.accept(
        "It returns, with %d output(s) and %d change(s) to state and timers."
            .formatted(outcome.outputs().size(), removed.size() + added.size()));
    for (Case.Output output : outcome.outputs()) {
      field(
          "Output",
          "%s at %s%s"
              .formatted(
                  values.decode(Encodings.of(output.port().coder()), output.encoded()),
                  Timestamps.describe(output.element().getTimestamp().getMillis()),
                  call.step.spec().outputs().size() == 1 ? "" : ", to " + output.port().tag()));
    }
    removed.forEach(line -> field("Removed", line));
    added.forEach(line -> field("Added", line));
  }

  private List<String> linesOf(Case call, Case.Row row) {
    List<String> lines = new ArrayList<>();
    row.state()
        .forEach(
            (id, items) ->
                items.forEach(
                    item ->
                        lines.add(
                            "state %s: %s"
                                .formatted(id, values.decode(call.step.state().field(id), item)))));
    for (DeclaredTimer timer : row.timers()) {
      lines.add(
          "timer %s: %s".formatted(DecodedCall.nameOf(timer), Timestamps.describe(timer.time())));
    }
    return lines;
  }

  /** A bag may hold a value several times, so each of the others takes away only one line. */
  private static List<String> without(List<String> lines, List<String> others) {
    Map<String, Integer> counts = new HashMap<>();
    others.forEach(line -> counts.merge(line, 1, Integer::sum));
    return lines.stream().filter(line -> counts.merge(line, -1, Integer::sum) < 0).toList();
  }

  private void field(String name, @Nullable Object value) {
    if (value != null) {
      out.accept("  %-10s %s".formatted(name, value.toString().replace("\n", "\\n")));
    }
  }
}
