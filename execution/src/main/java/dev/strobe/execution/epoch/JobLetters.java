package dev.strobe.execution.epoch;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Edge;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.StepName;
import dev.strobe.execution.task.TaskCommand;
import dev.strobe.execution.task.TaskEvent;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.state.StoreChanges;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.Stores;
import dev.strobe.state.VersionedStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The dead letters of one attempt, on the coordinator's thread. They change only between epochs, by
 * the tasks' reports, so each commit holds just the letters that match its state and positions.
 */
public final class JobLetters {
  private static final Logger LOG = LoggerFactory.getLogger(JobLetters.class);
  private static final int LETTERS_PER_EPOCH = 10_000;
  private static final long BYTES_PER_EPOCH = 16 << 20;

  private final Plan plan;
  private final Supplier<Stores> stores;
  private final LetterRoutes routes;
  private final Map<String, StepName> paths = new HashMap<>();
  private final Map<String, Integer> counts = new TreeMap<>();
  private final Map<DeadLetter.Id, DeadLetter> marked = new LinkedHashMap<>();

  /** Letters that are marked in the store, but that their steps could not take yet. */
  private final Map<DeadLetter.Id, DeadLetter> postponed = new LinkedHashMap<>();

  private final Set<String> loggedWaits = new HashSet<>();
  private @Nullable VersionedStore store;
  private int total;

  /** Reads the last commit's letters. The stores are asked for only if there is any letter. */
  public JobLetters(Plan plan, Checkpoint checkpoint, Supplier<Stores> stores) {
    Optional<Commit> commit = checkpoint.latest();
    this.plan = plan;
    this.stores = stores;
    this.routes =
        new LetterRoutes(
            plan, commit.map(last -> JobRecord.decode(last.metadata())).orElse(JobRecord.EMPTY));
    plan.steps().forEach(step -> paths.put(step.name(), step.path()));
    List<StoreVersion> versions =
        commit.map(last -> last.storesNamed(LetterStore.NAME)).orElse(List.of());
    if (!versions.isEmpty()) {
      store = stores.get().open(LetterStore.NAME, LetterStore.RANGE, versions);
      for (DeadLetter letter : letters().list()) {
        count(letter, 1);
        if (letter.marked()) {
          marked.put(letter.id(), letter);
        }
      }
    }
  }

  /** How many letters each step has, by its label. */
  Map<String, Integer> counts() {
    return new TreeMap<>(counts);
  }

  /** Postponed letters do not count, since their wait may never end. */
  boolean areBeingFedBack() {
    return !marked.isEmpty();
  }

  /**
   * Lets {@link #feedBack} offer the postponed letters again, and returns whether there are any.
   */
  boolean resumePostponed() {
    boolean any = !postponed.isEmpty();
    marked.putAll(postponed);
    postponed.clear();
    return any;
  }

  /**
   * Takes in what the tasks have reported for an epoch.
   *
   * @throws StepException if the job would hold more letters than it may
   */
  void apply(List<TaskEvent.EpochEnded> reports) {
    // A job that starts with more than it may hold still takes back those that fail again.
    int most = Math.max(total, plan.poison().maxDeadLetters());
    reports.forEach(report -> report.letters().answers().forEach(this::answer));
    int index = 0;
    for (TaskEvent.EpochEnded report : reports) {
      for (CallRecord call : report.letters().setAside()) {
        if (total >= most) {
          StepException full =
              new StepException(
                  call.step(),
                  report.task().partition(),
                  report.epoch(),
                  plan.poison().limitReached());
          full.passes(call.step(), call);
          throw full;
        }
        add(new DeadLetter.Id(report.epoch(), index++), call);
      }
    }
  }

  /** Marks or discards letters, and returns how many of them exist. */
  int edit(Set<DeadLetter.Id> ids, boolean feedBack) {
    List<DeadLetter> found =
        store == null
            ? List.of()
            : ids.stream().flatMap(id -> letters().find(id).stream()).toList();
    for (DeadLetter letter : found.stream().sorted(DeadLetter.OLDEST_FIRST).toList()) {
      postponed.remove(letter.id());
      if (feedBack) {
        letters().update(letter.markedToFeedBack());
        marked.put(letter.id(), letter.markedToFeedBack());
      } else {
        remove(letter);
      }
    }
    return found.size();
  }

