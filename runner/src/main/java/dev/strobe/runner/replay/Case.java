package dev.strobe.runner.replay;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.execution.operator.SetupException;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.Metadata;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.operators.pardo.LoneBundle;
import dev.strobe.operators.stored.DeclaredTimer;
import dev.strobe.operators.stored.StateEditor;
import dev.strobe.operators.stored.StateScanner;
import dev.strobe.operators.view.SavedViews;
import dev.strobe.runner.upgrade.OfflineCommit;
import dev.strobe.state.ByteStore;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.KeyGroupRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.InstantCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.util.UserCodeException;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** One call of a step with all that it sees, encoded by that step's present coders. */
public final class Case {
  /** An output, as the DoFn emitted it and as its coder wrote it at that moment. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Output(DoFnSpec.Output port, Element<?> element, byte[] encoded) {}

  /** The state and timers of the call's key and window. */
  public record Row(Map<String, List<StateItem>> state, List<DeclaredTimer> timers) {
    Row() {
      this(new TreeMap<>(), new ArrayList<>());
    }
  }

  /**
   * What a call did.
   *
   * @param thrown if the DoFn threw. The row is then as it was.
   */
  public record Outcome(List<Output> outputs, Row after, @Nullable Throwable thrown) {}

  public final DoFnStep step;
  public final Row before = new Row();

  /** The elements of the side inputs, by publisher. */
  public final Map<String, List<byte[]>> views = new TreeMap<>();

  /** Empty for the global window. */
  public final List<byte[]> windows = new ArrayList<>();

  /** With neither an element nor a timer, the call is the window's expiration. */
  public byte @Nullable [] element;

  public @Nullable DeclaredTimer fired;

  /** Taken from the element, if there is one. */
  public byte @Nullable [] key;

  public Metadata metadata = Metadata.NONE;
  public long timestamp = BoundedWindow.TIMESTAMP_MIN_VALUE.getMillis();
  public long watermark = BoundedWindow.TIMESTAMP_MIN_VALUE.getMillis();
  public long processingTime;

  public Case(DoFnStep step) {
    this.step = step;
  }

  /** The encoding of the keys of a map or a multimap, or of the times of an ordered list. */
  public static Encoding headsOf(StateField field) {
    return requireNonNullElse(field.keys(), Encodings.of(InstantCoder.of()));
  }

  /** Makes the call, on a temporary store. */
  public Outcome run() {
    try (Checkpoint nowhere = CheckpointFactory.inMemory();
        OfflineCommit scratch = new OfflineCommit(nowhere, 1)) {
      ByteStore store = scratch.open("replay", new KeyGroupRange(0, Plan.KEY_GROUPS), List.of());
      return run(step.spec(), store, scratch.openAccount());
    }
  }

  private <T> Outcome run(DoFnSpec<T> spec, ByteStore store, MemoryAccount memory) {
    List<BoundedWindow> all =
        windows.isEmpty()
            ? Element.GLOBAL_WINDOW
            : windows.stream()
                .map(bytes -> decode(spec.input().windowCoder(), bytes, "window"))
                .toList();
    BoundedWindow window = all.get(0);
    Element<T> input =
        element == null
            ? null
            : new Element<>(
                decode(spec.input().coder(), element, "element"),
                Instant.ofEpochMilli(timestamp),
                all,
                metadata);
    if (input != null && step.layout() != null) {
      key = keyOf(spec, input.getValue());
    }
    if (input == null || step.layout() != null) {
      fill(store, Codec.of(spec.input().windowCoder()).toBytes(window), memory);
    }
    List<Output> outputs = new ArrayList<>();
    LoneBundle<T> bundle =
        new LoneBundle<>(
            spec,
            new LoneBundle.Surroundings(
                step.options(),
                SavedViews.of(step.views(), views, window),
                store,
                memory,
                step.layout() == null ? null : key,
                watermark,
                processingTime,
                (port, output) ->
                    outputs.add(
                        new Output(port, output, encode(port.coder(), output.getValue())))));
    try {
      if (input != null) {
        bundle.processElement(input);
      } else if (fired != null) {
        bundle.fire(rowTimerOf(fired), window);
      } else {
        bundle.expire(window);
      }
    } catch (Throwable t) {
      return new Outcome(outputs, before, ownOf(t));
    }
    return new Outcome(outputs, rowIn(store), null);
  }

  private void fill(ByteStore store, byte[] window, MemoryAccount memory) {
    StateEditor editor = new StateEditor(step.state(), store, 1, memory);
    byte[] owner = key;
    if (owner == null) {
      throw new IllegalArgumentException("A call that is not for an element needs a key.");
    }
    before
        .state()
        .forEach(
            (id, items) ->
                items.forEach(
                    item -> {
                      if (!editor.add(owner, window, id, item)) {
                        throw new IllegalArgumentException(
                            "The state \"%s\" holds only one value.".formatted(id));
                      }
                    }));
    before.timers().forEach(timer -> editor.setTimer(owner, window, timer));
    editor.save();
  }

  private Row rowIn(ByteStore store) {
    Row row = new Row();
    if (step.layout() != null) {
      StateScanner.scan(
          step.state(),
          store,
          new StateScanner.Visitor() {
            @Override
            public boolean wantsField(String field) {
              return true;
            }

            @Override
            public void item(byte[] unusedKey, byte[] window, String field, StateItem item) {
              row.state().computeIfAbsent(field, id -> new ArrayList<>()).add(item);
            }

            @Override
            public void timer(byte[] unusedKey, byte[] window, DeclaredTimer timer) {
              row.timers().add(timer);
            }
          });
    }
    return row;
  }

  private static RowTimer rowTimerOf(DeclaredTimer timer) {
    return new RowTimer(timer.name(), timer.time(), timer.outputTime(), 0);
  }

  private static Throwable ownOf(Throwable failure) {
    Throwable own = failure;
    while ((own instanceof UserCodeException || own instanceof SetupException)
        && own.getCause() != null) {
      own = own.getCause();
    }
    return own;
  }

  private static byte[] keyOf(DoFnSpec<?> spec, Object pair) {
    return encode(((KvCoder<?, ?>) spec.input().coder()).getKeyCoder(), ((KV<?, ?>) pair).getKey());
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // The value is of the coder's collection.
  private static byte[] encode(Coder<?> coder, @Nullable Object value) {
    return Codec.of((Coder<Object>) coder).toBytes(value);
  }

  private static <T> T decode(Coder<T> coder, byte[] bytes, String noun) {
    try {
      return Codec.of(coder).fromBytes(bytes);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "The job's present coder cannot read the saved %s (%s). Keep the coder able to read what it wrote."
              .formatted(noun, e),
          e);
    }
  }
}
