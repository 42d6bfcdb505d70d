package dev.strobe.execution.operator;

import java.util.List;

/** Objects that all tasks of a job in one process share, found by their class. */
public record Services(List<Object> all) {
  public <T> T get(Class<T> type) {
    for (Object service : all) {
      if (type.isInstance(service)) {
        return type.cast(service);
      }
    }
    throw new IllegalStateException("The job was started without a " + type.getName());
  }
}
