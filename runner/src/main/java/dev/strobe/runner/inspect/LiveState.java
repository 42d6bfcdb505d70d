package dev.strobe.runner.inspect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Layout;
import dev.strobe.state.StoreQuery;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads one key of a running job from its task's store, in place. The task itself does nothing for
 * that, so one that is stuck in user code or held back is no obstacle.
 */
public final class LiveState {
  private static final long PATIENCE_SECONDS = 2;

  /** A key's state as of the end of an epoch. */
  public record Found(long epoch, List<StateEntry> entries, boolean truncated) {}

  /** The stores cannot answer. The message says why, and holds no key. */
  public static final class Unanswered extends Exception {
    private final boolean isForGood;

    private Unanswered(String reason, boolean isForGood) {
      super(reason);
      this.isForGood = isForGood;
    }

    /** Whether keys of this step's type can only ever be found by a search. */
    public boolean isForGood() {
      return isForGood;
    }
  }

  private final RunningJob job;
  private final String step;
  private final Layout layout;
  private final Consumer<String> remarks;
  private final KeyText keys;

  public LiveState(RunningJob job, String step, Layout layout, Consumer<String> remarks) {
    this.job = job;
    this.step = step;
    this.layout = layout;
    this.remarks = remarks;
    Encoding shown = requireNonNull(layout.asShown().keys());
    this.keys = new KeyText(shown, decoderOf(shown));
  }

  public Found lookUp(String text, int mostEntries) throws Unanswered {
    List<byte[]> examples = List.of();
    if (keys.needsExamples()) {
      List<StoreQuery.Answer<byte[][]>> first = ask(new FirstKeysQuery(step));
      examples = first.stream().flatMap(answer -> Stream.of(answer.value())).toList();
      if (examples.isEmpty()) {
        if (first.stream()
                .map(StoreQuery.Answer::range)
                .distinct()
                .mapToInt(range -> range.end() - range.start())
                .sum()
            < Plan.KEY_GROUPS) {
          throw notOpen();
        }
        return new Found(first.get(0).epoch(), List.of(), false);
      }
    }
    Optional<byte[]> key = keys.encode(text, examples);
    if (key.isEmpty()) {
      throw cannotEncode(examples);
    }
    return read(key.get(), mostEntries);
  }

  private Found read(byte[] key, int mostEntries) throws Unanswered {
    int hash = new KeyHasher(requireNonNull(layout.keys()).toCoder()).hash(key, 0, key.length);
    // A task that is being moved has two copies for a moment.
    StoreQuery.Answer<KeyQuery.Found> answer =
        ask(new KeyQuery(step, layout, key, KeyHasher.keyGroupOf(hash), mostEntries)).stream()
            .max(Comparator.comparingLong(StoreQuery.Answer::epoch))
            .orElseThrow(LiveState::notOpen);
    List<StateEntry> entries = new ArrayList<>();
    answer
        .value()
        .showTo(
            new StepEntries(
                BeamNames.shortened(step),
                layout.asShown(),
                null,
                null,
                entries::add,
                this::decoderOf),
            key);
    return new Found(answer.epoch(), entries, answer.value().isTruncated());
  }

  private <T extends Serializable> List<StoreQuery.Answer<T>> ask(StoreQuery<T> query)
      throws Unanswered {
    try {
      return job.query(query).get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new Unanswered(
          "The key's task has been busy with its store for %d seconds.".formatted(PATIENCE_SECONDS),
          false);
    } catch (ExecutionException e) {
      throw new Unanswered(
          "The key's store cannot be read (%s)."
              .formatted(requireNonNullElse(e.getCause(), e).getClass().getSimpleName()),
          false);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw notOpen();
    }
  }

  private Unanswered cannotEncode(List<byte[]> examples) {
    String example = keys.textOf(examples.get(0));
    if (keys.encode(example, examples).isEmpty()) {
      return new Unanswered(
          "Keys of %s cannot be made from their text.".formatted(layout.asShown().keys()), true);
    }
    remarks.accept("A key of this transform is written like %s.".formatted(example));
    return new Unanswered("The text does not have the form of this transform's keys.", false);
  }

  private static Unanswered notOpen() {
    return new Unanswered(
        "The key's task is starting or restoring, or its process does not answer.", false);
  }

  private JsonDecoder decoderOf(Encoding encoding) {
    return new JsonDecoder(encoding, WorkerDecoder.NONE, remarks);
  }
}
