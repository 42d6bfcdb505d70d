package dev.strobe.runner.rehearse;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.epoch.JobRecord;
import dev.strobe.execution.job.JobOutcome;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.local.LocalBackend;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.PoisonPolicy;
import dev.strobe.execution.plan.Step;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.inspect.ElementProbe;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.Evolution;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.runner.inspect.DecodedCall;
import dev.strobe.runner.inspect.ValueDecoder;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.monitor.TransformGraph;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.runner.upgrade.Upgrade;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.Commit;
import dev.strobe.state.StoreChanges;
import dev.strobe.state.scratch.ScratchFolder;
import dev.strobe.translation.primitives.InFlightSteps;
import dev.strobe.translation.primitives.Outline;
import dev.strobe.translation.primitives.Primitive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.metrics.MetricsEnvironment;

/**
 * One version of a job in a rehearsal. Each run works on its own copy of a savepoint, and is never
 * given the job's checkpoint, console or metrics sink.
 */
public final class Version {
  /**
   * What a run would do.
   *
   * @param problems why it does not fit the commit
   * @param disturbing the reads that the real job would notice
   * @param cuts the reason for each transform that is switched off
   * @param doFns the user's DoFns that run
   * @param others the other outermost transforms that run
   */
  public record Briefing(
      List<String> names,
      Renames renames,
      List<String> problems,
      List<String> changes,
      List<String> reads,
      List<String> disturbing,
      Map<String, String> cuts,
      List<String> doFns,
      List<String> others) {}

  /** A run has failed. The message describes the call, with secrets masked. */
  public static final class FailedException extends RuntimeException {
    public FailedException(String message) {
      super(message);
    }
  }

  private static final int MOST_TRACE_LINES = 12;

  private final PlannedJob planned;
  private final WorkerDecoder worker;
  private final String savepoint;
  private final Commit commit;
  private final Upgrade upgrade;
  private final Plan plan;
  private final Outline outline;
  private final TransformGraph graph;
  private final Map<String, ElementProbe> probes = new HashMap<>();
  private final Map<String, Step> reads = new LinkedHashMap<>();
  private final Map<String, OperatorFactory> passive = new HashMap<>();
  private final List<String> disturbing = new ArrayList<>();

  /** Runs nothing yet. The savepoint must be the rehearsal's own. */
  public Version(
      PlannedJob planned, WorkerDecoder worker, String savepoint, Collection<String> cuts) {
    if (planned.job().plan().kind() != Plan.Kind.STREAMING) {
      throw new IllegalArgumentException(
          "Only a streaming job can be rehearsed. Run both versions of this one, and compare what they write.");
    }
    this.planned = planned;
    this.worker = worker;
    this.savepoint = savepoint;
    try (CheckpointReader reader = CheckpointReader.open(savepoint)) {
      this.commit = reader.find(null).commit();
    }
    this.upgrade = new Upgrade(commit, savepoint, planned.job());
    this.plan = planned.job().plan();
    this.outline = new Outline(planned.pipeline(), cuts);
    this.graph = TransformGraph.of(plan, planned.pipeline());
    plan.stages()
        .forEach(
            stage ->
                stage.probes().forEach((step, probe) -> probes.put(step, (ElementProbe) probe)));
    Map<String, Primitive> running = new HashMap<>();
    outline.running().forEach(transform -> running.put(transform.name(), transform));
    for (Step step : plan.steps()) {
      Primitive transform = running.get(step.name());
      if (transform != null) {
        boolean isEndless = Reads.isEndless(step, transform, planned.pipeline().getComponents());
        if (isEndless) {
          reads.put(step.name(), step);
        }
        Reads.passive(step, transform, isEndless)
            .ifPresentOrElse(
                factory -> passive.put(step.name(), factory), () -> disturbing.add(step.name()));
      } else if (Reads.isEndless(step) && !outline.isCut(step.path())) {
        disturbing.add(step.name());
      }
    }
  }

  public Briefing briefing() {
    Map<String, String> renames = new TreeMap<>(plan.renames());
    renames.entrySet().removeAll(JobRecord.decode(commit.metadata()).renames().entrySet());
    Map<String, String> cuts = new LinkedHashMap<>();
    outline.cuts().forEach((name, reason) -> cuts.put(BeamNames.shortened(name), reason));
    List<String> problems = new ArrayList<>(upgrade.problems());
    if (!problems.isEmpty()) {
      problems.add(upgrade.advice());
    }
    return new Briefing(
        outline.names(),
        new Renames(renames, planned.job().fieldNames()),
        problems,
        upgrade.changes(),
        List.copyOf(reads.keySet()),
        disturbing,
        cuts,
        outline.running().filter(Outline::isUsers).map(step -> step.path().label()).toList(),
        outline
            .running()
            .filter(step -> !Outline.isUsers(step) && !step.doFnClassName().isEmpty())
            .map(step -> BeamNames.shortened(outline.outermostOf(step)))
            .distinct()
            .toList());
  }