  /** Sends marked letters to their steps. Any that the epoch leaves unanswered stay marked. */
  void feedBack(long epoch, TaskGateway tasks) {
    if (marked.isEmpty()) {
      return;
    }
    Map<Integer, List<TaskCommand.FeedBack.Letter>> byStage = new TreeMap<>();
    long bytes = 0;
    for (DeadLetter letter : marked.values().stream().limit(LETTERS_PER_EPOCH).toList()) {
      Edge.End entry = routes.entryOf(letter.step()).orElse(null);
      if (entry == null) {
        keep(letter, "The job has no such step. Give its new name with --transformNameMapping.");
        continue;
      }
      List<Deadline> deadlines = routes.deadlines(entry, letter.timestamp());
      Deadline missed = deadlines.stream().filter(routes::wasMissed).findFirst().orElse(null);
      if (missed != null) {
        keep(letter, missed.explain());
      } else if (bytes < BYTES_PER_EPOCH) {
        byte[] contents = letters().contentsOf(letter);
        bytes += contents.length;
        Deadline first = deadlines.isEmpty() ? Deadline.NONE : deadlines.get(0);
        byStage
            .computeIfAbsent(entry.stage(), unused -> new ArrayList<>())
            .add(new TaskCommand.FeedBack.Letter(letter.id(), entry.step(), contents, first));
      }
    }
    byStage.forEach((stage, some) -> tasks.send(stage, new TaskCommand.FeedBack(epoch, some)));
  }

  /** Returns the letters' part of a commit. Without letters, a commit has no store for them. */
  Optional<StoreChanges> seal(long epoch) {
    if (store != null && total == 0) {
      store.close();
      store = null;
    }
    return store == null ? Optional.empty() : Optional.of(store.seal(epoch));
  }

  private void answer(DeadLetter.Id id, Feeding answer) {
    DeadLetter letter = marked.get(id);
    if (answer instanceof Feeding.Postponed wait) {
      postpone(requireNonNull(letter, "Two tasks have answered for one letter"), wait.reason());
    } else if (!(answer instanceof Feeding.Kept kept)) {
      remove(requireNonNull(letter, "Two tasks have taken one letter"));
    } else if (letter != null) {
      // Every task of a step refuses a letter whose key it cannot tell.
      keep(letter, kept.reason());
    }
  }

  private void add(DeadLetter.Id id, CallRecord call) {
    StepName step = requireNonNull(paths.get(call.step()), call.step());
    DeadLetter letter = new DeadLetter(id, step, call.timestamp(), false, "");
    letters().add(letter, call.contents());
    count(letter, 1);
    if (Integer.bitCount(total) == 1) {
      LOG.warn(
          "\"{}\" has set aside {}. The job holds {} dead letter(s); see strobe dead-letters.",
          step.label(),
          call.description(),
          total);
    }
  }

  private void postpone(DeadLetter letter, String reason) {
    marked.remove(letter.id());
    postponed.put(letter.id(), letter);
    if (loggedWaits.add(reason)) {
      LOG.info(
          "The dead letter {} of \"{}\" stays marked. {}",
          letter.id(),
          letter.step().label(),
          reason);
    }
  }

  private void keep(DeadLetter letter, String reason) {
    marked.remove(letter.id());
    letters().update(letter.keptBecause(reason));
    LOG.warn(
        "The dead letter {} of \"{}\" is kept. {}", letter.id(), letter.step().label(), reason);
  }

  private void remove(DeadLetter letter) {
    marked.remove(letter.id());
    letters().discard(letter);
    count(letter, -1);
  }

  private void count(DeadLetter letter, int change) {
    total += change;
    counts.merge(letter.step().label(), change, (a, b) -> a + b == 0 ? null : a + b);
  }

  private LetterStore letters() {
    if (store == null) {
      store = stores.get().open(LetterStore.NAME, LetterStore.RANGE, List.of());
    }
    return new LetterStore(store);
  }
}
