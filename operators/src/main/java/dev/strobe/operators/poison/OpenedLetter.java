package dev.strobe.operators.poison;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.OperatorTime;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Evolution;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.view.ViewSpec;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** A dead letter, as the present code of its step reads it. */
public final class OpenedLetter<InputT> {
  /** Says why a letter cannot enter its step, in a sentence without users' data. */
  public static final class Refusal extends Exception {
    private final Feeding answer;

    public Refusal(String reason) {
      this(new Feeding.Kept(reason));
    }

    private Refusal(Feeding answer) {
      super(answer.toString());
      this.answer = answer;
    }

    public Feeding asAnswer() {
      return answer;
    }
  }

  private final CallRecorder<InputT> recorder;
  private final FailedCall failed;
  private final List<BoundedWindow> windows;
  private final @Nullable Element<InputT> element;

  /** Decodes the letter, and converts an element whose schema has changed. */
  public OpenedLetter(byte[] contents, CallRecorder<InputT> recorder, boolean hasTimers)
      throws Refusal {
    this.recorder = recorder;
    try {
      this.failed = FailedCall.parse(contents);
      if (failed.kind() == FailedCall.Kind.WINDOW_EXPIRATION) {
        throw new Refusal("Its window has expired, and the key's state is gone.");
      }
      if (!failed.windows().encoding().isSameAs(recorder.windowEncoding())) {
        throw new Refusal("Its step now has another kind of windows.");
      }
      Codec<BoundedWindow> codec = Codec.of(recorder.type().windowCoder());
      this.windows = failed.windows().values().stream().map(codec::fromBytes).toList();
      this.element =
          failed.kind() != FailedCall.Kind.TIMER ? decode(requireNonNull(failed.element())) : null;
      if (element == null && !(hasTimers && declaresItsTimer())) {
        throw new Refusal("Its step no longer has that timer, or has other keys.");
      }
    } catch (RuntimeException e) {
      throw new Refusal(
          "Its step's coder cannot decode it (%s).".formatted(FailedCall.Thrown.of(e).type()));
    }
  }

  private Element<InputT> decode(FailedCall.Input input) throws Refusal {
    Coder<InputT> coder = recorder.type().coder();
    Evolution change = new Evolution(input.encoding(), recorder.encodingOf(coder), false, Map.of());
    if (!change.problems().isEmpty()) {
      throw new Refusal(
          "Its step's input has changed: %s.".formatted(String.join("; ", change.problems())));
    }
    byte[] value = change.apply(input.value());
    try {
      value = input.isMasked() ? recorder.masks().restore(coder, value) : value;
    } catch (RuntimeException e) {
      throw new Refusal("It held a secret that the job has since renamed, changed or removed.");
    }
    return new Element<>(
        Codec.of(coder).fromBytes(value),
        Instant.ofEpochMilli(failed.timestamp()),
        windows,
        ElementCodec.readMetadata(new ByteSource(input.metadata())));
  }

  private boolean declaresItsTimer() {
    Layout now = recorder.layout();
    Encoding keys = requireNonNull(Layout.parse(requireNonNull(failed.key()).layout()).keys());
    RowTimer.Name name = requireNonNull(failed.timer()).name();
    return keys.isSameAs(requireNonNull(now.keys()))
        && now.timers().get(name.storedId()) == name.domain();
  }

  /**
   * Refuses a letter that the step's side inputs or the steps after it are no longer there for, and
   * postpones one whose side input is yet to come.
   */
  public void checkInTime(OperatorTime time, Deadline deadline) throws Refusal {
    if (time.outputWatermark() >= END_OF_TIME) {
      throw new Refusal("Its step has ended.");
    }
    if (time.outputWatermark() > deadline.watermark()) {
      throw new Refusal(deadline.explain());
    }
    for (BoundedWindow window : windows) {
      ViewSpec awaited = recorder.sideInputs().firstAwaited(window);
      if (awaited != null) {
        throw new Refusal(
            new Feeding.Postponed(
                "\"%s\" is not ready for its window.".formatted(awaited.publisher())));
      }
      ViewSpec expired = recorder.sideInputs().firstExpired(window);
      if (expired != null) {
        throw new Refusal("\"%s\" has expired for its window.".formatted(expired.publisher()));
      }
    }
  }

  /** Null if the letter is a timer. */
  public @Nullable Element<InputT> element() {
    return element;
  }

  public List<BoundedWindow> windows() {
    return windows;
  }

  /** The encoded key of a timer. */
  public byte[] key() {
    return requireNonNull(failed.key()).value();
  }

  public RowTimer timer() {
    return requireNonNull(failed.timer());
  }

  /** Marks a call as this letter's, so that it is a letter again as soon as it fails. */
  public Call<InputT> claim(Call<InputT> call) {
    call.isFedBack = true;
    call.knowsSource = true;
    call.source = failed.source();
    return call;
  }
}
