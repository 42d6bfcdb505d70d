package dev.strobe.cli;

import static dev.strobe.cli.Commands.JOB_CLASSES;
import static dev.strobe.cli.Commands.finish;
import static dev.strobe.cli.Commands.start;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.StringReference;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.request.ClassPrepareRequest;
import dev.strobe.cli.Commands.Outcome;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** From a job's own process, through the command that its error gives, to a debugger and a test. */
@Timeout(120)
class ReplayMatrix {
  private static final String JAR = "--jar=" + JOB_CLASSES;
  private static final String MAIN = "--main=" + OrdersJob.class.getName();

  @TempDir static Path folder;
  private static Path checkpoint;
  private static String log;

  @BeforeAll
  static void failAJob() throws Exception {
    checkpoint = folder.resolve("the job's checkpoint");
    log = fail(checkpoint, "--bug=ELEMENT");
  }

  private static String fail(Path location, String bug) throws Exception {
    // As in a jar whose manifest names its libraries.
    Path jar = folder.resolve("job.jar");
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Main-Class", OrdersJob.class.getName());
    manifest
        .getMainAttributes()
        .putValue(
            "Class-Path",
            Stream.of(System.getProperty("java.class.path").split(java.io.File.pathSeparator))
                .map(entry -> Path.of(entry).toUri().toString())
                .collect(joining(" ")));
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    Outcome failed =
        finish(
            new ProcessBuilder(
                    Commands.JAVA,
                    "-XX:TieredStopAtLevel=1",
                    "-jar",
                    jar.toString(),
                    "--runner=StrobeRunner",
                    bug,
                    "--checkpointLocation=" + location,
                    "--maxRestarts=1",
                    "--parallelism=1",
                    "--tempLocation=ftp://me:hunter2@host")
                .redirectErrorStream(true)
                .start());
    assertThat(failed.status()).as(failed.out()).isOne();
    return failed.out();
  }

  @Test
  void theErrorGivesACommandThatFailsAlikeAndChangesNothing() throws Exception {
    String command =
        log.lines()
            .filter(line -> line.contains("run: strobe replay "))
            .reduce((a, b) -> b)
            .orElseThrow()
            .replaceFirst(".*run: strobe ", "");
    assertThat(command).endsWith(MAIN + " -- --tempLocation=VALUE");
    assertThat(log).doesNotContain("hunter2", "=1+");
    Path[] saved = filesOf(checkpoint.resolve("failures")).toArray(Path[]::new);
    assertThat(saved).hasSize(1);
    assertThat(Files.readString(saved[0], java.nio.charset.StandardCharsets.ISO_8859_1))
        .contains("--bug=ELEMENT")
        .doesNotContain("hunter2");
    List<Path> before = filesOf(checkpoint);

    String words =
        finish(new ProcessBuilder("sh", "-c", "printf '%s\\n' " + command).start()).out();
    Outcome old = finish(start(words.lines().toArray()));

    assertThat(old.status()).as(old.out()).isOne();
    assertThat(old.out())
        .contains(
            "\"Total\" failed on this element",
            "\"value\":\"none\"",
            "state total: {\"sum\":20}",
            "side effects do happen",
            "It fails:\njava.lang.NumberFormatException",
            "OrdersJob$TotalFn.process")
        .doesNotContain("\033", "Note:");
    assertThat(filesOf(checkpoint)).isEqualTo(before);
  }

  @Test
  void mendedCodeWithAWiderSchemaReturnsUnderADebugger() throws Exception {
    Process replay =
        start("replay", checkpoint, JAR, MAIN, "--debug=0", "--", "--bug=NONE", "--wider");
    try {
      BufferedReader lines = replay.inputReader(UTF_8);
      String listening =
          lines.lines().filter(line -> line.startsWith("Listening")).findFirst().orElseThrow();
      assertThat(unitAtBreakpoint(attach(listening.replaceAll("\\D", "")))).isEqualTo("EUR");

      assertThat(lines.lines().collect(joining("\n")))
          .contains(
              "It returns, with 1 output(s)",
              "Output     \"21 EUR\" at 20",
              "Removed    state total: {\"sum\":20,\"unit\":null}",
              "Added      state total: {\"sum\":21,\"unit\":null}",
              "Added      timer remind: 20");
      assertThat(replay.waitFor()).isZero();
    } finally {
      replay.destroy();
    }
  }

