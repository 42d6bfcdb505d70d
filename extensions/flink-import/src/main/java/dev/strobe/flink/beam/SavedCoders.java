package dev.strobe.flink.beam;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.SerializerInfo;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.Fingerprint;
import java.io.EOFException;
import java.io.IOException;
import java.io.OptionalDataException;
import java.io.StreamCorruptedException;
import java.io.UTFDataFormatException;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.values.WindowedValues.WindowedValueCoder;

/**
 * Compares a step's saved coders with the new job's, as an upgrade does. A change that cannot be
 * converted is refused on the plan, and the reader that is returned for it is then of no use.
 */
public final class SavedCoders {
  static final String BEAM = "org.apache.beam.";

  /**
   * The states that an operator declares with the coder of its input, whether it uses them or not.
   */
  private static final Set<String> INPUT_STATES = Set.of("pushed-back-elements", "sortBuffer");

  private final ImportPlan plan;
  private final Step step;

  public SavedCoders(ImportPlan plan, Step step) {
    this.plan = plan;
    this.step = step;
  }

  /** The name is the state's, for messages. */
  public <T> SavedValues<T> values(String name, SerializerInfo saved, Coder<T> coder) {
    return compare(stateNamed(name), saved, whole -> whole, coder, false);
  }

  /** For a map's keys or a set's members, which must stay distinct. */
  public <T> SavedValues<T> distinctValues(String name, SerializerInfo saved, Coder<T> coder) {
    return compare(stateNamed(name), saved, whole -> whole, coder, true);
  }

  /** For a state of WindowedValues. The coder is that of the values in them. */
  public <T> SavedElements<T> elements(
      String name, SerializerInfo saved, Coder<T> coder, WindowFn<?, ?> windowFn) {
    return new SavedElements<>(
        compare(stateNamed(name), saved, SavedCoders::valuesIn, coder, false), windowFn);
  }

  /** For the values in a state of keyed WindowedValues. */
  public <V> SavedElements<V> keyedElements(
      SerializerInfo saved, Coder<V> coder, WindowFn<?, ?> windowFn) {
    UnaryOperator<Coder<?>> part = whole -> ((KvCoder<?, ?>) valuesIn(whole)).getValueCoder();
    return new SavedElements<>(compare("the values", saved, part, coder, false), windowFn);
  }

  /** Whether a state's values, or those in its elements, are known to have this very encoding. */
  public static boolean isSame(SerializerInfo saved, Coder<?> coder) {
    try {
      Coder<?> values = valuesIn(CoderStream.load(saved.serialized()).coder());
      return Encodings.of(values).isSameAs(Encodings.of(coder));
    } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError unknown) {
      return false;
    }
  }

  /** For {@link SavedKeys}. Flink knows keys only as bytes, so the input's coder has to tell. */
  public <K> SavedValues<K> keys(SavedOperator operator, Coder<K> coder) {
    return Stream.concat(operator.keyedStates().stream(), operator.operatorStates().stream())
        .filter(state -> INPUT_STATES.contains(state.name()))
        .map(StateInfo::values)
        .findFirst()
        .map(input -> compare("the keys", input, SavedCoders::keysIn, coder, true))
        .orElseGet(() -> SavedValues.unchanged(labelOf("the keys"), coder));
  }

  private static String stateNamed(String name) {
    return "state \"" + name + '"';
  }

  private String labelOf(String subject) {
    return "%s of \"%s\"".formatted(subject, step.path().label());
  }

  private static Coder<?> valuesIn(Coder<?> elements) {
    return elements instanceof WindowedValueCoder<?> windowed ? windowed.getValueCoder() : elements;
  }

  private static Coder<?> keysIn(Coder<?> elements) {
    return ((KvCoder<?, ?>) valuesIn(elements)).getKeyCoder();
  }

  private <T> SavedValues<T> compare(
      String subject,
      SerializerInfo serializer,
      UnaryOperator<Coder<?>> part,
      Coder<T> coder,
      boolean lossless) {
    String label = labelOf(subject);
    if (serializer.serialized().length == 0) {
      return SavedValues.unchanged(label, coder);
    }
    CoderChange<T> change;
    try {
      CoderStream.Saved saved = CoderStream.load(serializer.serialized());
      change = new CoderChange<>(saved, part, coder, lossless, plan.job().fieldNames());
    } catch (StreamCorruptedException
        | EOFException
        | UTFDataFormatException
        | OptionalDataException e) {
      plan.refuse(
          step,
          "%s: its saved coder is damaged (%s). Take another savepoint.".formatted(subject, e));
      return SavedValues.unchanged(label, coder);
    } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError e) {
      cannotCompare(subject, coder, e);
      return SavedValues.unchanged(label, coder);
    }
    change.problems().forEach(problem -> plan.refuse(step, subject + ": " + problem + "."));
    if (change.problems().isEmpty() && !change.doubts().isEmpty()) {
      acceptOrRefuse(subject, String.join(", and ", change.doubts()), change.id());
    }
    return change.reader(label);
  }

  /** Beam's own classes come and go, so only each value's decoding can check their coders. */
  private void cannotCompare(String subject, Coder<?> coder, Throwable cause) {
    String reason = "its saved coder cannot be loaded (%s)".formatted(cause);
    boolean lacksUsersClass =
        cause instanceof ClassNotFoundException
            && !String.valueOf(cause.getMessage()).startsWith(BEAM);
    Encoding encoding = Encodings.of(coder);
    // A row would decode even with its fields mixed up.
    if (lacksUsersClass || encoding.withAllParts().anyMatch(Encoding::isRow)) {
      acceptOrRefuse(subject, reason, String.valueOf(cause.getMessage()));
    } else {
      plan.note(
          step, "%s: %s, so its values are checked only by decoding.".formatted(subject, reason));
    }
  }

  private void acceptOrRefuse(String subject, String change, String changeId) {
    String id = Fingerprint.digest(step.name() + subject + changeId);
    if (plan.job().accepts(id)) {
      plan.note(step, "%s moves, although %s.".formatted(subject, change));
    } else {
      // Only as much of the name as can stand in a list on a command line.
      String start = step.name().split("[/,']", -1)[0];
      plan.refuse(
          step,
          "%s: %s. If the saved values still mean the same, add --acceptChange='%s@%s'"
              .formatted(subject, change, start, id));
    }
  }
}
