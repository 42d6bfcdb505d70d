package dev.strobe.validation.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.StrobeOnly;
import dev.strobe.validation.support.Times;
import java.io.Serializable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Combine;
import org.junit.jupiter.api.AfterEach;

/** A class that is compiled anew between two starts, and keeps its name. */
@StrobeOnly("checkpoints")
class RecompiledClassTest {

  private static final String COMBINE_FN =
      "public class Total extends org.apache.beam.sdk.transforms.Combine.BinaryCombineFn<Integer> { %s public Integer apply(Integer a, Integer b) { return %s; } }";

  private final Versions versions = new Versions();
  private final ClassLoader original = Thread.currentThread().getContextClassLoader();

  @AfterEach
  void restoreLoader() {
    Thread.currentThread().setContextClassLoader(original);
  }

  @InBothModes
  void aCombineFnIsComparedByItsInstructionsAndNotItsLines(Job job) throws Exception {
    versions.runOnce(job, combine(compile(job, COMBINE_FN.formatted("", "a + b"))));
    versions.runOnce(job, combine(compile(job, COMBINE_FN.formatted("\n\n", "a + b"))));

    versions.assertRefused(
        job,
        combine(compile(job, COMBINE_FN.formatted("", "Math.max(a, b)"))),
        "the CombineFn, Total, has changed in \"code\"");
  }

  @SuppressWarnings("unchecked") // It was compiled as one.
  private static Versions.Code combine(Serializable fn) {
    return in ->
        in.apply(Times.tenSecondWindows())
            .apply("Total", Combine.perKey((Combine.BinaryCombineFn<Integer>) fn))
            .setCoder(in.getCoder());
  }

  /** Returns an instance, and has the next start use its class. */
  private Serializable compile(Job job, String source) throws Exception {
    Path classes = Files.createTempDirectory(job.folder(), "classes");
    Path file = Files.writeString(classes.resolve("Total.java"), source);
    String beam =
        Path.of(Pipeline.class.getProtectionDomain().getCodeSource().getLocation().toURI())
            .toString();
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-nowarn", "-cp", beam, file.toString()))
        .isZero();
    ClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, original);
    Thread.currentThread().setContextClassLoader(loader);
    return (Serializable) loader.loadClass("Total").getConstructor().newInstance();
  }
}
