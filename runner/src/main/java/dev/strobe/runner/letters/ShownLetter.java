package dev.strobe.runner.letters;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.runner.inspect.DecodedCall;
import dev.strobe.runner.inspect.ValueDecoder;
import java.util.function.UnaryOperator;

/**
 * A dead letter as the commands and the console show it. It holds users' data.
 *
 * @param status "kept", or "to feed back"
 * @param note why it was kept when it was last fed back
 */
public record ShownLetter(String id, String status, String note, @JsonUnwrapped DecodedCall call) {
  public static ShownLetter of(DeadLetter letter, LetterStore store, ValueDecoder values) {
    FailedCall call = FailedCall.parse(store.contentsOf(letter));
    return new ShownLetter(
        letter.id().toString(),
        letter.marked() ? "to feed back" : "kept",
        letter.note(),
        DecodedCall.of(letter.step().label(), call, values));
  }

  /** Returns the letter with the function applied to the texts that user code wrote. */
  public ShownLetter withTexts(UnaryOperator<String> change) {
    return new ShownLetter(
        id, status, change.apply(note), call.withMessage(change.apply(call.message())));
  }
}
