package dev.strobe.console.view;

import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.StepException;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.runner.inspect.DecodedCall;
import dev.strobe.runner.inspect.ValueDecoder;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Decodes the calls behind a job's errors, once each, since a page asks for them every second. */
final class FailedCalls {
  private final Map<CallRecord, DecodedCall> decoded = new WeakHashMap<>();
  private final ValueDecoder values = new ValueDecoder(warning -> {});
  private final Secrets secrets;

  FailedCalls(Secrets secrets) {
    this.secrets = secrets;
  }

  synchronized @Nullable DecodedCall behind(Throwable failure) {
    return StepException.in(failure)
        .map(StepException::call)
        .map(call -> decoded.computeIfAbsent(call, this::decode))
        .orElse(null);
  }

  private DecodedCall decode(CallRecord record) {
    DecodedCall call = DecodedCall.of(record.step(), FailedCall.parse(record.contents()), values);
    return call.withMessage(secrets.hideIn(call.message()));
  }
}
