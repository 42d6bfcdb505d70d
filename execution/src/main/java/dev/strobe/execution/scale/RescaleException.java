package dev.strobe.execution.scale;

import org.jspecify.annotations.Nullable;

/** A rescale was refused or given up. The message is for the user. */
public final class RescaleException extends IllegalStateException {
  public RescaleException(String message) {
    super(message);
  }

  RescaleException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
