package dev.strobe.runner.repair;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.connector.source.SourceMove;
import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.operator.Timestamps;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.task.StepProgress;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.source.SplitMover;
import dev.strobe.operators.splittable.ResidualMover;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.runner.upgrade.OfflineCommit;
import dev.strobe.runner.upgrade.SavedJob;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.PinnedCommit;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.VersionedStore;
import dev.strobe.state.scratch.ScratchFolder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves a source of a stopped job to another position, and keeps all of the job's state. */
public final class SourceRepair {
  /** What happens to the watermarks if the source goes back. */
  public enum Watermarks {
    KEEP,
    REWIND
  }

  /**
   * Where to move which source.
   *
   * @param transform null if the job has only one source that can be moved
   * @param watermarks null if the user has not chosen
   */
  public record Request(
      @Nullable String transform,
      @Nullable Instant time,
      Map<String, Long> offsets,
      @Nullable Watermarks watermarks) {
    public Request {
      if ((time == null) == offsets.isEmpty()) {
        throw new IllegalArgumentException("Give either --to-time or --to-offset.");
      } else if (offsets.values().stream().anyMatch(offset -> offset < 0)
          || (time != null
              && (time.isBefore(Instant.EPOCH)
                  || time.isAfter(Instant.ofEpochMilli(END_OF_TIME))))) {
        throw new IllegalArgumentException(
            "There is no such position. Give an offset from 0 on, or a time from 1970 on.");
      }
    }
  }

  /**
   * What a move changes, in which commit.
   *
   * @param needsChoice whether it cannot be made until the user chooses what happens to watermarks
   */
  public record Report(
      long epoch,
      String transform,
      List<SourceMove.Change> changes,
      List<String> notes,
      boolean needsChoice) {}

  private final CheckpointReader reader;
  private final Plan plan;
  private final Request request;
  private final Step source;
  private final Downstream downstream;

  public SourceRepair(CheckpointReader reader, Plan plan, Request request) {
    this.reader = reader;
    this.plan = plan;
    this.request = request;
    this.source = chooseSource(plan, request.transform());
    this.downstream = Downstream.of(plan, source);
  }

  private static Step chooseSource(Plan plan, @Nullable String transform) {
    List<Step> movable =
        plan.steps().stream()
            .filter(
                step ->
                    SplitMover.of(step.factory()).isPresent()
                        || ResidualMover.of(step.factory()).isPresent())
            .toList();
    List<Step> chosen =
        movable.stream()
            .filter(step -> transform == null || step.path().isPartOf(transform))
            .toList();
    if (movable.isEmpty()) {
      throw new IllegalArgumentException(
          "The job has no source that can be moved. The manual lists those that can, under Repairs.");
    } else if (chosen.size() != 1) {
      throw new IllegalArgumentException(
          "Name one of these sources with --transform: %s."
              .formatted(movable.stream().map(step -> step.path().label()).toList()));
    }
    return chosen.get(0);
  }

  /** Asks the source's system, and changes nothing. */
  public Report check() {
    try (PinnedCommit pinned = reader.pin(null);
        Checkpoint nowhere = CheckpointFactory.inMemory();
        OfflineCommit offline = new OfflineCommit(nowhere, 1)) {
      SavedJob job = SavedJob.of(pinned.commit());
      SourceMove move = newMove();
      var unused = moveInto(offline, job, move);
      return reportOf(job, move, job.commit().epoch());
    }
  }

  /** Takes the checkpoint over, and makes the commit. Older commits stay, so it can be undone. */
  public Report apply(Function<CheckpointSettings, Checkpoint> takeOver) {
    try (Checkpoint checkpoint =
        takeOver.apply(CheckpointSettings.defaults().withRetainedCommits(Integer.MAX_VALUE))) {
      SavedJob job = SavedJob.of(checkpoint.latest().orElseThrow());
      try (OfflineCommit offline = new OfflineCommit(checkpoint, job.commit().epoch() + 1)) {
        SourceMove move = newMove();
        List<byte[]> splits = moveInto(offline, job, move);
        Report report = reportOf(job, move, offline.epoch());
        if (report.needsChoice()) {
          throw new IllegalArgumentException(
              "Nothing was moved. " + String.join(" ", report.notes()));
        }
        offline.commit(recordWith(job, splits, rewinds(move)));
        return report;
      }
    }
  }

  private SourceMove newMove() {
    return new SourceMove(
        request.time(), request.offsets(), request.watermarks() == Watermarks.REWIND);
  }

