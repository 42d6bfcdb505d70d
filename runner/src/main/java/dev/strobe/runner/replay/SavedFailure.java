package dev.strobe.runner.replay;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.operators.poison.FailedCall;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The contents of a saved failure's file, as JSON.
 *
 * @param arguments the job's own, less those that may hold a secret
 */
public record SavedFailure(List<String> arguments, FailedCall call) {
  private static final JsonMapper JSON = new JsonMapper();

  public static SavedFailure parse(byte[] payload) {
    try {
      return JSON.readValue(payload, SavedFailure.class);
    } catch (IOException e) {
      // The parser's message would quote the contents.
      throw new IllegalArgumentException(
          "The failure was saved by a newer version of Strobe. Use that version.");
    }
  }

  byte[] encode() {
    try {
      return JSON.writeValueAsBytes(this);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("Cannot describe " + call, e);
    }
  }

  /** Returns the saved arguments, with the given ones in place of those of the same name. */
  public List<String> argumentsWith(List<String> given) {
    Set<String> names = given.stream().map(Launch::nameOf).collect(Collectors.toSet());
    return Stream.concat(
            given.stream(), arguments.stream().filter(each -> !names.contains(Launch.nameOf(each))))
        .toList();
  }
}
