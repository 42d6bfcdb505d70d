package dev.strobe.runner.repair;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Says how closely a decoded key, element or value is tied to one key. */
final class KeyMatcher {
  /** In rising order. */
  enum Match {
    NONE,
    /** The key's text is somewhere within a text or within bytes. */
    MENTIONS,
    /** One whole field, at any depth, is the key. */
    CONTAINS,
    /** It is the key or a shard of it, or an element that has such a key. */
    OWN;

    Match or(Match other) {
      return compareTo(other) >= 0 ? this : other;
    }
  }

  private static final JsonMapper JSON = new JsonMapper();

  /** Fewer bytes than this turn up in any binary data by chance. */
  private static final int TELLING_BYTES = 3;

  private final String text;
  private final String bytes;
  private final JsonNode structure;
  private final Pattern word;

  KeyMatcher(String text) {
    this.text = text;
    this.bytes = new String(text.getBytes(UTF_8), ISO_8859_1);
    this.structure = withPairsAsArrays(parsed(text));
    this.word = Pattern.compile("(?<![\\p{L}\\p{N}])" + Pattern.quote(text) + "(?![\\p{L}\\p{N}])");
  }

  Match ofKey(JsonNode key) {
    return isKey(key) || (key.has("shardId") && isKey(key.path("key"))) ? Match.OWN : within(key);
  }

  Match ofElement(JsonNode element) {
    return element.has("key") && ofKey(element.path("key")) == Match.OWN
        ? Match.OWN
        : within(element);
  }

  Match within(JsonNode value) {
    if (isKey(value)) {
      return Match.CONTAINS;
    } else if (value instanceof BinaryNode binary) {
      return ofBytes(binary.binaryValue());
    } else if (value.isTextual()) {
      return ofText(value.asText());
    } else if (value.size() == 1 && value.has("base64")) {
      return ofUndecoded(value.path("base64").asText());
    }
    // A map is shown with its keys as the names of fields.
    Match found = value.has(text) ? Match.CONTAINS : Match.NONE;
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      found = found.or(ofText(field.getKey()));
    }
    for (JsonNode part : value) {
      found = found.or(within(part));
    }
    return found;
  }

  Match ofText(String other) {
    return other.contains(text) && word.matcher(other).find() ? Match.MENTIONS : Match.NONE;
  }

  Match ofBytes(byte[] other) {
    return bytes.length() >= TELLING_BYTES && new String(other, ISO_8859_1).contains(bytes)
        ? Match.MENTIONS
        : Match.NONE;
  }

  private Match ofUndecoded(String base64) {
    try {
      return ofBytes(Base64.getDecoder().decode(base64));
    } catch (IllegalArgumentException usersOwnField) {
      return ofText(base64);
    }
  }

  private boolean isKey(JsonNode value) {
    if (value.isContainerNode()) {
      // Parsing makes numbers comparable, whatever their Java types were.
      return structure.isContainerNode()
          && structure.size() == value.size()
          && structure.equals(withPairsAsArrays(parsed(value.toString())));
    }
    return (value.isValueNode() && !value.isNull() && value.asText().equals(text))
        || (value instanceof BinaryNode binary
            && new String(binary.binaryValue(), ISO_8859_1).equals(bytes));
  }

  /** Python's tuple of two is a pair in a step that knows its type, and a list in any other. */
  private static JsonNode withPairsAsArrays(JsonNode value) {
    boolean isPair = value.size() == 2 && value.has("key") && value.has("value");
    if (!isPair && !value.isArray()) {
      return value;
    }
    Iterable<JsonNode> parts = isPair ? List.of(value.get("key"), value.get("value")) : value;
    ArrayNode array = JSON.createArrayNode();
    parts.forEach(part -> array.add(withPairsAsArrays(part)));
    return array;
  }

  private static JsonNode parsed(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      return JSON.nullNode();
    }
  }
}
