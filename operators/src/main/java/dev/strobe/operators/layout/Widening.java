package dev.strobe.operators.layout;

import java.math.BigDecimal;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The changes of a field's type that keep every number exactly. */
final class Widening {
  private static final Map<String, Set<String>> WIDER =
      Map.of(
          "Byte", Set.of("Short", "Integer", "Long", "Float", "Double", "BigDecimal"),
          "Short", Set.of("Integer", "Long", "Float", "Double", "BigDecimal"),
          "Integer", Set.of("Long", "Double", "BigDecimal"),
          "Long", Set.of("BigDecimal"),
          "Float", Set.of("Double"));

  private Widening() {}

  /** Types are named as in {@link StandardCoders}. Null if the change is no widening. */
  static @Nullable Conversion between(String from, String to) {
    if (!WIDER.getOrDefault(from, Set.of()).contains(to)) {
      return null;
    }
    return switch (to) {
      case "Short" -> value -> ((Number) value).shortValue();
      case "Integer" -> value -> ((Number) value).intValue();
      case "Long" -> value -> ((Number) value).longValue();
      case "Float" -> value -> ((Number) value).floatValue();
      case "Double" -> value -> ((Number) value).doubleValue();
      default -> value -> BigDecimal.valueOf(((Number) value).longValue());
    };
  }
}
