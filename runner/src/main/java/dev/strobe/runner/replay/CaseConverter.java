package dev.strobe.runner.replay;

import static java.util.Objects.requireNonNull;

import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.Evolution;
import dev.strobe.operators.layout.Fingerprint;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateFieldChange;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.layout.TimerIds;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.stored.DeclaredTimer;
import dev.strobe.operators.view.ViewSpec;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;

/** Fits a failed call to a step whose code may have changed since, by the rules of an upgrade. */
public final class CaseConverter {
  private final FailedCall call;
  private final DoFnStep step;
  private final Map<String, String> fieldNames;
  private final Consumer<String> notes;

  /**
   * Creates a converter.
   *
   * @param fieldNames the entries of {@code --fieldNameMapping}
   * @param notes told of each way in which the call will differ from the one that failed
   */
  public CaseConverter(
      FailedCall call, DoFnStep step, Map<String, String> fieldNames, Consumer<String> notes) {
    this.call = call;
    this.step = step;
    this.fieldNames = fieldNames;
    this.notes = notes;
  }

  /**
   * Returns the call in the step's present encodings.
   *
   * @throws IllegalArgumentException if the step cannot take it
   */
  public Case convert() {
    Case made = new Case(step);
    made.timestamp = call.timestamp();
    made.watermark = call.watermark();
    made.processingTime = call.failedAt();
    if (!call.isExact()) {
      notes.accept(
          "The call was recorded only after it had failed, so the DoFn may have changed the element%s."
              .formatted(call.key() == null ? "" : ", and the key's state is missing"));
    }
    UnaryOperator<byte[]> windows = evolve("window", call.windows().encoding(), step.windows());
    call.windows().values().stream().map(windows).forEach(made.windows::add);
    if (call.kind() == FailedCall.Kind.ELEMENT) {
      addElement(made);
    }
    FailedCall.Key key = call.key();
    if (key != null && (step.layout() != null || made.element == null)) {
      addKey(key, made);
    }
    step.views().forEach(view -> addView(view, made));
    return made;
  }

  private void addElement(Case made) {
    FailedCall.Input input = call.element();
    if (input == null) {
      throw new IllegalArgumentException(
          "The element was not saved, since its coder could not encode it.");
    }
    byte[] value = evolve("element", input.encoding(), step.elements()).apply(input.value());
    made.element = input.isMasked() ? unmask(step.spec().input().coder(), value) : value;
    made.metadata = ElementCodec.readMetadata(new ByteSource(input.metadata()));
  }

  private void addKey(FailedCall.Key key, Case made) {
    Layout old = Layout.parse(key.layout());
    Layout now = step.state();
    made.key =
        evolve("key", requireNonNull(old.keys()), requireNonNull(now.keys())).apply(key.value());
    if (call.isExact() && !key.isWhole()) {
      notes.accept(
          "The key's state was too large to save in full, so the DoFn sees only a part of it.");
    }
    key.state()
        .forEach(
            (id, items) -> {
              if (old.field(id).form() == StateField.Form.ELEMENTS || items.isEmpty()) {
                return;
              }
              if (now.slots().containsKey(id)) {
                made.before.state().put(id, convertState(id, old.field(id), now.field(id), items));
              } else {
                notes.accept(
                    "The state \"%s\" is left out, since the DoFn no longer has it.".formatted(id));
              }
            });
    key.timers().stream()
        .filter(this::isDeclared)
        .map(DeclaredTimer::of)
        .forEach(made.before.timers()::add);
    RowTimer fired = call.timer();
    if (fired != null) {
      if (!isDeclared(fired)) {
        throw new IllegalArgumentException(
            "The DoFn no longer has the timer \"%s\"."
                .formatted(TimerIds.declared(fired.name().storedId())));
      }
      made.fired = DeclaredTimer.of(fired);
    }
  }

  private boolean isDeclared(RowTimer timer) {
    return step.state().timers().get(timer.name().storedId()) == timer.name().domain();
  }

  private List<StateItem> convertState(
      String id, StateField from, StateField to, List<StateItem> items) {
    String noun = "state \"%s\"".formatted(id);
    StateFieldChange change = StateFieldChange.between(from, to, false, fieldNames);
    refuse(noun, change.problems());
    noteChangedCoders(noun, from.items(), to.items());
    return items.stream().map(change::apply).toList();
  }

  private void addView(ViewSpec view, Case made) {
    String name = DoFnStep.nameOf(view);
    boolean isOnlyOne = step.views().size() == 1 && call.sideInputs().size() == 1;
    FailedCall.SideInput saved =
        call.sideInputs().stream()
            .filter(each -> isOnlyOne || BeamNames.shortened(each.publisher()).equals(name))
            .findFirst()
            .orElse(null);
    if (saved == null) {
      notes.accept(
          "The side input \"%s\" was not saved with the call, so it is empty.".formatted(name));
      return;
    }
    if (!saved.isWhole()) {
      notes.accept(
          "The side input \"%s\" was too large to save in full, so the DoFn sees only a part of it."
              .formatted(name));
    }
    UnaryOperator<byte[]> elements =
        evolve(
            "side input \"%s\"".formatted(name),
            saved.encoding(),
            Encodings.of(view.type().coder()));
    made.views.put(
        view.publisher(),
        saved.elements().stream()
            .map(elements)
            .map(each -> saved.isMasked() ? unmask(view.type().coder(), each) : each)
            .toList());
  }

  private byte[] unmask(Coder<?> coder, byte[] masked) {
    try {
      return step.masks().restore(coder, masked);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "The call held a secret that the job now lacks, or has in another form. Give the job the arguments that it ran with.",
          e);
    }
  }

  private UnaryOperator<byte[]> evolve(String noun, Encoding from, Encoding to) {
    Evolution evolution = new Evolution(from, to, false, fieldNames);
    refuse(noun, evolution.problems());
    noteChangedCoders(noun, from, to);
    return evolution;
  }

  private void noteChangedCoders(String noun, Encoding from, Encoding to) {
    if (from.isSameAs(to) && !codeOf(from).equals(codeOf(to))) {
      notes.accept(
          "The coder of the %s has changed. It must still read what it wrote before."
              .formatted(noun));
    }
  }

  private static List<Fingerprint> codeOf(Encoding encoding) {
    return encoding.withAllParts().flatMap(part -> Stream.ofNullable(part.code())).toList();
  }

  private static void refuse(String noun, List<String> problems) {
    if (!problems.isEmpty()) {
      throw new IllegalArgumentException(
          "The saved %s does not fit the job's present code: %s. Replay it with code that an upgrade could convert it for."
              .formatted(noun, String.join("; ", problems)));
    }
  }
}
