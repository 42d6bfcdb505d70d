package dev.strobe.runner.replay;

import static java.util.stream.Collectors.joining;

import dev.strobe.operators.element.Codec;
import dev.strobe.operators.layout.Encoding;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Writes values as Java source in ASCII, and keeps the imports that this takes. */
final class JavaText {
  private static final int LONGEST_LITERAL_BYTES = 2000;
  private static final int LONGEST_COMMENT = 500;
  private static final int BASE64_PER_LINE = 4000;

  /** Thrown for a value that has no literal. */
  private static final class NoLiteral extends RuntimeException {}

  private final Set<String> imports = new TreeSet<>();

  Set<String> imports() {
    return imports;
  }

  /** Returns a literal that is encoded as these very bytes, if there is one. */
  Optional<String> literal(Encoding encoding, byte[] bytes) {
    Set<String> before = Set.copyOf(imports);
    try {
      Codec<Object> codec = Codec.of(encoding.toCoder());
      Object value = codec.fromBytes(bytes);
      boolean keepsOrder = encoding.withAllParts().noneMatch(part -> part.kind().equals("Map"));
      if (keepsOrder
          && bytes.length <= LONGEST_LITERAL_BYTES
          && Arrays.equals(codec.toBytes(value), bytes)) {
        return Optional.of(literalOf(value));
      }
    } catch (RuntimeException e) {
      imports.retainAll(before);
    }
    return Optional.empty();
  }

  static String encoded(byte[] bytes) {
    String text = Base64.getEncoder().encodeToString(bytes);
    StringJoiner pieces = new StringJoiner(",\n                ", "Replay.encoded(", ")");
    for (int from = 0; from < text.length(); from += BASE64_PER_LINE) {
      pieces.add(string(text.substring(from, Math.min(text.length(), from + BASE64_PER_LINE))));
    }
    return pieces.toString();
  }

  static String string(@Nullable String text) {
    if (text == null) {
      return "null";
    }
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      quoted.append(
          switch (c) {
            case '"', '\\' -> "\\" + c;
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            default -> c >= ' ' && c <= '~' ? String.valueOf(c) : "\\u%04x".formatted((int) c);
          });
    }
    return quoted.append('"').toString();
  }

  /**
   * Java reads a Unicode escape even in a comment, which could end it. So each backslash is
   * doubled.
   */
  static String comment(String text) {
    String cut =
        text.length() > LONGEST_COMMENT ? text.substring(0, LONGEST_COMMENT) + "..." : text;
    return "// " + cut.replace("\\", "\\\\").replaceAll("[^ -~]", "?");
  }

  private String literalOf(@Nullable Object value) {
    if (value == null || value instanceof Boolean || value instanceof Integer) {
      return String.valueOf(value);
    } else if (value instanceof String text) {
      return string(text);
    } else if (value instanceof Long) {
      return value + "L";
    } else if (value instanceof Double number && Double.isFinite(number)) {
      return number.toString();
    } else if (value instanceof Instant time) {
      return "%s.parse(\"%s\")".formatted(use(Instant.class), time);
    } else if (value instanceof IntervalWindow window) {
      return "new %s(%s, %s)"
          .formatted(use(IntervalWindow.class), literalOf(window.start()), literalOf(window.end()));
    } else if (value instanceof KV<?, ?> pair) {
      return "%s.of(%s, %s)"
          .formatted(use(KV.class), literalOf(pair.getKey()), literalOf(pair.getValue()));
    } else if (value instanceof List<?> list && list.stream().allMatch(Objects::nonNull)) {
      return list.stream()
          .map(this::literalOf)
          .collect(joining(", ", use(List.class) + ".of(", ")"));
    } else if (value instanceof LinkedHashMap<?, ?> row) {
      // A row's field that is left out is null.
      return row.entrySet().stream()
          .filter(field -> field.getValue() != null)
          .map(
              field ->
                  "Map.entry(%s, %s)"
                      .formatted(literalOf(field.getKey()), literalOf(field.getValue())))
          .collect(joining(", ", use(Map.class) + ".<String, Object>ofEntries(", ")"));
    }
    throw new NoLiteral();
  }

  private String use(Class<?> type) {
    imports.add(type.getName());
    return type.getSimpleName();
  }
}
