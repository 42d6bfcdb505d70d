package dev.strobe.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints entries as JSON Lines, or as the CSV of RFC 4180. */
final class EntryLines {
  record Entry(
      String transform, String state, String kind, JsonNode key, JsonNode window, JsonNode value) {}

  private static final JsonMapper JSON = new JsonMapper();
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[,\"\r\n]");

  private final PrintWriter out;
  private final boolean csv;

  EntryLines(PrintWriter out, boolean csv) {
    this.out = out;
    this.csv = csv;
    if (csv) {
      out.println("transform,state,kind,key,window,value");
    }
  }

  /** A string as it is, nothing for null, and anything else as JSON. */
  static String textOf(JsonNode value) {
    if (value.isNull()) {
      return "";
    }
    return value.isValueNode() ? value.asText() : value.toString();
  }

  void print(Entry entry) {
    out.println(csv ? csvOf(entry) : jsonOf(entry));
  }

  private static String jsonOf(Entry entry) {
    try {
      return JSON.writeValueAsString(entry);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String csvOf(Entry entry) {
    return Stream.of(
            entry.transform(),
            entry.state(),
            entry.kind(),
            textOf(entry.key()),
            textOf(entry.window()),
            textOf(entry.value()))
        .map(
            field ->
                NEEDS_QUOTES.matcher(field).find()
                    ? '"' + field.replace("\"", "\"\"") + '"'
                    : field)
        .collect(Collectors.joining(","));
  }
}
