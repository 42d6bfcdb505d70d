package dev.strobe.runner.repair;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.execution.operator.MemoryPool;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.stored.DeclaredTimer;
import dev.strobe.operators.stored.ElementRemover;
import dev.strobe.operators.stored.StateEditor;
import dev.strobe.operators.stored.StateScanner;
import dev.strobe.runner.inspect.CommittedState;
import dev.strobe.runner.inspect.JsonDecoder;
import dev.strobe.runner.inspect.StateEntry;
import dev.strobe.runner.repair.Findings.Fate;
import dev.strobe.runner.repair.KeyMatcher.Match;
import dev.strobe.runner.upgrade.SavedJob;
import dev.strobe.state.ByteStore;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Erases a key from a working copy of one of a step's stores. */
final class StepEraser {
  private static final long CACHE_BYTES = 32 << 20;

  private final KeyMatcher matcher;
  private final boolean erasesContaining;
  private final Findings findings;
  private final CommittedState state;
  private final String step;
  private final String label;
  private final Layout stored;
  private final Layout shown;
  private final Map<String, JsonDecoder> values = new HashMap<>();
  private final Optional<String> publisher;
  private @Nullable String undecoded;

  StepEraser(
      Erasure.Request request, Findings findings, SavedJob job, CommittedState state, String step) {
    this.matcher = new KeyMatcher(request.key());
    this.erasesContaining = request.containing();
    this.findings = findings;
    this.state = state;
    this.step = step;
    this.label = job.pathOf(step).label();
    this.stored = job.layoutOf(step);
    this.shown = state.shownLayoutOf(step);
    this.publisher =
        job.layouts().keySet().stream()
            .filter(
                name ->
                    job.layoutOf(name).kind() == Layout.Kind.VIEW
                        && job.pathOf(name).withRole("gather").equals(job.pathOf(step)))
            .findAny();
  }

  void erase(ByteStore store, long epoch) {
    if (stored.hasRows()) {
      eraseRows(store, epoch);
    } else if (stored.kind() == Layout.Kind.BATCH_GROUPS) {
      throw new IllegalArgumentException(
          "\"%s\" holds the unfinished groups of a batch job, which cannot be searched. Let the job finish, or delete its checkpoint."
              .formatted(label));
    } else if (!shown.slots().isEmpty()) {
      JsonDecoder elements = exactDecoder(step, shown.slots().values().iterator().next().items());
      ElementRemover.removeIf(stored, store, bytes -> isUnwanted(checked(elements.decode(bytes))));
    }
  }

  private boolean isUnwanted(JsonNode element) {
    boolean isResidual = stored.kind() == Layout.Kind.RESIDUALS;
    Match match = matcher.ofElement(isResidual ? element.path("key") : element);
    // A residual may be the position of a source, which a chance match must not drop.
    Fate fate = isResidual && match != Match.OWN ? Fate.LEFT : fateOf(match);
    if (match != Match.NONE) {
      String what =
          stored.kind() == Layout.Kind.VIEW
              ? "elements of a side input"
              : "waiting or undelivered elements";
      findings.add(fate, label, what + phraseFor(match), 1);
    }
    return fate == Fate.ERASED;
  }

  private void eraseRows(ByteStore store, long epoch) {
    RowSearch search = new RowSearch();
    StateScanner.scan(stored, store, search);
    if (search.cleared.isEmpty() && search.thinned.isEmpty()) {
      return;
    }
    StateEditor editor =
        new StateEditor(stored, store, epoch, new MemoryPool(CACHE_BYTES).openAccount());
    search.cleared.forEach(key -> editor.clear(key));
    search.thinned.forEach(
        key ->
            editor.removeIf(
                key, (field, item) -> fateOfItem(field, valuesIn(field, item)) == Fate.ERASED));
    editor.save();
  }

  private List<Match> valuesIn(String field, StateItem item) {
    JsonDecoder decoder =
        values.computeIfAbsent(
            field,
            unused ->
                isView()
                    ? gatheredDecoder(field)
                    : state.decoderOf(step, shown.field(field).items(), warning -> {}));
    return decoder.decodeAll(item.joined(shown.field(field).form())).stream()
        .map(value -> matcher.ofElement(checked(value)))
        .toList();
  }

