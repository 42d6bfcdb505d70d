package dev.strobe.runner.repair;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.runner.inspect.JsonDecoder;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.repair.Findings.Fate;
import dev.strobe.runner.repair.KeyMatcher.Match;
import dev.strobe.runner.replay.SavedFailure;
import dev.strobe.runner.upgrade.SavedJob;
import java.util.List;
import java.util.Map;

/** Finds a key in the failed calls that dead letters and saved failures hold. */
final class CallEraser {
  private final Erasure.Request request;
  private final KeyMatcher matcher;
  private final SavedJob job;
  private final WorkerDecoder worker;
  private boolean undecoded;

  CallEraser(Erasure.Request request, SavedJob job, WorkerDecoder worker) {
    this.request = request;
    this.matcher = new KeyMatcher(request.key());
    this.job = job;
    this.worker = worker;
  }

  void eraseLetters(LetterStore letters, Findings findings) {
    for (DeadLetter letter : letters.list()) {
      Match match =
          request.covers(letter.step())
              ? matchOf(FailedCall.parse(letters.contentsOf(letter)))
              : Match.NONE;
      boolean erased = match == Match.OWN || (match == Match.CONTAINS && request.containing());
      String place = letter.step().label();
      if (erased) {
        letters.discard(letter);
      }
      if (erased || (match != Match.NONE && !undecoded)) {
        Fate fate = erased ? Fate.ERASED : match == Match.CONTAINS ? Fate.OPTIONAL : Fate.LEFT;
        findings.add(
            fate, place, "dead letters" + StepEraser.phraseFor(match), 1, letter.id().toString());
      } else if (undecoded) {
        findings.add(
            Fate.LEFT,
            place,
            "dead letters that cannot be decoded without the job's --jar, --python or --yaml",
            1,
            letter.id().toString());
      }
      undecoded = false;
    }
  }

  /** A saved failure is only a copy of what the job will meet again, so any doubt deletes it. */
  boolean concernsFailure(byte[] payload) {
    undecoded = false;
    try {
      FailedCall call = SavedFailure.parse(payload).call();
      boolean isCovered =
          !job.layouts().containsKey(call.step()) || request.covers(job.pathOf(call.step()));
      return isCovered && (matchOf(call) != Match.NONE || undecoded);
    } catch (IllegalArgumentException unreadable) {
      return true;
    }
  }

  private Match matchOf(FailedCall call) {
    Match match = matcher.ofText(call.thrown().stackTrace());
    FailedCall.Input element = call.element();
    if (element != null) {
      match = match.or(matcher.ofElement(decode(element.shown(), element.value())));
    }
    FailedCall.Key key = call.key();
    if (key != null) {
      Layout layout = Layout.parse(key.layout()).asShown();
      match = match.or(matcher.ofKey(decode(requireNonNull(layout.keys()), key.value())));
      for (Map.Entry<String, List<StateItem>> items : key.state().entrySet()) {
        StateField field = layout.field(items.getKey());
        match =
            match.or(
                inCopies(
                    field.items(),
                    items.getValue().stream().map(item -> item.joined(field.form())).toList()));
      }
    }
    for (FailedCall.SideInput view : call.sideInputs()) {
      match = match.or(inCopies(shownEncodingOf(view), view.elements()));
    }
    return match;
  }

  /** Only the layout of a view's publisher says how another SDK has encoded the elements. */
  private Encoding shownEncodingOf(FailedCall.SideInput view) {
    Layout publisher = job.layouts().get(view.publisher());
    return publisher == null || publisher.workerEncodings() == null
        ? view.encoding()
        : publisher.asShown().slots().values().iterator().next().items();
  }

  /** The state and views that come with a call do not make its element the key's. */
  private Match inCopies(Encoding encoding, List<byte[]> values) {
    JsonDecoder decoder = decoderOf(encoding);
    return values.stream().anyMatch(value -> matcher.within(decoder.decode(value)) != Match.NONE)
        ? Match.MENTIONS
        : Match.NONE;
  }

  private JsonNode decode(Encoding encoding, byte[] value) {
    return decoderOf(encoding).decode(value);
  }

  private JsonDecoder decoderOf(Encoding encoding) {
    return new JsonDecoder(encoding, worker, warning -> undecoded = true);
  }
}