  @Test
  void aWrittenTestFailsWithTheOldCodeAndPassesWithTheMended() throws Exception {
    assertThat(writeAndRun(checkpoint, "OrderTest", "--bug=ELEMENT", NumberFormatException.class))
        .contains(
            ".state(\"total\", Map.<String, Object>ofEntries(Map.entry(\"sum\", 20L)))",
            ".processElement(KV.of(\"=1+",
            "\"EUR\")",
            "// {\"text\":");

    Path other = folder.resolve("timer");
    assertThat(fail(other, "--bug=TIMER")).contains("the timer \"remind\"");
    assertThat(writeAndRun(other, "ReminderTest", "--bug=TIMER", IllegalArgumentException.class))
        .contains(".fireTimer(");
  }

  @Test
  void mistakesAreRefusedInOneLine() throws Exception {
    Path junk = Files.writeString(folder.resolve("junk.failure"), "not a failure");
    assertThat(Commands.run("replay", junk).err()).contains("is damaged").hasLineCount(1);
    assertThat(Commands.run("replay", folder.resolve("typo")).err())
        .contains("There is no saved failure");
    assertThat(Commands.run("replay", checkpoint).err()).contains("Give the job with --jar");
    assertThat(Commands.run("replay", checkpoint, "--junit=" + junk).err())
        .contains("exists already");
    assertThat(Commands.run("replay", checkpoint, "--junit=a b.java").err())
        .contains("does not name a class");
    assertThat(Commands.run("replay", checkpoint, "--debug=70000").err()).contains("is not a port");
    assertThat(finish(start("replay", checkpoint, JAR, MAIN, "--transform=Sum")).out())
        .contains("has no transform \"Sum\"", "Total, Collect]");
  }

  /** Returns the test's source. */
  private static String writeAndRun(Path location, String name, String bug, Class<?> thrown)
      throws Exception {
    Path file = folder.resolve("src").resolve(name + ".java");
    Outcome written = finish(start("replay", location, JAR, MAIN, "--junit=" + file));
    assertThat(written.status()).as(written.out()).isZero();
    String source = Files.readString(file);
    assertThatThrownBy(() -> compileAndRun(file)).cause().isExactlyInstanceOf(thrown);
    Files.writeString(file, source.replace(bug, "--bug=NONE"));
    compileAndRun(file);
    return source;
  }

  private static void compileAndRun(Path source) throws Exception {
    Path classes = Files.createTempDirectory(folder, "classes");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    System.getProperty("java.class.path"),
                    "-d",
                    classes.toString(),
                    source.toString()))
        .isZero();
    try (URLClassLoader loader =
        new URLClassLoader(
            new URL[] {classes.toUri().toURL()}, ReplayMatrix.class.getClassLoader())) {
      Class<?> type =
          loader.loadClass(
              "dev.strobe.cli." + source.getFileName().toString().replace(".java", ""));
      Constructor<?> constructor = type.getDeclaredConstructor();
      Method test =
          Stream.of(type.getDeclaredMethods())
              .filter(method -> method.isAnnotationPresent(Test.class))
              .findAny()
              .orElseThrow();
      constructor.setAccessible(true);
      test.setAccessible(true);
      test.invoke(constructor.newInstance());
    }
  }

  private static VirtualMachine attach(String port) throws Exception {
    AttachingConnector socket =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(each -> each.transport().name().equals("dt_socket"))
            .findAny()
            .orElseThrow();
    var settings = socket.defaultArguments();
    settings.get("hostname").setValue("127.0.0.1");
    settings.get("port").setValue(port);
    return socket.attach(settings);
  }

  private static String unitAtBreakpoint(VirtualMachine vm) throws Exception {
    ClassPrepareRequest loading = vm.eventRequestManager().createClassPrepareRequest();
    loading.addClassFilter(OrdersJob.TotalFn.class.getName());
    loading.enable();
    while (true) {
      var events = vm.eventQueue().remove();
      for (Event event : events) {
        if (event instanceof ClassPrepareEvent loaded) {
          ReferenceType type = loaded.referenceType();
          vm.eventRequestManager()
              .createBreakpointRequest(type.methodsByName("process").get(0).location())
              .enable();
        } else if (event instanceof BreakpointEvent hit) {
          String unit =
              ((StringReference) hit.thread().frame(0).getArgumentValues().get(1)).value();
          vm.dispose();
          return unit;
        }
      }
      events.resume();
    }
  }

  private static List<Path> filesOf(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