  /** Runs only the reads and what leads to them, and keeps their output in the folder. */
  public Recording record(Path folder, Recording.Limit limit)
      throws IOException, InterruptedException {
    Set<String> needed = new HashSet<>();
    reads.keySet().forEach(read -> addWithUpstream(read, needed));
    PlanEditor editor = editor(plan);
    plan.steps().stream()
        .map(Step::name)
        .filter(step -> !needed.contains(step))
        .forEach(editor::switchOff);
    Recorder recorder = new Recorder(Files.createDirectories(folder), limit);
    for (String read : reads.keySet()) {
      for (Map.Entry<Integer, ElementProbe.Output> port : portsOf(read).entrySet()) {
        editor.follow(
            read, port.getKey(), recorder.track(read, port.getKey(), typeOf(port.getValue())));
      }
    }
    try (ScratchFolder scratch = new ScratchFolder(folder)) {
      run(editor.build(Plan.Kind.STREAMING, plan.poison()), copy(scratch), true, recorder.full);
    }
    return recorder.finish();
  }

  /**
   * Runs all that is not cut off over the recording, and keeps the output in the folder. One task
   * for each stage, and the recorded clock, make the order of all calls the same in each run.
   *
   * @param renames from the version that made the recording to this one
   */
  public Take play(Recording recording, Renames renames, Path folder)
      throws IOException, InterruptedException {
    Map<String, List<Player.Cue>> cues = new HashMap<>();
    reads.keySet().forEach(read -> cues.put(read, cuesOf(read, recording, renames)));
    List<Outline.Point> points = outline.points();
    try (OutputLog log = new OutputLog(Files.createDirectories(folder), worker);
        ScratchFolder scratch = new ScratchFolder(folder);
        Checkpoint copy = copy(scratch)) {
      PlanEditor editor = editor(InFlightSteps.addFor(plan, copy.latest()));
      cues.forEach(
          (read, tracks) -> {
            Set<String> upstream = new HashSet<>();
            addWithUpstream(read, upstream);
            upstream.stream()
                .filter(step -> graph.part(step).step().path().isPartOf(read))
                .forEach(editor::switchOff);
            editor.standIn(read, context -> new Player(recording, tracks, context));
          });
      tap(points, editor, log);
      CompletableFuture<Boolean> played = new CompletableFuture<>();
      editor.addSource(
          "clock", context -> new Player.Pacer(recording, context, () -> played.complete(true)));
      setClock(copy, recording.startMillis());
      run(editor.build(Plan.Kind.TEST_STREAM, PoisonPolicy.DEFAULT), copy, false, played);
      return new Take(points.stream().flatMap(point -> log.outputOf(point).stream()).toList());
    }
  }

  private PlanEditor editor(Plan edited) {
    if (!disturbing.isEmpty()) {
      throw new IllegalArgumentException("The running job would notice the reads " + disturbing);
    }
    PlanEditor editor = new PlanEditor(edited);
    passive.forEach(editor::replace);
    edited.steps().stream()
        .filter(step -> outline.isCut(step.path()))
        .forEach(step -> editor.switchOff(step.name()));
    return editor;
  }

  private void tap(List<Outline.Point> points, PlanEditor editor, OutputLog log)
      throws IOException {
    Set<String> wanted = points.stream().map(Outline.Point::collection).collect(Collectors.toSet());
    for (Map.Entry<String, ElementProbe> step : probes.entrySet()) {
      ElementProbe probe = step.getValue();
      for (Map.Entry<Integer, ElementProbe.Output> port : probe.outputs().entrySet()) {
        for (String collection : probe.collections().getOrDefault(port.getKey(), List.of())) {
          if (wanted.contains(collection)) {
            editor.tap(
                step.getKey(), port.getKey(), log.open(collection, port.getValue(), probe.masks()));
          }
        }
      }
    }
  }

