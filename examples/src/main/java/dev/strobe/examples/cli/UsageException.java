package dev.strobe.examples.cli;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Optional;

/** A mistake that the user can put right. It is reported by its message alone. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  @FormatMethod
  public UsageException(String format, Object... arguments) {
    super(format.formatted(arguments));
  }

  /** Finds the mistake, if there is one, among the wrappers that a runner puts around it. */
  public static Optional<UsageException> behind(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UsageException mistake) {
        return Optional.of(mistake);
      }
    }
    return Optional.empty();
  }
}
