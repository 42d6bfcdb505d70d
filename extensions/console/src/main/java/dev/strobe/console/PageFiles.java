package dev.strobe.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.strobe.console.http.Reply;
import dev.strobe.console.http.Route;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Serves the page, and each script and style sheet that it reaches by a "./name" in quotes. */
final class PageFiles {
  private static final Pattern REFERENCE = Pattern.compile("\"\\.(/[a-z-]+\\.(js|css))\"");

  private PageFiles() {}

  static Map<String, Route> byPath() {
    Map<String, Route> routes = new LinkedHashMap<>();
    add("/", "text/html", routes);
    return routes;
  }

  private static void add(String path, String type, Map<String, Route> routes) {
    if (routes.containsKey(path)) {
      return;
    }
    String text = read(path.equals("/") ? "/index.html" : path);
    routes.put(path, Route.open(query -> Reply.of(type, text)));
    REFERENCE
        .matcher(text)
        .results()
        .forEach(
            file ->
                add(
                    file.group(1),
                    file.group(2).equals("js") ? "text/javascript" : "text/css",
                    routes));
  }

  private static String read(String path) {
    try (InputStream in =
        requireNonNull(PageFiles.class.getResourceAsStream("page" + path), path)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
