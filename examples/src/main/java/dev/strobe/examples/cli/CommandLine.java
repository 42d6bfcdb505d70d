package dev.strobe.examples.cli;

import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Beam's option parser, with its complaints put in a user's terms. */
public final class CommandLine {
  private static final String DEFAULT_RUNNER = "--runner=StrobeRunner";
  private static final String NO_VALUE = "the value is missing. Write options as --name=value.";
  private static final Pattern SUGGESTION = Pattern.compile("Did you mean .*");

  private CommandLine() {}

  public static <O extends PipelineOptions> O parse(List<String> args, Class<O> type) {
    // Beam's messages seldom name the argument at fault, so it gets each one alone first.
    args.forEach(arg -> check(arg, type));
    List<String> all = new ArrayList<>(args);
    if (args.stream().noneMatch(arg -> arg.startsWith("--runner="))) {
      all.add(DEFAULT_RUNNER);
    }
    try {
      return PipelineOptionsFactory.fromArgs(all.toArray(String[]::new)).as(type);
    } catch (IllegalArgumentException e) {
      throw new UsageException("%s", repeatedOption(args, e));
    }
  }

  /** Runs a pipeline. A runner that refuses it, for a bad option, does so before anything runs. */
  public static PipelineResult submit(Pipeline pipeline) {
    try {
      return pipeline.run();
    } catch (IllegalArgumentException e) {
      throw new UsageException("%s", e.getMessage() == null ? e : e.getMessage());
    }
  }

  private static void check(String arg, Class<? extends PipelineOptions> type) {
    if (!arg.startsWith("--")) {
      throw new UsageException("'%s' is not an option. Write options as --name=value.", arg);
    }
    // Beam would take a bare --output for --output=true.
    if (Arrays.stream(type.getMethods()).anyMatch(method -> takesText(method, arg))) {
      throw new UsageException("%s: %s", arg, NO_VALUE);
    }
    try {
      PipelineOptionsFactory.fromArgs(arg).as(type);
    } catch (IllegalArgumentException e) {
      throw new UsageException("%s: %s", arg, explain(arg, e));
    }
  }

  private static boolean takesText(Method getter, String option) {
    return getter.getReturnType() == String.class
        && getter.getName().equalsIgnoreCase("get" + option.substring("--".length()));
  }

  private static String explain(String arg, IllegalArgumentException complaint) {
    String message = String.valueOf(complaint.getMessage());
    if (message.contains("missing a property")) {
      Matcher suggestion = SUGGESTION.matcher(message);
      return "no such option. " + (suggestion.find() ? suggestion.group() : "Try --help.");
    }
    if (arg.endsWith("=") || !arg.contains("=")) {
      return NO_VALUE;
    }
    for (Throwable cause = complaint; cause != null; cause = cause.getCause()) {
      if (cause instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null) {
        return "expected " + validValues(mismatch.getTargetType()) + ".";
      }
    }
    return message;
  }

  private static String validValues(Class<?> type) {
    if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants())
          .map(Object::toString)
          .collect(Collectors.joining(" or "));
    }
    if (type == boolean.class || type == Boolean.class) {
      return "true or false";
    }
    return List.of(int.class, Integer.class, long.class, Long.class).contains(type)
        ? "a whole number"
        : "a value of type " + type.getSimpleName();
  }

  private static String repeatedOption(List<String> args, IllegalArgumentException complaint) {
    List<String> names = args.stream().map(arg -> arg.split("=", 2)[0]).toList();
    return names.stream()
        .filter(name -> names.indexOf(name) != names.lastIndexOf(name))
        .findFirst()
        .map(name -> name + " is given more than once.")
        .orElse(String.valueOf(complaint.getMessage()));
  }
}
