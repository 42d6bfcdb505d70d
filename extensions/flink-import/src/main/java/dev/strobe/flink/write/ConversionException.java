package dev.strobe.flink.write;

import dev.strobe.flink.plan.Move;
import java.io.IOException;
import java.util.Collection;
import java.util.stream.Collectors;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.base.Throwables;
import org.jspecify.annotations.Nullable;

/**
 * A move has failed. A coder's message may quote the data that it could not read, so only Strobe's
 * own messages are kept. Of other exceptions, the class and the stack remain.
 */
final class ConversionException extends IOException {
  ConversionException(Move move, Collection<String> states, Exception failure) {
    super(messageOf(move, states, failure), withoutData(failure));
  }

  /** Callers quote it within their own message, which names the savepoint. */
  @Override
  @SuppressWarnings("OverrideThrowableToString")
  public String toString() {
    return String.valueOf(getMessage());
  }

  private static String messageOf(Move move, Collection<String> states, Exception failure) {
    Throwable root = Throwables.getRootCause(failure);
    return "\"%s\": its state %s cannot be converted (%s).%s"
        .formatted(
            move.to().path().label(),
            states.stream().sorted().collect(Collectors.joining("\", \"", "\"", "\"")),
            describe(failure),
            isOwn(root) || isDiskFailure(root)
                ? ""
                : " Check that the job has the coders that it had on Flink.");
  }

  private static String describe(Throwable failure) {
    String message = failure.getMessage();
    if (message == null || !isOwn(failure)) {
      return failure.getClass().getName();
    }
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      String quoted = cause.getMessage();
      if (!isOwn(cause) && !isDiskFailure(cause) && quoted != null && !quoted.isEmpty()) {
        message = message.replace(quoted, "...");
      }
    }
    return message;
  }

  private static boolean isOwn(Throwable failure) {
    return originOf(failure).startsWith("dev.strobe.");
  }

  private static boolean isDiskFailure(Throwable failure) {
    return originOf(failure).startsWith("sun.nio.ch.")
        || originOf(failure).startsWith("sun.nio.fs.");
  }

  private static String originOf(Throwable failure) {
    StackTraceElement[] stack = failure.getStackTrace();
    return stack.length == 0 ? "" : stack[0].getClassName();
  }

  private static @Nullable Throwable withoutData(@Nullable Throwable failure) {
    if (failure == null) {
      return null;
    }
    Exception copy = new Exception(describe(failure), withoutData(failure.getCause()));
    copy.setStackTrace(failure.getStackTrace());
    return copy;
  }
}
