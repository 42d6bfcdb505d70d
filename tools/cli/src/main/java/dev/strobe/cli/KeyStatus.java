package dev.strobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code strobe status} that read a running job's keys. */
final class KeyStatus {
  @Option(
      names = "--transform",
      paramLabel = "NAME",
      description = "The transform for --key or --largest.")
  private @Nullable String transform;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "Show instead this key's state. Give text, or JSON if the key has structure.")
  private @Nullable String key;

  @Option(
      names = "--largest",
      paramLabel = "N",
      description = "List instead this many keys with the most state.")
  private @Nullable Integer largest;

  boolean isAsked() {
    return transform != null || key != null || largest != null;
  }

  JsonNode ask(ConsoleClient console, @Nullable String token) throws InterruptedException {
    if (transform == null || (key == null) == (largest == null)) {
      throw new IllegalArgumentException("Give --transform, with either --key or --largest.");
    }
    String owner = "?transform=" + URLEncoder.encode(transform, UTF_8);
    return console.await(
        key == null
            ? "state/largest" + owner + "&limit=" + largest
            : "state" + owner + "&key=" + URLEncoder.encode(key, UTF_8),
        token);
  }

  static List<String> linesOf(JsonNode reply) {
    List<String> lines = new ArrayList<>();
    for (JsonNode entry : reply.path("entries")) {
      lines.add(
          "%s (%s) in window %s: %s"
              .formatted(
                  entry.path("state").asText(),
                  entry.path("kind").asText(),
                  entry.path("window"),
                  entry.path("value")));
    }
    for (JsonNode size : reply.path("keys")) {
      lines.add(
          "%s: %,d values, %,d bytes"
              .formatted(
                  size.path("key"), size.path("values").asLong(), size.path("bytes").asLong()));
    }
    lines.add(
        "%s as of epoch %d."
            .formatted(lines.isEmpty() ? "No state" : "State", reply.path("epoch").asLong()));
    reply.path("remarks").forEach(remark -> lines.add(remark.asText()));
    return lines;
  }
}
