package dev.strobe.validation.support;

import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** A handle by which a test and every deserialized copy of its user code reach one object. */
public final class Shared<T> implements Serializable {
  private static final Map<UUID, Object> OBJECTS = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();
  private transient T cached;

  public Shared(T object) {
    OBJECTS.put(id, object);
  }

  @SuppressWarnings("unchecked") // The constructor stored a T under this id.
  public T get() {
    if (cached == null) {
      cached = (T) OBJECTS.get(id);
    }
    return cached;
  }
}
