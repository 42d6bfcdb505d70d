package dev.strobe.benchmarks.takeover;

import java.util.Locale;

/** What befalls a job's owner. */
public enum Event {
  SIGTERM,
  KILL,
  PAUSE,
  STORAGE_LOSS,
  /** Nothing does, and the requests to storage are counted. */
  NONE;

  /** The name on the command line and in tables. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
