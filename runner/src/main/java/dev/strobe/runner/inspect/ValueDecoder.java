package dev.strobe.runner.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Turns values of any encoding into JSON, with one warning for each encoding that it cannot read.
 */
public final class ValueDecoder {
  private final WorkerDecoder worker;
  private final Consumer<String> warnings;
  private final Map<Encoding, JsonDecoder> decoders = new HashMap<>();

  public ValueDecoder(Consumer<String> warnings) {
    this(WorkerDecoder.NONE, warnings);
  }

  public ValueDecoder(WorkerDecoder worker, Consumer<String> warnings) {
    this.worker = worker;
    this.warnings = warnings;
  }

  public JsonNode decode(Encoding encoding, byte[] value) {
    return decoders
        .computeIfAbsent(encoding, unused -> new JsonDecoder(encoding, worker, warnings))
        .decode(value);
  }

  public JsonNode decode(StateField field, StateItem item) {
    return decode(field.items(), item.joined(field.form()));
  }
}
