package dev.strobe.runner.migration;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** The options that have a value, as text. */
record GivenOptions(Map<String, String> values) {
  private static final Pattern SETTING = Pattern.compile("(?m)^  (\\w+): \"?(.*?)\"?$");

  /**
   * A getter would not do: its default may ask a cloud's metadata server, or a command-line tool.
   */
  static GivenOptions of(PipelineOptions options) {
    Map<String, String> values = new TreeMap<>();
    SETTING
        .matcher(options.toString())
        .results()
        .filter(setting -> !setting.group(2).matches("null|"))
        .forEach(setting -> values.put(setting.group(1), setting.group(2)));
    return new GivenOptions(values);
  }

  /** Only if it is another runner's option here, and not one of that name that the job declares. */
  Optional<String> foreign(String name) {
    return Optional.ofNullable(values.get(name)).filter(value -> isForeign(name));
  }

  private static boolean isForeign(String name) {
    return OtherOptions.ALL.containsKey(name)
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
