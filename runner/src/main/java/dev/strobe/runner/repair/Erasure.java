package dev.strobe.runner.repair;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.execution.operator.StateSampler;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.operators.stored.CoderSampler;
import dev.strobe.runner.inspect.CommittedState;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.repair.Findings.Fate;
import dev.strobe.runner.repair.Findings.Finding;
import dev.strobe.runner.upgrade.SavedJob;
import dev.strobe.state.BulkLoader;
import dev.strobe.state.ByteStore;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointAudit;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.PinnedCommit;
import dev.strobe.state.StoreChanges;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.scratch.ScratchFolder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Erases one key from a checkpoint. Deleting its entries would leave them in older changelogs and
 * SST files, which stores also share. So every store is written anew, and all older files go.
 */
public final class Erasure {
  private static final int SORT_BYTES = 32 << 20;

  /**
   * What to erase.
   *
   * @param key as text, or as JSON if it has structure
   * @param transforms where to erase it, or none for everywhere
   * @param containing whether to erase keys and elements too that have the key as one of their
   *     fields
   */
  public record Request(String key, List<String> transforms, boolean containing) {
    public Request {
      if (key.isEmpty()) {
        throw new IllegalArgumentException("The key is empty. Give it as strobe state prints it.");
      }
    }

    boolean covers(StepName step) {
      return transforms.isEmpty() || transforms.stream().anyMatch(step::isPartOf);
    }
  }

  /**
   * What was found, in which commit.
   *
   * @param leftovers after an erasure, the older files that are still there
   */
  public record Report(long epoch, List<Finding> findings, List<String> leftovers) {}

  /** Takes each store once the key is gone from it. */
  private interface Target {
    void accept(int number, ByteStore store);
  }

  private final CheckpointReader reader;
  private final Request request;
  private final Map<String, Layout> planned;
  private final WorkerDecoder worker;

  /** The layouts and the decoder are those of a job in another SDK, or else empty. */
  public Erasure(
      CheckpointReader reader, Request request, Map<String, Layout> planned, WorkerDecoder worker) {
    this.reader = reader;
    this.request = request;
    this.planned = planned;
    this.worker = worker;
  }

  /** Does all the work on temporary copies, and changes nothing. */
  public Report check() {
    try (PinnedCommit pinned = reader.pin(null)) {
      Findings findings = new Findings();
      SavedJob job = SavedJob.of(pinned.commit());
      eraseAll(job, findings, (number, store) -> {});
      findings.add(
          Fate.ERASED,
          "the checkpoint",
          "saved failures",
          new CheckpointAudit(reader).countFailures(callsOf(job)::concernsFailure));
      return new Report(pinned.commit().epoch(), findings.list(), List.of());
    }
  }

  /**
   * Takes the checkpoint over, and makes the commit. After a crash, the checkpoint has the key
   * wholly or not at all, and a second run deletes whatever files the first has left.
   */
  public Report apply(Function<CheckpointSettings, Checkpoint> takeOver) {
    Findings findings = new Findings();
    long epoch;
    try (Checkpoint checkpoint =
            takeOver.apply(CheckpointSettings.defaults().withRetainedCommits(1));
        ScratchFolder scratch = ScratchFolder.create();
        BulkLoader loader =
            new BulkLoader(checkpoint, scratch.path(), BulkLoader.Sizes.withBuffer(SORT_BYTES))) {
      SavedJob job = SavedJob.of(checkpoint.latest().orElseThrow());
      epoch = job.commit().epoch() + 1;
      List<StoreVersion> stores = job.commit().stores();
      stores.forEach(store -> loader.addStore(store.name(), store.range()));
      BulkLoader.Writer writer = loader.newWriter();
      Map<String, Map<String, byte[]>> samples = new HashMap<>();
      Set<String> filled = new HashSet<>();
      eraseAll(
          job,
          findings,
          (number, store) -> {
            RangeScan entries = new RangeScan(store, new byte[0], new byte[] {(byte) 0xFF});
            if (entries.hasNext()) {
              filled.add(stores.get(number).name());
            }
            entries.forEachRemaining(
                entry -> writer.put(number, entry.keyGroup(), entry.key(), entry.value()));
            sample(job, stores.get(number).name(), store, samples);
          });
      List<StoreChanges> changes =
          loader.finish(1, tasks -> tasks.forEach(Runnable::run)).stream()
              .filter(
                  store -> !store.name().equals(LetterStore.NAME) || filled.contains(store.name()))
              .toList();
      checkpoint.commit(epoch, changes, withSamples(job.record(), samples).encode());
      findings.add(
          Fate.ERASED,
          "the checkpoint",
          "saved failures",
          checkpoint.deleteFailures(callsOf(job)::concernsFailure));
    }
    // Closing has purged. A purge keeps pinned files, and only logs what it fails to delete.
    return new Report(epoch, findings.list(), new CheckpointAudit(reader).leftovers());
  }

  private void eraseAll(SavedJob job, Findings findings, Target target) {
    for (String transform : request.transforms()) {
      if (job.stepsOf(transform).isEmpty()) {
        throw job.refuseUnknown(transform);
      }
    }
    CommittedState state = stateOf(job);
    List<StoreVersion> stores = job.commit().stores();
    try (ScratchFolder scratch = ScratchFolder.create()) {
      for (int i = 0; i < stores.size(); i++) {
        int number = i;
        String name = stores.get(i).name();
        if (!stores.get(i).isEmpty()) {
          reader.read(
              stores.get(i),
              scratch.path(),
              store -> {
                if (name.equals(LetterStore.NAME)) {
                  callsOf(job).eraseLetters(new LetterStore(store), findings);
                } else if (request.covers(job.pathOf(name))) {
                  new StepEraser(request, findings, job, state, name)
                      .erase(store, job.commit().epoch() + 1);
                }
                target.accept(number, store);
              });
        }
      }
    }
    KeyMatcher matcher = new KeyMatcher(request.key());
    job.record()
        .steps()
        .forEach(
            (name, step) ->
                findings.add(
                    Fate.LEFT,
                    job.pathOf(name).label(),
                    "splits that mention the key",
                    step.splits().stream()
                        .filter(
                            split ->
                                request.covers(job.pathOf(name))
                                    && matcher.ofBytes(split) != KeyMatcher.Match.NONE)
                        .count()));
  }

  private CommittedState stateOf(SavedJob job) {
    return new CommittedState(reader, job, message -> {}, planned, worker);
  }

  private CallEraser callsOf(SavedJob job) {
    return new CallEraser(request, job, worker);
  }

  /** The old samples do not say whose values they are, so all are taken again. */
  private static void sample(
      SavedJob job, String step, ByteStore store, Map<String, Map<String, byte[]>> samples) {
    Layout layout = job.layouts().get(step);
    StateSampler.Factory sampler = layout == null ? null : CoderSampler.of(layout);
    if (sampler != null) {
      sampler
          .create()
          .sample(store)
          .forEach(samples.computeIfAbsent(step, unused -> new TreeMap<>())::putIfAbsent);
    }
  }

  private static JobRecord withSamples(JobRecord record, Map<String, Map<String, byte[]>> samples) {
    Map<String, JobRecord.SavedStep> steps = new LinkedHashMap<>(record.steps());
    steps.replaceAll(
        (name, step) ->
            new JobRecord.SavedStep(
                step.layout(),
                step.path(),
                step.progress(),
                step.splits(),
                samples.getOrDefault(name, Map.of())));
    return record.withSteps(record.renames(), steps);
  }
}
