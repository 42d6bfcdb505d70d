package dev.strobe.state;

/** A clock that moves only when something sleeps on it. */
final class ManualSleeper implements CheckpointSettings.Sleeper {
  private long ticks;

  @Override
  public void sleep(long millis) {
    ticks += millis;
  }

  @Override
  public long ticks() {
    return ticks;
  }
}
