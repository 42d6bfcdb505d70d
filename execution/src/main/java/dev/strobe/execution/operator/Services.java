package dev.strobe.execution.operator;

import java.util.List;

/** Objects that all tasks of a job in one process share, found by their class. */
public record Services(List<Object> all) {
  /** A service that remembers things of the tasks, which a restart makes untrue. */
  public interface Restartable {
    /** Called between two attempts, with the last epoch that is committed. */
    void returnTo(long epoch);
  }

  public void returnTo(long epoch) {
    for (Object service : all) {
      if (service instanceof Restartable restartable) {
        restartable.returnTo(epoch);
      }
    }
  }

  public <T> T get(Class<T> type) {
    for (Object service : all) {
      if (type.isInstance(service)) {
        return type.cast(service);
      }
    }
    throw new IllegalStateException("The job was started without a " + type.getName());
  }
}
