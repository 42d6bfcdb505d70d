package dev.strobe.cli.support;

import dev.strobe.runner.compat.BeamVersions;
import dev.strobe.state.scratch.ScratchFolder;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/**
 * The {@code --jar} option, which gives the job's own classes. A command that needs them runs again
 * in a new JVM, since Java's deserialization looks only on the class path.
 */
public final class JobJars {
  private static final String ON_CLASS_PATH = "strobe.cli.hasJobJars";

  @Option(
      names = "--jar",
      paramLabel = "JAR",
      description =
          "The job's jar, which may be shaded or Spring Boot's, or a folder of its classes. Repeat it for its libraries.")
  private List<Path> jars = new ArrayList<>();

  public boolean needNewProcess() {
    return !jars.isEmpty() && !isNewProcess();
  }

  /** Whether this is the process in which a command runs again. */
  public static boolean isNewProcess() {
    return Boolean.getBoolean(ON_CLASS_PATH);
  }

  /**
   * Runs a command that has its own Beam, and takes only coders from the job. The job's Beam lies
   * behind that one, so it does not count as a mix.
   */
  public int runAgainForCoders(CommandSpec running) throws IOException, InterruptedException {
    try (ScratchFolder resources = ScratchFolder.create()) {
      Path accepted = resources.path().resolve(BeamVersions.ACCEPTED);
      Files.createDirectories(accepted.resolveSibling(""));
      Files.write(accepted, BeamVersions.SUPPORTED);
      return runAgain(running, List.of(resources.path()));
    }
  }

  public int runAgain(CommandSpec running) throws IOException, InterruptedException {
    return runAgain(running, List.of());
  }

  /** Also gives the new JVM a flag. */
  public int runAgainWith(CommandSpec running, String flag)
      throws IOException, InterruptedException {
    return runAgain(running, List.of(), flag);
  }

  private int runAgain(CommandSpec running, List<Path> resources, String... flags)
      throws IOException, InterruptedException {
    List<String> command = javaCommand(running, jars, resources, flags);
    command.addAll(running.root().commandLine().getParseResult().originalArgs());
    Process child = new ProcessBuilder(command).inheritIO().start();
    Runtime.getRuntime().addShutdownHook(new Thread(child::destroy));
    return child.waitFor();
  }

  /** Returns a command line, as far as its arguments, that starts this program with these jars. */
  public static List<String> javaCommand(
      CommandSpec running, List<Path> jars, List<Path> resources, String... flags)
      throws IOException {
    List<Path> classPath = new ArrayList<>(resources);
    for (Path path : jars) {
      classPath.add(path);
      if (!Files.isDirectory(path)) {
        try (JarFile jar = open(path)) {
          classPath.addAll(SpringBootJar.unpack(jar));
        }
      }
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JobClassPath.FLAGS);
    command.addAll(SpringBootJar.FLAGS);
    command.addAll(List.of(flags));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-D" + ON_CLASS_PATH + "=true",
            "-cp",
            JobClassPath.join(System.getProperty("java.class.path"), classPath),
            running.root().userObject().getClass().getName()));
    return command;
  }

  /** Returns the first main class that a jar's manifest names. */
  public String mainClass() throws IOException {
    for (Path path : jars.stream().filter(Files::isRegularFile).toList()) {
      try (JarFile jar = open(path)) {
        // In a Spring Boot jar, the main class is only a launcher.
        for (String attribute : List.of("Start-Class", "Main-Class")) {
          String name = SpringBootJar.attribute(jar, attribute);
          if (name != null) {
            return name;
          }
        }
      }
    }
    throw new IllegalArgumentException(
        "Give the job with --jar, and its class with --main unless the jar's manifest names it. For a job in another SDK, give --python or --yaml.");
  }

  private static JarFile open(Path jar) {
    try {
      return new JarFile(jar.toFile());
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "--jar=%s is not a jar that can be read (%s). Give a jar, or a folder of classes."
              .formatted(jar, e),
          e);
    }
  }
}
