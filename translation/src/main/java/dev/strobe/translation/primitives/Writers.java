package dev.strobe.translation.primitives;

import static org.apache.beam.sdk.util.construction.PTransformTranslation.COMBINE_PER_KEY_TRANSFORM_URN;
import static org.apache.beam.sdk.util.construction.PTransformTranslation.GROUP_BY_KEY_TRANSFORM_URN;
import static org.apache.beam.sdk.util.construction.PTransformTranslation.PAR_DO_TRANSFORM_URN;
import static org.apache.beam.sdk.util.construction.PTransformTranslation.WRITE_FILES_TRANSFORM_URN;

import dev.strobe.connector.sink.WriteToSink.DeliverFn;
import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.beam.BeamInternals.JavaClass;
import dev.strobe.operators.beam.BeamInternals.PythonClass;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.Trigger;
import org.apache.beam.sdk.util.construction.TriggerTranslation;
import org.apache.beam.sdk.util.construction.WindowingStrategyTranslation;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;

/**
 * Finds the steps of write transforms that need stable input without saying so, and marks them.
 *
 * <p>Beam's writers were made for a runner on which every shuffle is a checkpoint. They draw an id
 * or write a temporary file, shuffle, and then act on the outside world. A DoFn counts as acting if
 * it comes from Beam's IO packages, or if nothing reads its output. The composite that applies it
 * is a writer. The first acting DoFn after each grouping or stateful step of that writer gets only
 * committed elements, and so does an acting DoFn that has state itself.
 */
public final class Writers {
  /** An annotation of a shuffle whose input must be stable. */
  static final String STABLE_INPUT = "strobe:stable_input";

  /** An annotation of a DoFn that must get no more than one group for each key and commit. */
  static final String ONE_PER_KEY = "strobe:one_per_key";

  /** With a side input's tag, an annotation of a DoFn that needs that side input to be stable. */
  static final String STABLE_SIDE_INPUT = "strobe:stable_side_input:";

  private final Types types;
  private final Map<String, Primitive> producers;
  private final Set<String> readCollections = new HashSet<>();

  /** The names of the composites that apply a DoFn of Beam's IO packages. */
  private final Set<String> beamsWriters = new HashSet<>();

  /** The names of the composites in which Java's {@code Wait.on} makes a view of a signal. */
  private final Set<String> signalViews = new HashSet<>();

  private final IdentityHashMap<Primitive, RunnerApi.PTransform.Builder> marked =
      new IdentityHashMap<>();

  private Writers(List<Primitive> steps, RunnerApi.Components components) {
    this.types = new Types(components);
    this.producers = Primitives.byOutput(steps);
    for (Primitive step : steps) {
      readCollections.addAll(step.inputs());
      if (isFromBeamsIo(step)) {
        ownerOf(step).ifPresent(beamsWriters::add);
      } else if (step.applies(JavaClass.WAIT_FN)) {
        ownerOf(step).ifPresent(signalViews::add);
      }
    }
  }

  /** Returns the steps in order, with annotations. Each step must be as its SDK made it. */
  public static List<Primitive> mark(
      List<Primitive> steps, RunnerApi.Components components, PlanSettings settings) {
    if (!areStable(settings)) {
      return steps;
    }
    Writers writers = new Writers(steps, components);
    for (Primitive step : steps) {
      writers.writerOf(step).ifPresent(writer -> writers.stabilize(step, writer));
      if (settings.durable() && isPythonsReshufflePerKey(step)) {
        writers.annotate(step, STABLE_INPUT);
      }
      if (settings.durable()) {
        writers.stabilizeSignalsOf(step);
      }
    }
    return steps.stream().map(step -> step.with(writers.edit(step).build())).toList();
  }

  static boolean areStable(PlanSettings settings) {
    return settings.stableReshuffle() && settings.restarts();
  }

  /** The name of the writer in which the step acts, if it does. */
  private Optional<String> writerOf(Primitive step) {
    // Strobe knows what WriteFiles needs, which is less: see FileWrites.
    if (!step.is(PAR_DO_TRANSFORM_URN) || step.isPartOf(WRITE_FILES_TRANSFORM_URN)) {
      return Optional.empty();
    }
    if (isFromBeamsIo(step) || isFunctionOfBeamsWriter(step)) {
      return namesAround(step).filter(beamsWriters::contains).findFirst();
    }
    boolean isRead = step.outputs().stream().anyMatch(readCollections::contains);
    return isRead || step.doFnClassName().equals(DeliverFn.class.getName())
        ? Optional.empty()
        : ownerOf(step);
  }

  /**
   * Python's sinks finish in plain functions, of no known package, that take the files as side
   * inputs.
   */
  private boolean isFunctionOfBeamsWriter(Primitive step) {
    return step.applies(PythonClass.FUNCTION_FN)
        && step.doFn().getSideInputsCount() > 0
        && ownerOf(step).filter(beamsWriters::contains).isPresent();
  }

