package dev.strobe.portable.server;

import dev.strobe.portable.WorkerOptions;
import dev.strobe.runner.StrobeOptions;
import dev.strobe.runner.StrobeRunner;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.model.jobmanagement.v1.JobApi;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.util.construction.PipelineOptionsTranslation;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.Struct;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.Value;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.util.JsonFormat;

/** Reads a job's options as clients send them, in the spelling of Python, Java or Go. */
final class SubmittedOptions {
  private static final String PREFIX = "beam:option:";

  /** Go sends all of a program's flags and options inside this one, as text. */
  private static final String GO_OPTIONS = PREFIX + "go_options:v1";

  private static final String OFF = "no_";
  private static final Pattern CAPITAL = Pattern.compile("[A-Z]");
  private static final List<Class<? extends PipelineOptions>> OWN =
      List.of(StrobeOptions.class, WorkerOptions.class);

  /** The server, not the client, decides these. */
  private static final Set<String> NOT_FOR_CLIENTS =
      Set.of("runner", "block_on_run", "fn_api_host");

  private SubmittedOptions() {}

  /** Python drops a flag that is not described here. */
  static List<JobApi.PipelineOptionDescriptor> describe() {
    Set<String> declaredHere = getters().map(SubmittedOptions::nameOf).collect(Collectors.toSet());
    List<JobApi.PipelineOptionDescriptor> described = new ArrayList<>();
    for (JobApi.PipelineOptionDescriptor option :
        PipelineOptionsFactory.describe(Set.copyOf(OWN))) {
      if (declaredHere.contains(option.getName()) && !NOT_FOR_CLIENTS.contains(option.getName())) {
        String inJava =
            Pattern.compile("_(.)")
                .matcher(option.getName())
                .replaceAll(found -> found.group(1).toUpperCase(Locale.ROOT));
        Stream.of(option.getName(), inJava)
            .distinct()
            .forEach(name -> described.add(option.toBuilder().setName(name).build()));
        // Python's flags take no value, so a flag that is on by default needs a "no_" twin.
        if (isOnByDefault(option)) {
          described.add(
              option.toBuilder().setName(OFF + option.getName()).setDefaultValue("false").build());
        }
      }
    }
    // Described so that it is refused. If it were dropped, the job would start without its state.
    for (String name : List.of("savepoint_path", "savepointPath")) {
      described.add(
          JobApi.PipelineOptionDescriptor.newBuilder()
              .setName(name)
              .setType(JobApi.PipelineOptionType.Enum.STRING)
              .setDescription("A savepoint of Flink's, which only a Java job can start from.")
              .build());
    }
    return described;
  }

  /** Gives each option the one spelling that Beam reads. */
  static Struct normalize(Struct sent) {
    Struct.Builder normal = Struct.newBuilder();
    sent.getFieldsMap()
        .forEach(
            (key, value) -> {
              String respelt = underscored(key);
              // Python sends false for the spelling of a flag that was not used.
              boolean isUnused = value.hasBoolValue() && !value.getBoolValue();
              if (!isUnused || !normal.containsFields(respelt)) {
                put(normal, respelt, value);
              }
            });
    Map<String, Value> ofGo = fieldsOf(fieldsOf(sent.getFieldsMap(), GO_OPTIONS), "options");
    for (JobApi.PipelineOptionDescriptor option : describe()) {
      Value inGo = ofGo.get(option.getName());
      if (inGo != null && !inGo.getStringValue().isEmpty()) {
        boolean isList = option.getType() == JobApi.PipelineOptionType.Enum.ARRAY;
        put(normal, PREFIX + underscored(option.getName()) + ":v1", isList ? asList(inGo) : inGo);
      }
      Value off = Value.newBuilder().setBoolValue(false).build();
      if (isOnByDefault(option)
          && sent.getFieldsOrDefault(PREFIX + OFF + option.getName() + ":v1", off).getBoolValue()) {
        normal.putFields(PREFIX + option.getName() + ":v1", off);
      }
    }
    NOT_FOR_CLIENTS.forEach(name -> normal.removeFields(PREFIX + name + ":v1"));
    return normal.build();
  }

  private static Map<String, Value> fieldsOf(Map<String, Value> fields, String name) {
    return fields.getOrDefault(name, Value.getDefaultInstance()).getStructValue().getFieldsMap();
  }

  private static void put(Struct.Builder normal, String key, Value value) {
    normal.putFields(key, key.endsWith("_name_mapping:v1") ? asMap(value) : value);
  }

  /** A Go flag has one value, so a list is separated by commas, as on Java's command line. */
  private static Value asList(Value sent) {
    Value.Builder list = Value.newBuilder();
    for (String item : sent.getStringValue().split(",", -1)) {
      list.getListValueBuilder().addValuesBuilder().setStringValue(item);
    }
    return list.build();
  }

  /** Python sends a map as JSON text, unless the option is one of its own. */
  private static Value asMap(Value sent) {
    try {
      Value.Builder map = Value.newBuilder();
      JsonFormat.parser().merge(sent.getStringValue(), map);
      return map.hasStructValue() ? map.build() : sent;
    } catch (InvalidProtocolBufferException notJson) {
      return sent;
    }
  }

  /** Beam parses an option only when it is read, so this reads all of Strobe's. */
  static StrobeOptions parse(Struct normal) {
    PipelineOptions options = PipelineOptionsTranslation.fromProto(normal);
    options.setRunner(StrobeRunner.class);
    getters().forEach(getter -> read(getter, options));
    return options.as(StrobeOptions.class);
  }

  private static boolean isOnByDefault(JobApi.PipelineOptionDescriptor option) {
    return option.getType() == JobApi.PipelineOptionType.Enum.BOOLEAN
        && option.getDefaultValue().equals("true");
  }

  private static void read(Method getter, PipelineOptions options) {
    try {
      getter.invoke(options.as(getter.getDeclaringClass().asSubclass(PipelineOptions.class)));
    } catch (ReflectiveOperationException e) {
      Class<?> type = getter.getReturnType();
      String expected =
          type.isEnum()
              ? "one of " + Arrays.toString(type.getEnumConstants())
              : "a value of the type " + type.getSimpleName();
      throw new IllegalArgumentException(
          "--%s is not valid. Give %s.".formatted(nameOf(getter), expected), e);
    }
  }

  private static Stream<Method> getters() {
    return OWN.stream()
        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
        .filter(method -> method.getParameterCount() == 0);
  }

  private static String nameOf(Method getter) {
    return underscored(getter.getName()).replaceFirst("^(get|is)_", "");
  }

  private static String underscored(String name) {
    return CAPITAL.matcher(name).replaceAll(found -> "_" + found.group().toLowerCase(Locale.ROOT));
  }
}
