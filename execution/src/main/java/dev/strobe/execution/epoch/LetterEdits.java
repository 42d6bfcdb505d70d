package dev.strobe.execution.epoch;

import dev.strobe.execution.letters.DeadLetter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Users' requests to discard or feed back letters, until they are committed. Thread-safe. */
final class LetterEdits {
  private record Edit(Set<DeadLetter.Id> ids, boolean feedBack, CompletableFuture<Integer> done) {}

  private final List<Edit> waiting = new ArrayList<>();
  private final List<CompletableFuture<Integer>> unanswered = new ArrayList<>();
  private boolean closed;

  synchronized CompletableFuture<Integer> add(Set<DeadLetter.Id> ids, boolean feedBack) {
    CompletableFuture<Integer> done = new CompletableFuture<>();
    waiting.add(new Edit(Set.copyOf(ids), feedBack, done));
    unanswered.removeIf(CompletableFuture::isDone);
    unanswered.add(done);
    if (closed) {
      close();
    }
    return done;
  }

  /** Makes the edits, and returns what to run once they are committed. */
  synchronized List<Runnable> applyTo(JobLetters letters) {
    List<Runnable> answers = new ArrayList<>();
    for (Edit edit : waiting) {
      int found = letters.edit(edit.ids(), edit.feedBack());
      answers.add(() -> edit.done().complete(found));
    }
    waiting.clear();
    return answers;
  }

  synchronized void close() {
    closed = true;
    waiting.clear();
    unanswered.forEach(
        done ->
            done.completeExceptionally(
                new IllegalStateException(
                    "The job failed or ended before it confirmed the change. List its dead letters, and try again.")));
  }
}
