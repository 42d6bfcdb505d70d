package dev.strobe.validation.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.ExecutionMode;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.ReflectionSupport;

/** Runs the body of each {@link InBothModes} test in a child JVM with a small heap. */
public final class SmallHeap implements InvocationInterceptor {
  private static final int HEAP_MEGABYTES = 96;
  private static final int JOB_MEGABYTES = 32;

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> test,
      ExtensionContext context)
      throws Exception {
    invocation.skip();
    Job job = (Job) test.getArguments().get(0);
    Path log = job.folder().resolve("output.log");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-ea",
                "-Xmx" + HEAP_MEGABYTES + "m",
                "-XX:+ExitOnOutOfMemoryError",
                "-Djava.io.tmpdir=" + job.folder(),
                inherit(RunnerArguments.DIRECT_RUNNER),
                inherit(RunnerArguments.EXTRA_OPTIONS),
                "-cp",
                System.getProperty("java.class.path"),
                SmallHeap.class.getName(),
                test.getTargetClass().getName(),
                test.getExecutable().getName(),
                job.mode().name())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int exitCode = child.waitFor();
      assertThat(exitCode)
          .withFailMessage("The child JVM failed:%n%s", Files.readString(log))
          .isZero();
    } finally {
      child.destroyForcibly().waitFor();
    }
  }

  private static String inherit(String property) {
    return "-D" + property + "=" + System.getProperty(property, "");
  }

  /** The child JVM. Its arguments are a test class, a method and an execution mode. */
  public static void main(String[] arguments) throws Exception {
    Class<?> testClass = Class.forName(arguments[0]);
    Method test = testClass.getDeclaredMethod(arguments[1], Job.class);
    try (Job job = new Job(ExecutionMode.valueOf(arguments[2]))) {
      job.with("--memoryMegabytes=" + JOB_MEGABYTES);
      ReflectionSupport.invokeMethod(test, ReflectionSupport.newInstance(testClass), job);
    }
  }
}
