package dev.strobe.flinktests;

import dev.strobe.flinktests.ScenarioOptions.Stop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** How a savepoint is made, as words such as {@code backend=rocksdb}. The README lists them. */
public record Setup(List<String> words) {
  private static final List<String> NAMES =
      List.of(
          "scenario",
          "seed",
          "argument",
          "line",
          "backend",
          "compressed",
          "parallelism",
          "kind",
          "stop",
          "set");

  public enum Backend {
    HEAP,
    ROCKSDB
  }

  public enum Kind {
    CANONICAL,
    NATIVE,
    /** A canonical savepoint after a drain. */
    DRAINED,
    CHECKPOINT
  }

  public Setup {
    for (String word : words) {
      if (!word.startsWith("--") && !NAMES.contains(word.split("=", 2)[0])) {
        throw new IllegalArgumentException(word + " is none of " + NAMES);
      }
    }
  }

  public static Setup of(String scenario, String... words) {
    return new Setup(List.of("scenario=" + scenario)).with(words);
  }

  /** Of a repeated word, the last counts. */
  public Setup with(String... more) {
    return new Setup(Stream.concat(words.stream(), Arrays.stream(more)).toList());
  }

  public String scenario() {
    return last("scenario", "");
  }

  public long seed() {
    return Long.parseLong(last("seed", "1"));
  }

  public FlinkLine line() {
    return choice("line", FlinkLine.FLINK_2_0_BEAM_2_77);
  }

  public Backend backend() {
    return choice("backend", Backend.HEAP);
  }

  public boolean compressed() {
    return Boolean.parseBoolean(last("compressed", "false"));
  }

  public int parallelism() {
    return Integer.parseInt(last("parallelism", "2"));
  }

  public Kind kind() {
    return choice("kind", Kind.CANONICAL);
  }

  public Stop stop() {
    return choice("stop", Stop.PAUSED);
  }

  List<String> flinkOptions() {
    return words.stream().filter(word -> word.startsWith("--")).toList();
  }

  /** Lines for Flink's configuration file. */
  List<String> flinkSettings() {
    return values("set").stream().map(setting -> setting.replaceFirst("=", ": ")).toList();
  }

  List<String> scenarioOptions(Stop stop, RunFolder run, Path files) {
    return new ArrayList<>(
        List.of(
            "--scenario=" + scenario(),
            "--seed=" + seed(),
            "--argument=" + last("argument", ""),
            "--stop=" + stop,
            "--runFolder=" + run.path(),
            "--filesFolder=" + files));
  }

  private <E extends Enum<E>> E choice(String name, E otherwise) {
    String value = last(name, otherwise.toString());
    List<E> choices = List.of(otherwise.getDeclaringClass().getEnumConstants());
    return choices.stream()
        .filter(each -> each.toString().equalsIgnoreCase(value))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException(name + " must be one of " + choices));
  }

  private String last(String name, String otherwise) {
    return values(name).stream().reduce(otherwise, (first, second) -> second);
  }

  private List<String> values(String name) {
    return words.stream()
        .filter(word -> word.startsWith(name + "="))
        .map(word -> word.substring(name.length() + 1))
        .toList();
  }

  @Override
  public String toString() {
    return String.join(" ", words);
  }
}
