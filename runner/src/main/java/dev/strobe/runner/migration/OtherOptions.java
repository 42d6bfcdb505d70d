package dev.strobe.runner.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options of Flink's, Spark's, Dataflow's and the direct runner. */
final class OtherOptions {
  /** An option's type by its simple name, and its default, which only a Long may have. */
  record Declaration(String type, @Nullable Long byDefault) {}

  static final Map<String, Declaration> ALL = read();

  private OtherOptions() {}

  private static Map<String, Declaration> read() {
    try (InputStream in =
        requireNonNull(OtherOptions.class.getResourceAsStream("other-runners-options.txt"))) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .map(line -> line.split(" ", 3))
          .collect(
              Collectors.toUnmodifiableMap(
                  parts -> parts[0],
                  parts ->
                      new Declaration(
                          parts[1], parts.length == 3 ? Long.valueOf(parts[2]) : null)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Stream<String> namesIn(Class<?> options) {
    return Arrays.stream(options.getMethods())
        .map(Method::getName)
        .filter(name -> name.matches("set[A-Z].*"))
        .map(
            name ->
                Character.toLowerCase(name.charAt("set".length()))
                    + name.substring("setX".length()));
  }
}