  private void stabilize(Primitive acting, String writer) {
    RunnerApi.ParDoPayload doFn = acting.doFn();
    List<Primitive> shuffles = new ArrayList<>();
    collectShufflesBefore(acting, writer, shuffles);
    boolean waits = isStateful(doFn);
    for (Primitive shuffle : shuffles) {
      if (PassThroughTransforms.isReshuffle(shuffle)
          || (groupsEverythingOnce(shuffle) && !acting.applies(PythonClass.MOVE_FILES_FN))) {
        annotate(shuffle, STABLE_INPUT);
      } else {
        waits = true;
        if (isFromBeamsIo(acting) && takesTimedGroupsOf(acting, shuffle)) {
          annotate(acting, ONE_PER_KEY);
        }
      }
    }
    if (waits) {
      edit(acting)
          .getSpecBuilder()
          .setPayload(doFn.toBuilder().setRequiresStableInput(true).build().toByteString());
    }
    // A random token that a writer makes for itself must not change under a committed element.
    for (String tag : doFn.getSideInputsMap().keySet()) {
      if (producerIn(writer, acting.transform().getInputsOrThrow(tag)).isPresent()) {
        annotate(acting, STABLE_SIDE_INPUT + tag);
      }
    }
  }

  /** Waiting for a signal serves only to order side effects, so it counts outside writers too. */
  private void stabilizeSignalsOf(Primitive step) {
    for (String tag : step.doFn().getSideInputsMap().keySet()) {
      String view = step.transform().getInputsOrThrow(tag);
      if (step.isPartOf(PythonClass.WAIT_ON)
          || signalViews.stream().anyMatch(name -> producerIn(name, view).isPresent())) {
        annotate(step, STABLE_SIDE_INPUT + tag);
      }
    }
  }

  /** The writer's shuffles from which elements reach the step with no acting DoFn in between. */
  private void collectShufflesBefore(Primitive step, String writer, List<Primitive> found) {
    Set<String> sideInputs = step.doFn().getSideInputsMap().keySet();
    step.transform().getInputsMap().entrySet().stream()
        .filter(input -> !sideInputs.contains(input.getKey()))
        .flatMap(input -> producerIn(writer, input.getValue()).stream())
        .filter(
            producer ->
                writerOf(producer).isEmpty() && !producer.isPartOf(WRITE_FILES_TRANSFORM_URN))
        .forEach(
            producer -> {
              if (isShuffle(producer)) {
                found.add(producer);
              } else {
                collectShufflesBefore(producer, writer, found);
              }
            });
  }

  private Optional<Primitive> producerIn(String writer, String collection) {
    return Optional.ofNullable(producers.get(collection))
        .filter(producer -> namesAround(producer).anyMatch(writer::equals));
  }

  /**
   * Whether the step groups bounded input once. Such groups may outgrow the heap, and stable input
   * makes them the same on each retry, apart from their order.
   */
  private boolean groupsEverythingOnce(Primitive shuffle) {
    if (!shuffle.is(GROUP_BY_KEY_TRANSFORM_URN)) {
      return false;
    }
    RunnerApi.WindowingStrategy windowing = types.windowingOf(shuffle.input());
    return types.isBounded(shuffle.input())
        && windowing.getWindowFn().getUrn().equals(WindowingStrategyTranslation.GLOBAL_WINDOWS_URN)
        && windowing.getTrigger().hasDefault();
  }

  /** Groups that a count fires may come faster than commits, so they cannot each wait for one. */
  private boolean takesTimedGroupsOf(Primitive acting, Primitive shuffle) {
    return shuffle.is(GROUP_BY_KEY_TRANSFORM_URN)
        && acting.transform().getInputsMap().containsValue(shuffle.output())
        && !counts(TriggerTranslation.fromProto(types.windowingOf(shuffle.input()).getTrigger()));
  }

  private void annotate(Primitive step, String key) {
    edit(step).putAnnotations(key, ByteString.EMPTY);
  }

  private RunnerApi.PTransform.Builder edit(Primitive step) {
    return marked.computeIfAbsent(step, unused -> step.transform().toBuilder());
  }

  private static boolean counts(Trigger trigger) {
    return trigger instanceof AfterPane || trigger.subTriggers().stream().anyMatch(Writers::counts);
  }

  private static boolean isShuffle(Primitive step) {
    return step.is(GROUP_BY_KEY_TRANSFORM_URN)
        || step.is(COMBINE_PER_KEY_TRANSFORM_URN)
        || PassThroughTransforms.isReshuffle(step)
        || isStateful(step.doFn());
  }

  /** ReshufflePerKey has no URN, unlike Python's Reshuffle, so it runs as its GroupByKey. */
  private static boolean isPythonsReshufflePerKey(Primitive step) {
    return step.is(GROUP_BY_KEY_TRANSFORM_URN) && step.isPartOf(PythonClass.RESHUFFLE_PER_KEY);
  }

  private static boolean isStateful(RunnerApi.ParDoPayload doFn) {
    return doFn.getStateSpecsCount() > 0 || doFn.getTimerFamilySpecsCount() > 0;
  }

  static boolean isFromBeamsIo(Primitive step) {
    return step.is(PAR_DO_TRANSFORM_URN)
        && BeamInternals.IO_PACKAGES.stream().anyMatch(step.doFnClassName()::startsWith);
  }

  /** The composite that applies the DoFn. Java wraps most ParDos in one more, which is skipped. */
  static Optional<String> ownerOf(Primitive step) {
    String fn = step.doFnClassName();
    return step.enclosing().stream()
        .filter(
            composite ->
                composite.getSubtransformsCount() > 1
                    || !Primitive.doFnClassNameOf(composite).equals(fn))
        .map(RunnerApi.PTransform::getUniqueName)
        .reduce((outer, inner) -> inner);
  }

  /** Outermost first. */
  private static Stream<String> namesAround(Primitive step) {
    return step.enclosing().stream().map(RunnerApi.PTransform::getUniqueName);
  }
}
