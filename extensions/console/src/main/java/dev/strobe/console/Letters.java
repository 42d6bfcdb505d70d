package dev.strobe.console;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.console.http.Query;
import dev.strobe.console.view.Secrets;
import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.runner.inspect.ValueDecoder;
import dev.strobe.runner.letters.CommittedLetters;
import dev.strobe.runner.letters.LetterChoice;
import dev.strobe.runner.letters.ShownLetter;
import dev.strobe.runner.monitor.MonitoredJob;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.PinnedCommit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The API's calls that show and change dead letters. All need the token. */
final class Letters {
  private static final int MOST_SHOWN = 1000;

  record Page(long epoch, int total, List<ShownLetter> letters, Set<String> remarks) {}

  record Edited(String state, int letters) {}

  private final MonitoredJob job;
  private final @Nullable String location;
  private final Secrets secrets;

  Letters(MonitoredJob job, @Nullable String location, Secrets secrets) {
    this.job = job;
    this.location = location;
    this.secrets = secrets;
  }

  /** Sums the letters of the steps of an outermost transform. The numbers are by step label. */
  static int countIn(String transform, Map<String, Integer> bySteps) {
    return bySteps.entrySet().stream()
        .filter(
            step ->
                step.getKey().equals(transform)
                    || step.getKey().startsWith(transform + "/")
                    || step.getKey().startsWith(transform + " ["))
        .mapToInt(Map.Entry::getValue)
        .sum();
  }

  Page list(Query query) {
    String text = query.optional("limit", "100");
    int limit = text.matches("\\d{1,4}") ? Integer.parseInt(text) : 0;
    if (limit < 1 || limit > MOST_SHOWN) {
      throw new IllegalArgumentException(
          "The limit is not valid. Give from 1 to %d.".formatted(MOST_SHOWN));
    }
    Set<String> remarks = new LinkedHashSet<>();
    ValueDecoder values = new ValueDecoder(remarks::add);
    return read(
        committed -> {
          List<ShownLetter> shown = new ArrayList<>();
          AtomicInteger total = new AtomicInteger();
          committed.forEach(
              choiceOf(query),
              (letter, store) -> {
                if (total.incrementAndGet() <= limit) {
                  shown.add(ShownLetter.of(letter, store, values).withTexts(secrets::hideIn));
                }
              });
          return new Page(committed.commit().epoch(), total.get(), shown, remarks);
        });
  }

  Edited feedBack(Query query) {
    return edit(query, job.engine()::feedBack);
  }

  Edited discard(Query query) {
    return edit(query, job.engine()::discard);
  }

  /** Answers once the change is committed. */
  private Edited edit(
      Query query, Function<Set<DeadLetter.Id>, CompletableFuture<Integer>> change) {
    LetterChoice choice = choiceOf(query);
    if (query.optional("all", "false").equals("true") != choice.equals(LetterChoice.ALL)) {
      throw new IllegalArgumentException(
          "Choose letters either with all=true, or with transform or id.");
    }
    Set<DeadLetter.Id> ids =
        read(committed -> committed.list(choice)).stream()
            .map(DeadLetter::id)
            .collect(Collectors.toSet());
    try {
      boolean changesNothing = ids.isEmpty() || query.optional("dryRun", "false").equals("true");
      int count = changesNothing ? ids.size() : change.apply(ids).join();
      return new Edited(job.result().getState().name(), count);
    } catch (CompletionException e) {
      throw new IllegalArgumentException(
          secrets.hideIn(String.valueOf(requireNonNullElse(e.getCause(), e).getMessage())), e);
    }
  }

  private static LetterChoice choiceOf(Query query) {
    String ids = query.optional("id", "");
    return LetterChoice.of(
        query.parameters().get("transform"),
        ids.isEmpty() ? List.of() : List.of(ids.split(",", -1)));
  }

  /** Reads take turns, since each copies the letters' store. */
  private synchronized <T> T read(Function<CommittedLetters, T> work) {
    if (location == null) {
      throw new IllegalArgumentException(
          "Dead letters are kept in commits, and the job keeps none. Start it with --checkpointLocation.");
    }
    try (CheckpointReader reader = CheckpointReader.open(location);
        PinnedCommit pinned = reader.pin(null)) {
      return work.apply(new CommittedLetters(reader, pinned.commit()));
    }
  }
}
