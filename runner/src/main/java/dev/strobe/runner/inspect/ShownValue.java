package dev.strobe.runner.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.operators.layout.Encoding;
import java.util.ArrayList;
import java.util.List;

/**
 * A value from a running job, as {@code strobe state} would print it.
 *
 * @param isComplete false if some of it could not be decoded, and is in Base64
 */
public record ShownValue(JsonNode json, boolean isComplete) {
  public static ShownValue of(Encoding encoding, byte[] bytes) {
    List<String> warnings = new ArrayList<>();
    JsonNode json = new JsonDecoder(encoding, WorkerDecoder.NONE, warnings::add).decode(bytes);
    return new ShownValue(json, warnings.isEmpty());
  }
}
