package dev.strobe.flink.format;

import org.jspecify.annotations.Nullable;

/**
 * A state as an operator has declared it.
 *
 * @param mapKeys the serializer of a map's keys
 * @param values the serializer of a value, a list's elements or a map's values
 */
public record StateInfo(
    String name, Kind kind, @Nullable SerializerInfo mapKeys, SerializerInfo values) {
  /** The shape of a state. */
  public enum Kind {
    VALUE,
    LIST,
    MAP,
    TIMERS
  }
}