  /** One item may hold several values, if another SDK has appended them at once. */
  private Fate fateOfItem(String field, List<Match> matches) {
    boolean isRemovable =
        stored.field(field).form() != StateField.Form.VALUE
            && (isView() || stored.kind() == Layout.Kind.USER_STATE);
    Match least = matches.stream().min(Comparator.naturalOrder()).orElse(Match.NONE);
    // A pair in another key's state only contains the key.
    return !isRemovable
        ? Fate.LEFT
        : fateOf(least == Match.OWN && !isView() ? Match.CONTAINS : least);
  }

  /** Whether the step gathers a whole collection under no key, as for a side input. */
  private boolean isView() {
    return stored.kind().groupsStreams()
        && requireNonNull(stored.keys()).kind().equals("Void")
        && stored.slots().containsKey(StateField.VALUES);
  }

  private Fate fateOf(Match match) {
    return switch (match) {
      case OWN -> Fate.ERASED;
      case CONTAINS -> erasesContaining ? Fate.ERASED : Fate.OPTIONAL;
      case MENTIONS, NONE -> Fate.LEFT;
    };
  }

  static String phraseFor(Match match) {
    return switch (match) {
      case OWN -> " of the key";
      case CONTAINS -> " that contain the key";
      case MENTIONS, NONE -> " that mention the key";
    };
  }

  /** Only the layout of a view's publisher says how another SDK has encoded the elements. */
  private JsonDecoder gatheredDecoder(String field) {
    return publisher
        .map(
            name ->
                exactDecoder(
                    name, state.shownLayoutOf(name).slots().values().iterator().next().items()))
        .orElseGet(() -> exactDecoder(step, shown.field(field).items()));
  }

  private JsonDecoder exactDecoder(String owner, Encoding encoding) {
    return state.decoderOf(owner, encoding, warning -> undecoded = encoding.toString());
  }

  /** Whatever stays undecoded might be the key, and would stay without a word. */
  private JsonNode checked(JsonNode decoded) {
    if (undecoded != null) {
      throw new IllegalArgumentException(
          "\"%s\" holds %s, which cannot be decoded, so the key may hide there. Give the job with --jar, --python or --yaml."
              .formatted(label, undecoded));
    }
    return decoded;
  }

  /** Finds the keys to clear, and the other keys that have items to remove. */
  private final class RowSearch implements StateScanner.Visitor {
    final Set<byte[]> cleared = new TreeSet<>(Arrays::compareUnsigned);
    final Set<byte[]> thinned = new TreeSet<>(Arrays::compareUnsigned);
    private final JsonDecoder keys = exactDecoder(step, requireNonNull(shown.keys()));
    private byte @Nullable [] current;
    private boolean isCleared;

    @Override
    public boolean wantsKey(byte[] key) {
      if (!Arrays.equals(key, current)) {
        current = key;
        JsonNode decoded = checked(keys.decode(key));
        Match match = matcher.ofKey(decoded);
        isCleared = fateOf(match) == Fate.ERASED;
        if (match != Match.NONE && (!isCleared || cleared.add(key))) {
          findings.add(
              fateOf(match),
              label,
              match == Match.OWN ? "keys" : "keys" + phraseFor(match),
              1,
              StateEntry.textOf(decoded));
        }
      }
      return true;
    }

    @Override
    public boolean wantsField(String field) {
      return true;
    }

    @Override
    public void item(byte[] key, byte[] window, String field, StateItem item) {
      if (isCleared) {
        findings.add(Fate.ERASED, label, "values", 1);
        return;
      }
      List<Match> matches = valuesIn(field, item);
      if (matches.stream().anyMatch(match -> match != Match.NONE)) {
        Fate fate = fateOfItem(field, matches);
        if (isView()) {
          findings.add(fate, label, "gathered elements that hold the key", 1);
        } else {
          findings.add(
              fate,
              label,
              "values in \"%s\" of other keys that hold the key".formatted(field),
              1,
              StateEntry.textOf(keys.decode(key)));
        }
        if (fate == Fate.ERASED) {
          thinned.add(key);
        }
      }
    }

    @Override
    public void timer(byte[] key, byte[] window, DeclaredTimer timer) {
      if (isCleared) {
        findings.add(Fate.ERASED, label, "timers", 1);
      } else if (matcher.ofText(requireNonNullElse(timer.tag(), "")) != Match.NONE) {
        findings.add(
            Fate.LEFT,
            label,
            "timers of other keys that mention the key",
            1,
            StateEntry.textOf(keys.decode(key)));
      }
    }
  }
}
