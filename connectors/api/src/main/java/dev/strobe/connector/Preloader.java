package dev.strobe.connector;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Loads and verifies classes ahead of their first use. It initializes none, so none of their code
 * runs. Not thread-safe.
 */
@Internal
public final class Preloader {
  private final Pattern names;
  private final Set<String> seen = new HashSet<>();

  /** It follows only the classes whose names, with slashes, begin with this regular expression. */
  public Preloader(String prefix) {
    this.names = Pattern.compile("(?:" + prefix + ")[\\w/$]*");
  }

  /** Loads a class, those that its code names, and so on. Returns the names that were new. */
  public Set<String> loadFrom(Class<?> root) throws IOException, InterruptedException {
    Set<String> loaded = new HashSet<>();
    Deque<String> waiting = new ArrayDeque<>();
    waiting.add(root.getName().replace('.', '/'));
    while (!waiting.isEmpty()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      String name = waiting.remove();
      if (seen.add(name) && link(name, root.getClassLoader())) {
        loaded.add(name);
        try (InputStream file = root.getResourceAsStream("/" + name + ".class")) {
          // A class file holds names as plain text.
          byte[] bytes = file == null ? new byte[0] : file.readAllBytes();
          for (Matcher found = names.matcher(new String(bytes, ISO_8859_1)); found.find(); ) {
            waiting.add(found.group());
          }
        }
      }
    }
    return loaded;
  }

  private static boolean link(String name, ClassLoader loader) {
    try {
      // Reflection has the JVM link the class.
      var unused = Class.forName(name.replace('/', '.'), false, loader).getDeclaredConstructors();
      return true;
    } catch (ClassNotFoundException | LinkageError needsAnAbsentLibrary) {
      return false;
    }
  }
}
