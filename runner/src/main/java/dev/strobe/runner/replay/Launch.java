package dev.strobe.runner.replay;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.net.URISyntaxException;
import java.security.CodeSource;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a job was started, as far as {@code strobe replay} must know. The job's arguments are saved
 * with a failure and never logged, and those that may hold a secret are not even saved.
 *
 * @param words what follows the saved failure's path in the command, quoted for a shell
 */
public record Launch(String words, List<String> arguments) {
  /** Lets a program that starts the job in a way of its own give the {@link #words}. */
  public static final String PROPERTY = "strobe.replayWith";

  /** More are libraries that a build tool or a container has gathered, and too many to print. */
  private static final int MOST_JARS = 8;

  private static final Pattern MAY_BE_SECRET =
      Pattern.compile(
          "(?i)pass|pwd|secret|token|credential|auth|key|jaas|sig(nature|=)|://[^/\\s]*@");

  /** Call it on the thread that runs the pipeline. */
  public static Launch ofThisJob() {
    String given = System.getProperty(PROPERTY);
    if (given != null) {
      return new Launch(given, List.of());
    }
    Class<?> main =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(
                frames -> frames.filter(frame -> frame.getMethodName().equals("main")).findFirst())
            .map(StackWalker.StackFrame::getDeclaringClass)
            .orElse(null);
    return main == null
        ? new Launch("--jar=JAR -- JOB_ARGUMENTS", List.of())
        : of(main.getName(), jarsOf(main), argumentsOf(main));
  }

  /** The arguments are null if they are unknown. */
  static Launch of(String main, List<String> jars, @Nullable List<String> arguments) {
    StringJoiner words = new StringJoiner(" ");
    jars.forEach(jar -> words.add("--jar=" + quoted(jar)));
    words.add("--main=" + quoted(main));
    // An argument without a name could be anything.
    if (arguments == null
        || !arguments.stream().allMatch(each -> each.matches("(?s)--[\\w.-]+(=.*)?"))) {
      return new Launch(words + " -- JOB_ARGUMENTS", List.of());
    }
    Map<Boolean, List<String>> bySecrecy =
        arguments.stream()
            .filter(each -> !nameOf(each).equals("--consoleToken"))
            .collect(Collectors.partitioningBy(MAY_BE_SECRET.asPredicate()));
    String withheld =
        requireNonNull(bySecrecy.get(true)).stream()
            .map(each -> " " + nameOf(each) + "=VALUE")
            .collect(joining());
    return new Launch(
        words + (withheld.isEmpty() ? "" : " --" + withheld), requireNonNull(bySecrecy.get(false)));
  }

  String commandFor(String file) {
    return "strobe replay %s %s".formatted(quoted(file), words);
  }

  static String nameOf(String argument) {
    return argument.split("=", 2)[0];
  }

  private static List<String> jarsOf(Class<?> main) {
    List<String> classPath =
        List.of(System.getProperty("java.class.path", "").split(File.pathSeparator, -1));
    // A launcher such as spark-submit loads the job itself. Spring Boot's is in the job's jar.
    boolean holdsTheJob =
        main.getClassLoader() == ClassLoader.getSystemClassLoader() || classPath.size() == 1;
    if (holdsTheJob && classPath.size() <= MOST_JARS) {
      return classPath.stream().map(entry -> new File(entry).getAbsolutePath()).toList();
    }
    CodeSource source = main.getProtectionDomain().getCodeSource();
    try {
      return List.of(
          source == null || source.getLocation() == null
              ? "JAR"
              : new File(source.getLocation().toURI()).getPath());
    } catch (URISyntaxException | IllegalArgumentException notAFile) {
      return List.of("JAR");
    }
  }

  /**
   * The JVM reports its command with spaces between the words, and the system knows where those
   * end.
   */
  private static @Nullable List<String> argumentsOf(Class<?> main) {
    String command = System.getProperty("sun.java.command", "");
    List<String> all =
        List.of(ProcessHandle.current().info().arguments().orElse(command.split(" ", -1)));
    for (int i = 0; i < all.size(); i++) {
      if (String.join(" ", all.subList(i, all.size())).equals(command)) {
        boolean isTheJob =
            all.get(i).equals(main.getName())
                || all.get(i).equals(System.getProperty("java.class.path"));
        return isTheJob ? all.subList(i + 1, all.size()) : null;
      }
    }
    return null;
  }

  private static String quoted(String word) {
    return word.matches("[\\w./:@%+,=-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
