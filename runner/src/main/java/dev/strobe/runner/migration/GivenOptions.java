package dev.strobe.runner.migration;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** The pipeline options that have a value, as text by name. */
public record GivenOptions(Map<String, String> values) {
  private static final Pattern SETTING = Pattern.compile("(?m)^  (\\w+): \"?(.*?)\"?$");

  /**
   * Reads the text that Beam prints for the options, which is its only complete list. A getter
   * would compute a default, perhaps by asking a cloud's metadata server, and display data and JSON
   * both leave some options out.
   */
  public static GivenOptions of(PipelineOptions options) {
    Map<String, String> values = new TreeMap<>();
    SETTING
        .matcher(options.toString())
        .results()
        .filter(setting -> !setting.group(2).matches("null|"))
        .forEach(setting -> values.put(setting.group(1), setting.group(2)));
    return new GivenOptions(values);
  }

  /** The value of another runner's option. Empty if it is unset, or only the job declares it. */
  public Optional<String> foreign(String name) {
    return Optional.ofNullable(values.get(name)).filter(value -> isForeign(name));
  }

  /** Whether another runner's flag is on. */
  public boolean isSet(String name) {
    return foreign(name).filter("true"::equals).isPresent();
  }

  private static boolean isForeign(String name) {
    return StandInOptions.ALL.containsKey(name)
        && PipelineOptionsFactory.getRegisteredOptions().stream()
            .filter(
                type ->
                    type.getName().startsWith("org.apache.beam.runners.")
                        || type.getName().equals(StandInOptions.NAME))
            .flatMap(type -> Stream.concat(Stream.of(type), Stream.of(type.getInterfaces())))
            .filter(type -> !type.getName().startsWith("org.apache.beam.sdk."))
            .flatMap(type -> Stream.of(type.getDeclaredMethods()))
            .anyMatch(method -> method.getName().equalsIgnoreCase("set" + name));
  }
}
