package dev.strobe.runner.upgrade;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.beam.ScioInternals;
import dev.strobe.operators.layout.Fingerprint;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.LayoutChange;
import dev.strobe.operators.layout.TimerIds;
import dev.strobe.operators.stored.KeyConverter;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.Commit;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Maps each step of a commit to a step of a job's new code, or says why that is impossible. Making
 * one only compares, so it is safe beside a running job. Only {@link #applyTo} writes.
 */
public final class Upgrade {
  /** The advice that solves any problem, at the price of a transform's state. */
  private static final String LAST_RESORT =
      "Undo such a change, or have the transform start without state: --transformNameMapping='{\"NAME\":\"\"}'";

  private static final String START_ANEW =
      "To run it again, give it a new --checkpointLocation and no --fromSavepoint, or delete this checkpoint. A job with an unbounded source can run on a schedule with --availableNow.";

  private static final Logger LOG = LoggerFactory.getLogger(Upgrade.class);

  private record Move(String from, LayoutChange change, Map<String, byte[]> samples) {}

  /** How closely the job matches the commit, from worst to best. */
  enum Fit {
    NONE,
    WITH_CHANGES,
    /** Nothing stored changes, but the layouts do, as by a new state id or a new sink. */
    AS_IT_IS,
    EXACT
  }

  private final SavedJob saved;
  private final NewJob newJob;
  private final Map<String, Layout> layouts;
  private final StepOwners stepOwners;

  /** The state to carry over, by the name of the new step that will own it. */
  private final Map<String, Move> moves = new LinkedHashMap<>();

  /** How stored keys must change, by the name of the new step. */
  private final Map<String, KeyConverter> newKeys = new HashMap<>();

  private final List<String> problems = new ArrayList<>();
  private final List<String> changes = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  private boolean amends;

  /** Compares a commit of the checkpoint at the location with the new job, and changes nothing. */
  public Upgrade(Commit commit, String location, NewJob newJob) {
    this.saved = SavedJob.of(commit);
    this.newJob = withInFlightSteps(newJob, saved);
    this.layouts = this.newJob.layouts();
    this.stepOwners = new StepOwners(saved, this.newJob, layouts);
    if (saved.record().ended()) {
      problems.add(
          "Its job %s, so a start would read nothing."
              .formatted(saved.record().draining() ? "was drained" : "has finished"));
    } else {
      compare();
    }
    if (problems.isEmpty()) {
      moves.forEach((owner, move) -> compareKeyClasses(owner, move, location));
    }
  }

  /** A plan gets the steps that emit imported output only once its commit is known. */
  private static NewJob withInFlightSteps(NewJob job, SavedJob saved) {
    return saved.record().steps().values().stream()
            .noneMatch(step -> InFlightSteps.includes(step.path()))
        ? job
        : new NewJob(
            InFlightSteps.addAll(job.plan()), job.droppable(), job.accepted(), job.fieldNames());
  }

  private void compare() {
    // A step without state may have dead letters, which only their store tells.
    amends |= hasDeadLetters() && !stepOwners.newlyMapped().isEmpty();
    for (String name : stepOwners.newlyMapped()) {
      if (saved.stepsOf(name).isEmpty() && !hasDeadLetters()) {
        notes.add(
            "The mapping of \"%s\" does nothing, since no state has that name.".formatted(name));
      }
    }
    for (String step : saved.layouts().keySet()) {
      List<String> owners = stepOwners.of(step);
      if (!stepOwners.isUndecided(step) || isRecomputed(step, owners)) {
        assignOwner(step, owners);
      } else if (saved.isIdle(step)) {
        dropIdle(step);
      } else {
        refuseUndecided(step, owners);
      }
    }
    layouts.keySet().stream()
        .filter(step -> !moves.containsKey(step) && isWorthReporting(layoutOf(step)))
        .forEach(step -> changes.add(quoted(step) + " is new, and starts without state"));
    if (problems.isEmpty()) {
      refuseGaps();
    }
  }

  private void compareKeyClasses(String owner, Move move, String location) {
    StoredKeyClasses classes =
        StoredKeyClasses.of(
            move.change().from(),
            move.change().to(),
            saved.commit().storesNamed(move.from()),
            location);
    classes.problems().forEach(problem -> problems.add(quoted(owner) + ": " + problem + "."));
    classes
        .converter()
        .ifPresent(
            converter -> {
              newKeys.put(owner, converter);
              amend(quoted(owner) + " has the classes in its keys replaced by their names");
            });
  }

  /**
   * This comparison if it is of the same commit, since a new one may read all stored keys again.
   */
  public Optional<Upgrade> reusedFor(Commit commit) {
    Commit compared = saved.commit();
    boolean isSame =
        compared.epoch() == commit.epoch()
            && compared.stores().equals(commit.stores())
            && Arrays.equals(compared.metadata(), commit.metadata());
    return isSame ? Optional.of(this) : Optional.empty();
  }

  Fit fit() {
    if (!problems.isEmpty()) {
      return Fit.NONE;
    }
    if (amends || !changes.isEmpty()) {
      return Fit.WITH_CHANGES;
    }
    return moves.size() == layouts.size()
            && moves.values().stream()
                .allMatch(
                    move -> move.change().to().toJson().equals(saved.step(move.from()).layout()))
        ? Fit.EXACT
        : Fit.AS_IT_IS;
  }

  /** The job's sources that find their positions in the commit. */
  Set<String> resumedSources() {
    return moves.keySet().stream()
        .filter(step -> layoutOf(step).kind() == Layout.Kind.SOURCE)
        .collect(Collectors.toSet());
  }

  /** What the user can do about the problems. */
  public String advice() {
    return saved.record().ended() ? START_ANEW : LAST_RESORT;
  }

  public List<String> problems() {
    return problems;
  }

  /** What starting the job will do to the state, if there are no problems. */
  public List<String> changes() {
    return changes;
  }

  /** Warnings about what the user may not have intended. */
  public List<String> notes() {
    return notes;
  }

  public void refuseProblems() {
    if (!problems.isEmpty()) {
      throw new IllegalArgumentException(
          Stream.concat(problems.stream(), notes.stream())
              .collect(
                  Collectors.joining(
                      "\n  ",
                      (saved.record().ended()
                              ? "The checkpoint cannot be resumed"
                              : "The checkpoint does not fit this pipeline")
                          + ", and its state is unchanged:\n  ",
                      "\n" + advice())));
    }
  }

  /**
   * Writes one provisional commit that fits the new code, unless the latest commit already fits.
   */
  public void applyTo(Checkpoint checkpoint) {
    refuseProblems();
    notes.forEach(note -> LOG.warn("{}", note));
    changes.forEach(change -> LOG.warn("Upgrading: {}.", change));
    if (!amends) {
      return;
    }
    try (OfflineCommit offline = new OfflineCommit(checkpoint, saved.commit().epoch() + 1)) {
      Map<String, JobRecord.SavedStep> steps = new LinkedHashMap<>();
      moves.forEach(
          (owner, move) -> {
            JobRecord.SavedStep old = saved.step(move.from());
            steps.put(
                owner,
                new JobRecord.SavedStep(
                    move.change().to().toJson(),
                    newJob.pathOf(owner),
                    old.progress(),
                    old.splits(),
                    move.samples()));
            new StoreMigration(offline, owner, move.change())
                .migrate(saved.commit().storesNamed(move.from()), newKeys.get(owner));
          });
      if (hasDeadLetters()) {
        LetterMigration.rename(offline, saved.commit(), newJob.plan(), this::newNameOf);
      }
      offline.commit(
          saved.record().withSteps(newJob.plan().renames(), steps), saved.commit().lastFinal());
    }
  }

  private boolean hasDeadLetters() {
    return !saved.commit().storesNamed(LetterStore.NAME).isEmpty();
  }

  private String newNameOf(StepName step) {
    return moves.entrySet().stream()
        .filter(move -> move.getValue().from().equals(step.toString()))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElseGet(() -> stepOwners.renamed(step));
  }

  private void refuseUndecided(String step, List<String> candidates) {
    problems.add(
        "%s is named after its place in the source, and cannot be recognized, since the code up to it or up to a similar step has changed. It may now be %s. Write .withName(\"NAME\") before each such call, and start once with --transformNameMapping='{\"%s\":\"NAME\"}', using the names that strobe explain prints. If you have removed the call, give its name to --dropState."
            .formatted(
                quoted(step),
                candidates.stream().map(Upgrade::quoted).collect(Collectors.joining(" or ")),
                ScioInternals.renamedByWithName(saved.pathOf(step))));
  }

  private void assignOwner(String step, List<String> owners) {
    String newName = stepOwners.renamed(step);
    if (isRecomputed(step, owners)) {
      amend(quoted(step) + " has its state dropped, since its side input has changed");
    } else if (owners.size() == 1) {
      move(step, owners.get(0));
    } else if (saved.isIdle(step)) {
      dropIdle(step);
    } else if (owners.size() > 1) {
      problems.add(
          "%s could belong to any of %s. Map it to one with --transformNameMapping."
              .formatted(quoted(step), owners));
    } else if (newName.isEmpty() || newJob.mayDrop(saved.pathOf(step))) {
      amend(quoted(step) + " has its state dropped");
    } else if (newName.equals(step) && saved.layoutOf(step).kind() == Layout.Kind.WAITING) {
      problems.add(
          "%s has elements that wait there, but no owner in this pipeline. Give its new name with --transformNameMapping. To remove it, start the old code once, let the elements pass, and stop it with SIGTERM or strobe stop."
              .formatted(quoted(step)));
    } else if (newName.equals(step)) {
      problems.add(
          "%s has state, but no owner in this pipeline. Give its new name with --transformNameMapping, or its name to --dropState."
              .formatted(quoted(step)));
    } else {
      problems.add(
          "%s is mapped to %s, but this pipeline has no state of that name. Correct --transformNameMapping."
              .formatted(quoted(step), quoted(newName)));
    }
  }

  /**
   * Whether a step that serves only side inputs starts afresh, so that a change takes effect. All
   * steps of such a side input have the same fingerprint, so they do so together.
   */
  private boolean isRecomputed(String step, List<String> owners) {
    Fingerprint before = saved.layoutOf(step).functions().get(Layout.RECOMPUTABLE);
    return before != null
        && owners.stream()
            .map(owner -> layoutOf(owner).functions().getOrDefault(Layout.RECOMPUTABLE, before))
            .noneMatch(now -> before.differencesTo(now).isEmpty());
  }

  private void move(String step, String owner) {
    LayoutChange change =
        new LayoutChange(saved.layoutOf(step), layoutOf(owner), newJob.fieldNames());
    if (saved.isIdle(step) && !change.problems().isEmpty()) {
      dropIdle(step);
      return;
    }

    List<Incompatibility> ofCoders =
        change.problems().isEmpty() && !saved.isEmpty(step)
            ? CoderCheck.of(change.from(), change.to(), saved.step(step).samples(), owner, newJob)
            : List.of();
    // The job samples anew what has been converted, or what a changed coder now reads.
    boolean samplesHold = ofCoders.isEmpty() && !change.needsRewrite();
    Move other =
        moves.put(
            owner, new Move(step, change, samplesHold ? saved.step(step).samples() : Map.of()));
    if (other != null) {
      problems.add(
          "%s would get the state of both %s and %s. Map one of them to another name, or to \"\"."
              .formatted(quoted(owner), quoted(other.from()), quoted(step)));
    }
    change.problems().forEach(problem -> problems.add(quoted(owner) + ": " + problem + "."));
    if (change.problems().isEmpty()) {
      if (!saved.isIdle(step)) {
        FunctionChange.between(change.from(), change.to(), owner, newJob)
            .forEach(function -> acceptOrRefuse(owner, function.toString(), function.id()));
      }
      ofCoders.forEach(found -> acceptOrRefuse(owner, found.reason(), found.id()));
      newJob
          .problemWith(owner, saved.step(step).splits())
          .ifPresent(problem -> problems.add(quoted(owner) + ": " + problem + "."));
    }
    amends |= change.needsRewrite() || !owner.equals(step);
    if (!quoted(owner).equals(quoted(step))) {
      amend(quoted(step) + " is renamed to " + quoted(owner));
    }
    for (String id : change.conversions().keySet()) {
      amend("%s has \"%s\" converted to its new schema".formatted(quoted(owner), id));
    }
    change.orphanedFields().forEach(id -> dropId(step, owner, "state", id));
    change.orphanedTimers().forEach(id -> dropId(step, owner, "timer", TimerIds.declared(id)));
  }

  private void acceptOrRefuse(String owner, String change, @Nullable String changeId) {
    if (changeId == null) {
      problems.add(quoted(owner) + ": " + change + ".");
    } else {
      acceptOrRefuse(owner, change, changeId, "If its stored state still means the same");
    }
  }

  private void acceptOrRefuse(String owner, String change, String changeId, String condition) {
    String id = Fingerprint.digest(quoted(owner) + changeId);
    if (newJob.accepts(id)) {
      amend("%s goes on, although %s".formatted(quoted(owner), change));
    } else {
      // Only as much of the name as can stand in a list on a command line.
      String start = owner.split("[/,']", -1)[0];
      problems.add(
          "%s: %s. %s, add --acceptChange='%s@%s'"
              .formatted(quoted(owner), change, condition, start, id));
    }
  }

  private void refuseGaps() {
    Set<String> ended = new HashSet<>(moves.keySet());
    ended.removeIf(owner -> !saved.step(requireNonNull(moves.get(owner)).from()).isComplete());
    EndedSteps steps = new EndedSteps(newJob.plan(), layouts, moves.keySet(), ended);
    for (EndedSteps.Gap gap : steps.withEndedInput()) {
      acceptOrRefuse(
          gap.downstream(),
          "it is new, and would get nothing from %s, which has ended"
              .formatted(quoted(gap.upstream())),
          gap.upstream(),
          "Give it a source of its own. To go on without those records");
    }
    for (EndedSteps.Gap gap : steps.withNewInput()) {
      acceptOrRefuse(
          gap.downstream(),
          "it has ended, and would drop all that the new %s emits"
              .formatted(quoted(gap.upstream())),
          gap.upstream(),
          "Have it start without state too. To go on without those records");
    }
  }

  private void dropId(String step, String owner, String kind, String id) {
    if (newJob.mayDrop(saved.pathOf(step), id) || newJob.mayDrop(newJob.pathOf(owner), id)) {
      amend("%s has its %s \"%s\" dropped".formatted(quoted(owner), kind, id));
    } else {
      problems.add(
          "%s no longer declares the %s \"%s\". Declare it again, or add --dropState=%s:%s"
              .formatted(quoted(owner), kind, id, BeamNames.shortened(owner), id));
    }
  }

  private void dropIdle(String step) {
    amends = true;
    notes.add(
        quoted(step)
            + " has no owner. That is fine only while no element waits there, as in this commit.");
  }

  private void amend(String change) {
    amends = true;
    changes.add(change);
  }

  private Layout layoutOf(String step) {
    return requireNonNull(layouts.get(step));
  }

  private static boolean isWorthReporting(Layout layout) {
    return layout.hasRows() || layout.kind() == Layout.Kind.SOURCE;
  }

  private static String quoted(String step) {
    return '"' + BeamNames.shortened(step) + '"';
  }
}
