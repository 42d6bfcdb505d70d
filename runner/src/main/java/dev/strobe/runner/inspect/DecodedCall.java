package dev.strobe.runner.inspect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.strobe.execution.operator.Timestamps;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.stored.DeclaredTimer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A failed call as its owner sees it. It holds users' data, so it must stay out of logs.
 *
 * @param call "element", "timer" or "window expiration"
 * @param key JSON's null where there is none, as for the element
 * @param timer the id of the timer that fired, and its tag if it has one
 */
public record DecodedCall(
    String transform,
    String call,
    String failedAt,
    String timestamp,
    String window,
    @Nullable String source,
    JsonNode key,
    JsonNode element,
    @Nullable String timer,
    String exception,
    String message) {

  public static DecodedCall of(String step, FailedCall call, ValueDecoder values) {
    FailedCall.Key key = call.key();
    FailedCall.Input input = call.element();
    RowTimer timer = call.timer();
    return new DecodedCall(
        BeamNames.shortened(step),
        call.kind().name().toLowerCase(Locale.ROOT).replace('_', ' '),
        Timestamps.describe(call.failedAt()),
        Timestamps.describe(call.timestamp()),
        call.windows().text(),
        call.source(),
        key == null
            ? NullNode.getInstance()
            : values.decode(
                requireNonNull(Layout.parse(key.layout()).asShown().keys()), key.value()),
        input == null ? NullNode.getInstance() : values.decode(input.shown(), input.value()),
        timer == null ? null : nameOf(DeclaredTimer.of(timer)),
        call.thrown().type(),
        call.thrown().message());
  }

  public static String nameOf(DeclaredTimer timer) {
    return timer.tag() == null ? timer.id() : timer.id() + " " + timer.tag();
  }

  public DecodedCall withMessage(String other) {
    return new DecodedCall(
        transform, call, failedAt, timestamp, window, source, key, element, timer, exception,
        other);
  }
}
