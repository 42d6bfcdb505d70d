package dev.strobe.validation.suite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.beam.runners.core.metrics.MetricsPusherTest;
import org.apache.beam.sdk.PipelineTest;
import org.apache.beam.sdk.testing.ValidatesRunner;
import org.junit.Test;
import org.junit.experimental.categories.Category;

/** Finds the tests of category {@link ValidatesRunner} in Beam's test jars. */
final class BeamTestCatalog {
  private static final List<Class<?>> ONE_CLASS_OF_EACH_JAR =
      List.of(PipelineTest.class, MetricsPusherTest.class);

  private BeamTestCatalog() {}

  /** The tests that Strobe must pass, in order of name. */
  static List<BeamTestCase> runnable() throws Exception {
    List<String> excluded = excludedNames();
    return all().stream().filter(test -> !excluded.contains(test.name())).toList();
  }

  static List<String> excludedNames() throws IOException {
    return namesIn("/excluded-beam-tests.tsv");
  }

  /** The first column of a list of tests and reasons. */
  static List<String> namesIn(String resource) throws IOException {
    try (InputStream list = BeamTestCatalog.class.getResourceAsStream(resource)) {
      return new String(list.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .map(line -> line.substring(0, line.indexOf('\t')))
          .toList();
    }
  }

  static List<BeamTestCase> all() throws Exception {
    List<BeamTestCase> tests = new ArrayList<>();
    for (Class<?> member : ONE_CLASS_OF_EACH_JAR) {
      for (Class<?> candidate : candidatesInJarOf(member)) {
        for (Method method : candidate.getMethods()) {
          if (method.isAnnotationPresent(Test.class)
              && (validatesRunner(method) || validatesRunner(candidate))) {
            tests.add(new BeamTestCase(candidate, method.getName()));
          }
        }
      }
    }
    tests.sort(Comparator.comparing(BeamTestCase::name));
    return tests;
  }

  /** Loads only classes that mention the category: some others need libraries that are absent. */
  private static List<Class<?>> candidatesInJarOf(Class<?> member)
      throws IOException, URISyntaxException, ClassNotFoundException {
    String category = ValidatesRunner.class.descriptorString();
    File file = new File(member.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<Class<?>> candidates = new ArrayList<>();
    try (JarFile jar = new JarFile(file)) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith(".class") && bytesOf(jar, entry).contains(category)) {
          String name = entry.getName().replace(".class", "").replace('/', '.');
          candidates.add(Class.forName(name, false, member.getClassLoader()));
        }
      }
    }
    return candidates;
  }

  private static String bytesOf(JarFile jar, JarEntry entry) throws IOException {
    try (InputStream bytes = jar.getInputStream(entry)) {
      return new String(bytes.readAllBytes(), ISO_8859_1);
    }
  }

  private static boolean validatesRunner(AnnotatedElement element) {
    Category category = element.getAnnotation(Category.class);
    return category != null && Arrays.asList(category.value()).contains(ValidatesRunner.class);
  }
}
