package dev.strobe.console;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.console.http.Query;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.runner.inspect.CommittedState;
import dev.strobe.runner.inspect.LiveState;
import dev.strobe.runner.inspect.StateEntry;
import dev.strobe.runner.upgrade.SavedJob;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.PinnedCommit;
import dev.strobe.state.StoreVersion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The API's calls that read keyed state. All need the token. */
final class KeyReads {
  private static final int MOST_ENTRIES = 1000;

  /** A copy of this much state is searched in a moment. */
  private static final long SMALL_STEP_BYTES = 16 << 20;

  record Lookup(
      long epoch, String key, List<StateEntry> entries, boolean truncated, Set<String> remarks) {}

  record Ranking(long epoch, List<RankedKey> keys, Set<String> remarks) {}

  /** A key and its size. Look-ups take {@code keyText}, as a browser would round a long number. */
  record RankedKey(String transform, JsonNode key, String keyText, long values, long bytes) {
    static RankedKey of(CommittedState.KeySize size) {
      return new RankedKey(
          size.transform(), size.key(), StateEntry.textOf(size.key()), size.values(), size.bytes());
    }
  }

  private final RunningJob job;
  private final @Nullable String location;

  /** A copy of a large store takes memory and disk from the job, so there is one at a time. */
  private final Semaphore largeCopy = new Semaphore(1);

  KeyReads(RunningJob job, @Nullable String location) {
    this.job = job;
    this.location = location;
  }

  Lookup lookUp(Query query) {
    String transform = query.required("transform");
    String key = query.required("key");
    SavedJob saved = lastCommit();
    Lookup exact = lookUp(saved, transform, key);
    if (!isEmpty(exact)) {
      return exact;
    }
    // A space may be part of a key, so it is dropped only if that finds something.
    Lookup stripped = key.equals(key.strip()) ? exact : lookUp(saved, transform, key.strip());
    if (!isEmpty(stripped)) {
      stripped
          .remarks()
          .add("The key has no state with the spaces around it, so this is the key without them.");
      return stripped;
    }
    exact
        .remarks()
        .add(
            "A key has no state before its first element is committed, and none after its state is cleared or its windows expire. So a key from an earlier list may have none by now.");
    return exact;
  }

  private static boolean isEmpty(Lookup lookup) {
    return lookup.entries().isEmpty() && !lookup.truncated();
  }

  private Lookup lookUp(SavedJob saved, String transform, String key) {
    Set<String> remarks = new LinkedHashSet<>();
    List<StateEntry> entries = new ArrayList<>();
    long epoch = saved.commit().epoch();
    boolean truncated = false;
    for (String step : keyedSteps(transform, saved)) {
      LiveState.Found found = find(saved, step, key, remarks);
      entries.addAll(found.entries());
      epoch = Math.max(epoch, found.epoch());
      truncated |= found.truncated() || entries.size() > MOST_ENTRIES;
    }
    if (truncated) {
      remarks.add(
          "A look-up ends after 1,000 entries or a megabyte. strobe state --key prints all.");
    }
    return new Lookup(
        epoch, key, entries.stream().limit(MOST_ENTRIES).toList(), truncated, remarks);
  }

  private LiveState.Found find(SavedJob saved, String step, String key, Set<String> remarks) {
    try {
      return new LiveState(job, step, saved.layoutOf(step), remarks::add).lookUp(key, MOST_ENTRIES);
    } catch (LiveState.Unanswered e) {
      if (!e.isForGood() && isLarge(saved, List.of(step))) {
        throw new IllegalArgumentException(
            String.join(" ", Stream.concat(Stream.of(e.getMessage()), remarks.stream()).toList())
                + " Try again, or search the last commit with strobe state --key.",
            e);
      }
      remarks.add(e.getMessage() + " So the last commit was searched.");
      return withCopies(List.of(step), remarks, (epoch, state) -> search(epoch, state, step, key));
    }
  }

  private static LiveState.Found search(long epoch, CommittedState state, String step, String key) {
    List<StateEntry> entries = new ArrayList<>();
    state.forEach(
        step,
        null,
        key,
        entry -> {
          if (entries.size() <= MOST_ENTRIES) {
            entries.add(entry);
          }
        });
    return new LiveState.Found(epoch, entries, entries.size() > MOST_ENTRIES);
  }

  /** Reads copies of the last commit, so no task waits for it. */
  Ranking largestKeys(Query query) {
    String transform = query.required("transform");
    String limit = query.optional("limit", "10");
    int count = limit.matches("\\d{1,4}") ? Integer.parseInt(limit) : 0;
    if (count < 1 || count > MOST_ENTRIES) {
      throw new IllegalArgumentException(
          "The limit is not valid. Give from 1 to %d.".formatted(MOST_ENTRIES));
    }
    List<String> steps = keyedSteps(transform, lastCommit());
    Set<String> remarks = new LinkedHashSet<>();
    return withCopies(
        steps,
        remarks,
        (epoch, state) ->
            new Ranking(
                epoch,
                steps.stream()
                    .flatMap(step -> state.largestKeys(step, count).stream())
                    .sorted(Comparator.comparingLong(CommittedState.KeySize::bytes).reversed())
                    .limit(count)
                    .map(RankedKey::of)
                    .toList(),
                remarks));
  }

  private <T> T withCopies(
      List<String> steps, Set<String> remarks, BiFunction<Long, CommittedState, T> work) {
    int permits = isLarge(lastCommit(), steps) ? 1 : 0;
    if (!largeCopy.tryAcquire(permits)) {
      throw new IllegalArgumentException(
          "Another request is reading all keys of a transform. Try again when it is done.");
    }
    try (CheckpointReader reader = CheckpointReader.open(requireNonNull(location));
        PinnedCommit pinned = reader.pin(null)) {
      return work.apply(
          pinned.commit().epoch(),
          new CommittedState(reader, SavedJob.of(pinned.commit()), remarks::add));
    } finally {
      largeCopy.release(permits);
    }
  }

  private static boolean isLarge(SavedJob saved, List<String> steps) {
    return steps.stream()
            .flatMap(step -> saved.commit().storesNamed(step).stream())
            .mapToLong(StoreVersion::sizeInBytes)
            .sum()
        > SMALL_STEP_BYTES;
  }

  private SavedJob lastCommit() {
    if (location == null) {
      throw new IllegalArgumentException(
          "This takes a commit, and the job keeps none. Start it with --checkpointLocation.");
    }
    return SavedJob.of(
        job.lastCommit()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "The job has not committed yet. Try again when it has.")));
  }

  private static List<String> keyedSteps(String transform, SavedJob saved) {
    List<String> steps =
        saved.stepsOf(transform).stream().filter(step -> saved.layoutOf(step).hasRows()).toList();
    if (steps.isEmpty()) {
      throw saved.refuseUnknown(transform);
    }
    return steps;
  }
}
