package dev.strobe.runner.rehearse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.inspect.ElementProbe;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.secrets.ElementMasks;
import dev.strobe.runner.inspect.JsonDecoder;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.translation.primitives.Outline;
import java.io.BufferedWriter;
import java.io.FileWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.beam.sdk.coders.IterableCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/**
 * Writes the elements of collections to a file each, as lines of JSON: timestamp, window and value.
 * Versions can thus be compared without their classes. Secrets are masked. All tasks share it.
 */
final class OutputLog implements AutoCloseable {
  private record Log(Path file, Writer out, Set<String> fields) {}

  private final Path folder;
  private final WorkerDecoder worker;
  private final Map<String, Log> logs = new HashMap<>();

  OutputLog(Path folder, WorkerDecoder worker) {
    this.folder = folder;
    this.worker = worker;
  }

  /** Returns what logs one producer's part of the collection. */
  @SuppressWarnings("unchecked") // The type is that of the port's elements.
  Receiver<Element<Object>> open(String collection, ElementProbe.Output port, ElementMasks masks)
      throws IOException {
    if (!logs.containsKey(collection)) {
      Path file = folder.resolve("output-" + logs.size());
      Writer out = new BufferedWriter(new FileWriter(file.toFile(), UTF_8));
      logs.put(collection, new Log(file, out, new TreeSet<>()));
    }
    Log log = logs.get(collection);
    log.fields().addAll(port.encoding().fieldNames());
    ElementType<Object> type = (ElementType<Object>) port.type();
    Codec<Object> values = Codec.of(type.coder());
    Codec<BoundedWindow> windows = Codec.of(type.windowCoder());
    // What cannot be decoded is compared in Base64.
    JsonDecoder valueDecoder = new JsonDecoder(port.encoding(), worker, warning -> {});
    JsonDecoder windowDecoder =
        new JsonDecoder(Encodings.of(type.windowCoder()), worker, warning -> {});
    boolean isGroup =
        port.type().coder() instanceof KvCoder<?, ?> pair
            && pair.getValueCoder() instanceof IterableCoder;
    return element -> {
      synchronized (this) {
        JsonNode value;
        try {
          value = readable(valueDecoder.decode(values.toBytes(element.getValue())), masks);
        } catch (RuntimeException e) {
          // Between fused steps, the real job never calls the coder.
          value = TextNode.valueOf(masks.hideIn(String.valueOf(element.getValue())));
        }
        if (isGroup && value.get("value") instanceof ArrayNode group) {
          sort(group);
        }
        for (BoundedWindow window : element.getWindows()) {
          ArrayNode line = JsonNodeFactory.instance.arrayNode();
          line.add(element.getTimestamp().getMillis());
          line.add(windowDecoder.decode(windows.toBytes(window))).add(value);
          try {
            log.out().write(line + "\n");
          } catch (IOException e) {
            throw new UncheckedIOException("Cannot keep the output in " + log.file(), e);
          }
        }
      }
    };
  }

  /** The values of a group have no order. */
  private static void sort(ArrayNode group) {
    List<JsonNode> values = new ArrayList<>();
    group.forEach(values::add);
    values.sort(Comparator.comparing(JsonNode::toString));
    group.removeAll().addAll(values);
  }

  /** Shows bytes as text if they are text, and masks secrets. */
  private static JsonNode readable(JsonNode json, ElementMasks masks) {
    if (json instanceof BinaryNode binary) {
      String text = new String(binary.binaryValue(), UTF_8);
      boolean isText = Arrays.equals(text.getBytes(UTF_8), binary.binaryValue());
      String hidden = masks.hideIn(text);
      return isText || !hidden.equals(text) ? TextNode.valueOf(hidden) : json;
    } else if (json.isTextual()) {
      return TextNode.valueOf(masks.hideIn(json.asText()));
    } else if (json instanceof ObjectNode object) {
      ObjectNode copy = object.objectNode();
      object
          .properties()
          .forEach(each -> copy.set(masks.hideIn(each.getKey()), readable(each.getValue(), masks)));
      return copy;
    } else if (json instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, readable(array.get(i), masks));
      }
    }
    return json;
  }

  /** The file of a collection, and the names of its schemas' fields. */
  Optional<Take.Output> outputOf(Outline.Point point) {
    return Optional.ofNullable(logs.get(point.collection()))
        .map(log -> new Take.Output(point, log.file().toString(), log.fields()));
  }

  @Override
  public synchronized void close() throws IOException {
    for (Log log : logs.values()) {
      log.out().close();
    }
  }
}
