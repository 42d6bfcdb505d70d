package dev.strobe.runner.inspect;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.WorkerValue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.base.Throwables;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Turns stored values into JSON. A value that cannot be decoded is Base64, with one warning. */
public final class JsonDecoder {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** Shows a user's object by its fields, which calls none of its methods. */
  private static final JsonMapper BY_FIELDS =
      JsonMapper.builder()
          .visibility(PropertyAccessor.ALL, JsonAutoDetect.Visibility.NONE)
          .visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .build();

  private final Encoding encoding;
  private final Consumer<String> warnings;
  private final WorkerDecoder worker;
  private final Map<String, Coder<Object>> workersCoders = new HashMap<>();
  private @Nullable Codec<Object> codec;
  private boolean warned;

  public JsonDecoder(Encoding encoding, WorkerDecoder worker, Consumer<String> warnings) {
    this.worker = worker;
    this.encoding = encoding;
    this.warnings = warnings;
    try {
      codec = Codec.of(encoding.toCoder());
    } catch (RuntimeException | LinkageError e) {
      warn(e);
    }
  }

  public JsonNode decode(byte[] bytes) {
    return asOne(decodeAll(bytes));
  }

  /** Returns several values if the bytes are what a worker has appended to state at once. */
  public List<JsonNode> decodeAll(byte[] bytes) {
    if (codec != null) {
      try {
        Object value = codec.fromBytes(bytes);
        if (value instanceof KV<?, ?> entry && entry.getValue() instanceof WorkerValue all) {
          return valuesIn(all).stream()
              .map(each -> pair("key", entry.getKey(), "value", each))
              .toList();
        }
        return value instanceof WorkerValue all ? valuesIn(all) : List.of(toJson(value));
      } catch (RuntimeException | LinkageError e) {
        warn(e);
      }
    }
    return List.of(inBase64(bytes));
  }

  private List<JsonNode> valuesIn(WorkerValue value) {
    try {
      Optional<Encoding> standard = value.standardEncoding();
      if (standard.isEmpty()) {
        return worker.decode(value.coderId(), value.bytes(), value.isSequence());
      }
      Coder<Object> coder =
          workersCoders.computeIfAbsent(value.coderId(), id -> standard.get().toCoder());
      if (!value.isSequence()) {
        return List.of(toJson(CoderUtils.decodeFromByteArray(coder, value.bytes())));
      }
      List<JsonNode> values = new ArrayList<>();
      for (var in = new ByteArrayInputStream(value.bytes()); in.available() > 0; ) {
        values.add(toJson(coder.decode(in)));
      }
      return values;
    } catch (IOException | RuntimeException e) {
      warn(e, "name the job with --python or --yaml");
      return List.of(inBase64(value.bytes()));
    }
  }

  private static JsonNode asOne(List<JsonNode> values) {
    return values.size() == 1 ? values.get(0) : NODES.arrayNode().addAll(values);
  }

  private static JsonNode inBase64(byte[] bytes) {
    return NODES.objectNode().put("base64", Base64.getEncoder().encodeToString(bytes));
  }

  private void warn(Throwable cause) {
    warn(cause, "give the job's classes with --jar");
  }

  private void warn(Throwable cause, String advice) {
    if (!warned) {
      warned = true;
      warnings.accept(
          "Printing values of %s in Base64, since they cannot be decoded (%s). On the command line, %s."
              .formatted(encoding, Throwables.getRootCause(cause), advice));
    }
  }

  private JsonNode toJson(@Nullable Object value) {
    if (value == null) {
      return NODES.nullNode();
    } else if (value instanceof JsonNode decoded) {
      return decoded;
    } else if (value instanceof WorkerValue encoded) {
      return asOne(valuesIn(encoded));
    } else if (value instanceof Iterable<?> items) {
      ArrayNode array = NODES.arrayNode();
      items.forEach(item -> array.add(toJson(item)));
      return array;
    } else if (value instanceof Map<?, ?> map) {
      ObjectNode object = NODES.objectNode();
      map.forEach((key, each) -> object.set(StateEntry.textOf(toJson(key)), toJson(each)));
      return object;
    } else if (value instanceof KV<?, ?> pair) {
      return pair("key", pair.getKey(), "value", pair.getValue());
    } else if (value instanceof CoGbkResult joined) {
      ObjectNode sides = NODES.objectNode();
      for (TupleTag<?> tag : joined.getSchema().getTupleTagList().getAll()) {
        sides.set(tag.getId(), toJson(joined.getAll(tag)));
      }
      return sides;
    } else if (value instanceof TimestampedValue<?> timed) {
      // Each SDK has its own unit for the keys by which it sorts a list.
      return timed.getValue() instanceof WorkerValue
          ? pair("sortKey", timed.getTimestamp().getMillis(), "value", timed.getValue())
          : pair("timestamp", timed.getTimestamp(), "value", timed.getValue());
    } else if (value instanceof IntervalWindow window) {
      return pair("start", window.start(), "end", window.end());
    }
    return leaf(value);
  }

  private JsonNode leaf(Object value) {
    JsonNode avro =
        value.getClass().getName().startsWith("org.apache.avro.")
            ? AvroJson.of(value, this::toJson)
            : null;
    if (avro != null) {
      return avro;
    } else if (value instanceof GlobalWindow) {
      return NODES.textNode("global");
    } else if (value instanceof CharSequence
        || value instanceof Instant
        || value instanceof Duration) {
      return NODES.textNode(value.toString());
    } else if (value instanceof BigDecimal decimal) {
      return NODES.numberNode(decimal);
    }
    try {
      return BY_FIELDS.valueToTree(value);
    } catch (RuntimeException | StackOverflowError e) {
      return NODES.textNode(value.toString());
    }
  }

  private JsonNode pair(
      String firstName, @Nullable Object first, String secondName, @Nullable Object second) {
    ObjectNode object = NODES.objectNode();
    object.set(firstName, toJson(first));
    return object.set(secondName, toJson(second));
  }
}
