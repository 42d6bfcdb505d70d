package dev.strobe.runner.inspect;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.layout.Encoding;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/** Turns a key's text, as look-ups take and show it, back into the bytes that a store has. */
final class KeyText {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();

  private final Encoding encoding;
  private final JsonDecoder decoder;

  KeyText(Encoding encoding, JsonDecoder decoder) {
    this.encoding = encoding;
    this.decoder = decoder;
  }

  String textOf(byte[] key) {
    return StateEntry.textOf(decoder.decode(key));
  }

  /** Whether {@link #encode} needs stored keys as examples. */
  boolean needsExamples() {
    return !encoding.kind().equals("String");
  }

  /** Returns only bytes that decode to the given text, apart from the spacing and order of JSON. */
  Optional<byte[]> encode(String text, List<byte[]> examples) {
    if (!needsExamples()) {
      return Optional.of(Codec.of(encoding.toCoder()).toBytes(text));
    }
    for (JsonNode json : readingsOf(text)) {
      for (byte[] example : examples) {
        byte[] key = encodeLike(example, json);
        if (key != null
            && (textOf(key).equals(text)
                || (json.isContainerNode() && readingsOf(textOf(key)).contains(json)))) {
          return Optional.of(key);
        }
      }
    }
    return Optional.empty();
  }

  private byte @Nullable [] encodeLike(byte[] example, JsonNode json) {
    try {
      Coder<@Nullable Object> coder = encoding.toCoder();
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      coder.encode(JsonValues.like(coder.decode(new ByteArrayInputStream(example)), json), bytes);
      return bytes.toByteArray();
    } catch (IOException | ReflectiveOperationException | RuntimeException notOfThisShape) {
      return null;
    }
  }

  private static List<JsonNode> readingsOf(String text) {
    JsonNode plain = JsonNodeFactory.instance.textNode(text);
    try {
      return List.of(
          plain, text.isEmpty() ? JsonNodeFactory.instance.nullNode() : JSON.readTree(text));
    } catch (JsonProcessingException e) {
      return List.of(plain);
    }
  }
}