  /** Returns the source's new splits. */
  private List<byte[]> moveInto(OfflineCommit offline, SavedJob job, SourceMove move) {
    refuseUnfit(job);
    Optional<ResidualMover<?>> residuals = ResidualMover.of(source.factory());
    job.commit().stores().stream()
        .filter(store -> residuals.isEmpty() || !store.name().equals(source.name()))
        .forEach(offline::keep);
    List<byte[]> splits = job.step(source.name()).splits();
    if (residuals.isPresent()) {
      VersionedStore store =
          offline.open(source.name(), new KeyGroupRange(0, Plan.KEY_GROUPS), List.of());
      try (ScratchFolder scratch = ScratchFolder.create()) {
        for (StoreVersion version : job.commit().storesNamed(source.name())) {
          reader.read(
              version,
              scratch.path(),
              old ->
                  KeySpace.RECORDS
                      .scan(old)
                      .forEachRemaining(
                          entry -> store.put(entry.keyGroup(), entry.key(), entry.value())));
        }
      }
      residuals.get().move(store, watermarkOf(job), move);
      offline.finish(store);
    } else {
      splits = SplitMover.of(source.factory()).orElseThrow().move(splits, move);
    }
    Set<String> unknown = new TreeSet<>(request.offsets().keySet());
    move.changes().forEach(change -> unknown.remove(change.part()));
    if (!unknown.isEmpty() || move.changes().isEmpty()) {
      throw new IllegalArgumentException(
          "\"%s\" has no position%s. Check the names; a part that the job has never read gets one when the job next runs."
              .formatted(source.path().label(), unknown.isEmpty() ? "" : " in " + unknown));
    }
    return splits;
  }

  private void refuseUnfit(SavedJob job) {
    if (job.record().ended() || job.record().draining()) {
      throw new IllegalArgumentException(
          "The job has finished or was drained, so it reads no more. Start it with a new --checkpointLocation.");
    }
    Set<String> planned = plan.steps().stream().map(Step::name).collect(Collectors.toSet());
    // Steps are found by name, and one that was missed would keep its watermark.
    Stream.concat(
            Stream.of(source.name()).filter(name -> !job.layouts().containsKey(name)),
            job.layouts().keySet().stream()
                .filter(name -> job.layoutOf(name).hasRows() && !planned.contains(name)))
        .findFirst()
        .ifPresent(
            name -> {
              throw new IllegalArgumentException(
                  "The job and the checkpoint differ in \"%s\". Give the code and the arguments that the job last ran with."
                      .formatted(BeamNames.shortened(name)));
            });
  }

  private long watermarkOf(SavedJob job) {
    return job.step(source.name()).progress().stream()
        .mapToLong(StepProgress::outputWatermark)
        .min()
        .orElse(START_OF_TIME);
  }

  private static boolean rewinds(SourceMove move) {
    return move.rewindsWatermarks()
        && move.changes().stream().anyMatch(SourceMove.Change::goesBack);
  }

  private Report reportOf(SavedJob job, SourceMove move, long epoch) {
    List<String> notes = new ArrayList<>(move.warnings());
    if (move.changes().stream().anyMatch(change -> change.to() > change.from())) {
      notes.add("Records that are passed over are never read.");
    }
    if (move.changes().stream().anyMatch(SourceMove.Change::goesBack)) {
      notes.add(
          "Records that are read again count a second time in the state that is kept, and their output repeats, even in exactly-once sinks.");
    }
    boolean mayBeLate =
        move.changes().stream().anyMatch(change -> change.goesBack() && change.mayBeLate())
            && downstream.names().stream()
                .anyMatch(name -> job.layouts().containsKey(name) && job.layoutOf(name).hasRows());
    String late =
        "The watermark is at %s. Older records are late, and are dropped if their windows have closed."
            .formatted(Timestamps.describe(watermarkOf(job)));
    if (rewinds(move)) {
      notes.add(
          "The watermarks go back too. Windows that had closed fire again, with only the records that are read again.");
      if (downstream.hasOtherInput(source)) {
        notes.add(
            "Other sources stay where they are, so those windows lack their records, and their windowed side inputs. Move them too.");
      }
    } else if (mayBeLate) {
      notes.add(
          request.watermarks() == null
              ? late
                  + " Give --watermarks=rewind to have them processed, or --watermarks=keep to accept that."
              : late);
    }
    List<SourceMove.Change> changes =
        move.changes().stream().sorted(Comparator.comparing(SourceMove.Change::part)).toList();
    return new Report(
        epoch, source.path().label(), changes, notes, mayBeLate && request.watermarks() == null);
  }

  private JobRecord recordWith(SavedJob job, List<byte[]> splits, boolean rewinds) {
    Set<String> rewound = rewinds ? downstream.names() : Set.of();
    Map<String, JobRecord.SavedStep> steps = new LinkedHashMap<>(job.record().steps());
    steps.replaceAll(
        (name, step) -> {
          boolean isSource = name.equals(source.name());
          List<StepProgress> progress =
              step.progress().stream()
                  .map(
                      task ->
                          rewound.contains(name)
                              ? new StepProgress(
                                  task.keyGroups(),
                                  isSource ? task.inputWatermark() : START_OF_TIME,
                                  START_OF_TIME)
                              : task)
                  .toList();
          return new JobRecord.SavedStep(
              step.layout(),
              step.path(),
              progress,
              isSource ? splits : step.splits(),
              step.samples());
        });
    return job.record().withSteps(job.record().renames(), steps);
  }
}