  private List<Player.Cue> cuesOf(String read, Recording recording, Renames renames) {
    String name = BeamNames.shortened(read);
    List<Player.Cue> cues = new ArrayList<>();
    for (Recording.Track track : recording.tracks()) {
      ElementProbe.Output port = portsOf(read).get(track.port());
      if (port != null && renames.ofTransform(track.step()).equals(name)) {
        Evolution change =
            new Evolution(
                track.encoding(), Encodings.of(port.type().coder()), false, renames.fields());
        if (!change.problems().isEmpty()) {
          throw new IllegalArgumentException(
              "\"%s\" now emits another type, so the old code's input cannot be played to it: %s. Read as before and convert in a later step, or leave the read out with --cut."
                  .formatted(name, String.join("; ", change.problems())));
        }
        cues.add(new Player.Cue(track, typeOf(port), change));
      }
    }
    return cues;
  }

  private Map<Integer, ElementProbe.Output> portsOf(String step) {
    return requireNonNull(probes.get(step)).outputs();
  }

  @SuppressWarnings("unchecked") // Elements are only passed on.
  private static ElementType<Object> typeOf(ElementProbe.Output port) {
    return (ElementType<Object>) port.type();
  }

  private void addWithUpstream(String step, Set<String> found) {
    if (found.add(step)) {
      TransformGraph.Part part = graph.part(step);
      Stream.concat(part.inputs().stream(), part.sideInputs().stream())
          .forEach(input -> addWithUpstream(input, found));
    }
  }

  /** Returns a copy of the savepoint that is upgraded to this version. */
  private Checkpoint copy(ScratchFolder scratch) {
    Checkpoint copy = CheckpointFactory.open(scratch.newPath("checkpoint").toString());
    try (CheckpointReader source = CheckpointReader.open(savepoint)) {
      copy.startFrom(source, commit, (bytes, total) -> {});
      Commit copied = copy.latest().orElseThrow();
      upgrade
          .reusedFor(copied)
          .orElseGet(() -> new Upgrade(copied, savepoint, planned.job()))
          .applyTo(copy);
      return copy;
    } catch (RuntimeException | Error e) {
      copy.close();
      throw e;
    }
  }

  /** Also forgets a drain and a rescale, which would override the single task. */
  private static void setClock(Checkpoint copy, long millis) {
    Commit last = copy.latest().orElseThrow();
    JobRecord old = JobRecord.decode(last.metadata());
    copy.commit(
        last.epoch() + 1,
        last.stores().stream().map(StoreChanges::keeping).toList(),
        new JobRecord(millis, false, false, old.renames(), old.steps(), old.origin()).encode());
  }

  private void run(Plan edited, Checkpoint copy, boolean realTime, CompletableFuture<Boolean> done)
      throws InterruptedException {
    MetricsEnvironment.setMetricsSupported(true);
    FileSystems.setDefaultPipelineOptions(planned.options());
    JobSettings settings =
        new JobSettings(
            realTime,
            null,
            false,
            realTime ? Runtime.getRuntime().availableProcessors() : 1,
            JobSettings.defaultMemoryBytes(),
            new JobSettings.Recovery(0, 0, false));
    LocalBackend backend = new LocalBackend(settings, new BeamResources(planned.options()));
    RunningJob job;
    try {
      job =
          RunningJob.start(
              edited, backend, copy, (epoch, afterFailure) -> {}, (failure, endsTheJob) -> {});
    } catch (StepException e) {
      throw describe(e);
    }
    CompletableFuture.anyOf(done, job.outcome()).join();
    job.cancel();
    if (job.outcome().join() instanceof JobOutcome.Failed failed) {
      throw describe(failed.cause());
    }
  }

  private FailedException describe(Throwable failure) {
    Optional<StepException> inStep = StepException.in(failure);
    List<String> lines = new ArrayList<>();
    inStep.ifPresent(each -> lines.add(BeamNames.shortened(each.getMessage()) + "."));
    CallRecord record = inStep.map(StepException::call).orElse(null);
    if (record != null) {
      FailedCall failed = FailedCall.parse(record.contents());
      DecodedCall call =
          DecodedCall.of(failed.step(), failed, new ValueDecoder(worker, warning -> {}));
      Optional.ofNullable(failed.key()).ifPresent(key -> lines.add("Key        " + call.key()));
      Optional.ofNullable(failed.element())
          .ifPresent(input -> lines.add("Element    " + call.element()));
      Optional.ofNullable(call.timer()).ifPresent(timer -> lines.add("Timer      " + timer));
    }
    FailedCall.Thrown.of(inStep.map(Throwable::getCause).orElse(failure))
        .stackTrace()
        .lines()
        .limit(planned.portable() ? Long.MAX_VALUE : MOST_TRACE_LINES)
        .forEach(line -> lines.add(line.replace("\t", "    ")));
    String text = String.join("\n  ", lines);
    for (ElementProbe probe : probes.values()) {
      text = probe.masks().hideIn(text);
    }
    return new FailedException(text);
  }
}
