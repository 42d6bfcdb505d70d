package dev.strobe.flink.format;

import org.jspecify.annotations.Nullable;

/** A savepoint is damaged, or is of a kind that cannot be read. The message names the file. */
public final class SavepointException extends IllegalArgumentException {
  public SavepointException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
