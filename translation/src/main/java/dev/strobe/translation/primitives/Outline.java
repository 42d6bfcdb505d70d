package dev.strobe.translation.primitives;

import static org.apache.beam.sdk.util.construction.PTransformTranslation.PAR_DO_TRANSFORM_URN;
import static org.apache.beam.sdk.util.construction.PTransformTranslation.WRITE_FILES_TRANSFORM_URN;

import dev.strobe.connector.sink.WriteToSink.DeliverFn;
import dev.strobe.connector.sink.WriteToSink.PrepareFn;
import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.layout.Bytecode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.model.pipeline.v1.RunnerApi.PTransform;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;

/**
 * A pipeline as a rehearsal sees it: what is cut off, what runs, and which collections to compare.
 *
 * <p>As in {@link Writers}, a DoFn acts on the outside world if nothing reads its output, or if it
 * comes from Beam's IO packages. Such a DoFn is spared only if it plainly reads, so the writer of
 * an unknown IO is cut off too.
 */
public final class Outline {
  /**
   * A collection to compare.
   *
   * @param tag tells apart the transform's outputs or inputs, and is empty if it has only one
   * @param isInput whether the collection would enter the transform, which is cut off
   */
  public record Point(String transform, String tag, boolean isInput, String collection) {}

  private static final Pattern WRITES = Pattern.compile("Write|Sink|Commit|Delete|Publish|Send");
  private static final Pattern READS = Pattern.compile("Read|Match|Source|Scan|Watch|Reparallel");
  private static final String PYTHON = "apache_beam.";

  private final List<Primitive> steps;

  /** How many composites hold the whole pipeline, as in Python and YAML. They are looked into. */
  private final int shared;

  private final Map<String, String> cuts = new LinkedHashMap<>();

  /** The names are as users give them. One that the pipeline lacks does nothing. */
  public Outline(RunnerApi.Pipeline pipeline, Collection<String> cutByUser) {
    this.steps = Primitives.of(pipeline, Translators::takesWhole);
    this.shared = countShared(steps);
    Set<String> read = new HashSet<>();
    steps.forEach(step -> read.addAll(step.inputs()));
    for (Primitive step : steps) {
      pathOf(step)
          .filter(each -> cutByUser.contains(BeamNames.shortened(each.getUniqueName())))
          .forEach(each -> cuts.put(each.getUniqueName(), "named by --cut"));
      writerAround(step).ifPresent(writer -> cut(step, writer, "a writer"));
      if (step.is(PAR_DO_TRANSFORM_URN) && step.outputs().stream().noneMatch(read::contains)) {
        cut(step, step.name(), "nothing reads its output");
      }
    }
    Set<String> outermost = new HashSet<>();
    steps.forEach(step -> cutAround(step).ifPresent(cut -> outermost.add(cut.getUniqueName())));
    cuts.keySet().retainAll(outermost);
  }

  /** The reason for each cut, by the transform's unique name. */
  public Map<String, String> cuts() {
    return cuts;
  }

  /** A view stays, since a step that is not cut off may read it. */
  public boolean isCut(StepName step) {
    return step.segments().get(0).kind() != StepName.Kind.VIEW
        && cuts.keySet().stream().anyMatch(step::isPartOf);
  }

  /** The names of all transforms, except the parts of writers. */
  public List<String> names() {
    return steps.stream()
        .flatMap(step -> pathOf(step).limit(depthOfCut(step) + 1).skip(shared))
        .map(each -> BeamNames.shortened(each.getUniqueName()))
        .distinct()
        .toList();
  }

  /** The steps that are not cut off. */
  public Stream<Primitive> running() {
    return steps.stream().filter(step -> cutAround(step).isEmpty());
  }

  /** Whether the step's DoFn is the user's own. In Python, that includes a plain function. */
  public static boolean isUsers(Primitive step) {
    return step.is(PAR_DO_TRANSFORM_URN)
        && Bytecode.isUsers(step.doFnClassName())
        && !isSink(step)
        && step.enclosing().stream().noneMatch(each -> pythonTypeOf(each).startsWith(PYTHON));
  }

  /**
   * Lists, in the pipeline's order, the outputs of outermost transforms, what the user's DoFns take
   * and emit, and what would enter a cut. Others are left out, since Beam's may hold random keys.
   */
  public List<Point> points() {
    Set<String> takenByUser = new HashSet<>();
    steps.stream().filter(Outline::isUsers).forEach(step -> takenByUser.addAll(step.inputs()));
    List<Point> points = new ArrayList<>();
    Set<String> entered = new HashSet<>();
    for (Primitive step : steps) {
      Optional<PTransform> cut = cutAround(step);
      if (cut.isEmpty()) {
        for (String output : step.outputs()) {
          PTransform owner =
              pathOf(step)
                  .filter(each -> each.getOutputsMap().containsValue(output))
                  .findFirst()
                  .orElseThrow();
          boolean isOutermost = pathOf(step).limit(shared + 1).anyMatch(owner::equals);
          if (isOutermost || isUsers(step) || takenByUser.contains(output)) {
            String tag = tagOf(output, owner.getOutputsMap());
            points.add(new Point(owner.getUniqueName(), tag, false, output));
          }
        }
      } else {
        PTransform whole = cut.get();
        for (String input : step.inputs()) {
          if (whole.getInputsMap().containsValue(input)
              && entered.add(whole.getUniqueName() + "\n" + input)) {
            String tag = tagOf(input, whole.getInputsMap());
            points.add(new Point(whole.getUniqueName(), tag, true, input));
          }
        }
      }
    }
    return points;
  }

  /** The name of the outermost transform around a step. */
  public String outermostOf(Primitive step) {
    return pathOf(step).limit(shared + 1).reduce((a, b) -> b).orElseThrow().getUniqueName();
  }

  private static int countShared(List<Primitive> steps) {
    return (int)
        steps.get(0).enclosing().stream()
            .takeWhile(outer -> steps.stream().allMatch(step -> step.enclosing().contains(outer)))
            .count();
  }

  /** A tag that Java has generated holds a line number and a '#', so its position stands in. */
  private static String tagOf(String collection, Map<String, String> byTag) {
    int index = List.copyOf(byTag.values()).indexOf(collection);
    String tag = List.copyOf(byTag.keySet()).get(index);
    return byTag.size() == 1 ? "" : tag.contains("#") ? Integer.toString(index + 1) : tag;
  }

  /** Takes in the composites that only wrap the transform, since users know it by their name. */
  private void cut(Primitive step, String transform, String reason) {
    List<PTransform> path = pathOf(step).toList();
    int depth = path.stream().map(PTransform::getUniqueName).toList().indexOf(transform);
    while (depth > shared && path.get(depth - 1).getSubtransformsCount() == 1) {
      depth--;
    }
    cuts.putIfAbsent(path.get(depth).getUniqueName(), reason);
  }

  private Optional<String> writerAround(Primitive step) {
    Optional<String> name = Writers.ownerOf(step);
    Optional<PTransform> owner =
        step.enclosing().stream()
            .skip(shared)
            .filter(each -> name.equals(Optional.of(each.getUniqueName())))
            .findFirst();
    return step.enclosing().stream()
        .filter(Outline::isKnownWriter)
        .findFirst()
        .or(() -> Optional.of(owner.orElse(step.transform())).filter(each -> acts(step, each)))
        .map(PTransform::getUniqueName);
  }

  /** Python's writers also act in plain functions, of no known package. */
  private static boolean isKnownWriter(PTransform composite) {
    String type = pythonTypeOf(composite);
    return composite.getSpec().getUrn().equals(WRITE_FILES_TRANSFORM_URN)
        || (type.startsWith(BeamInternals.PYTHON_IO_PACKAGE) && WRITES.matcher(type).find());
  }

  private static boolean acts(Primitive step, PTransform owner) {
    String fn = step.doFnClassName();
    if (isSink(step)) {
      return true;
    }
    if (!Writers.isFromBeamsIo(step) || !step.doFn().getRestrictionCoderId().isEmpty()) {
      return false;
    }
    boolean isInRead =
        owner.getInputsCount() == 0 || READS.matcher(fn + pythonTypeOf(owner)).find();
    return WRITES.matcher(fn).find() || !isInRead;
  }

  private static boolean isSink(Primitive step) {
    String fn = step.doFnClassName();
    return fn.equals(DeliverFn.class.getName()) || fn.equals(PrepareFn.class.getName());
  }

  private Optional<PTransform> cutAround(Primitive step) {
    return pathOf(step).skip(depthOfCut(step)).findFirst();
  }

  private long depthOfCut(Primitive step) {
    return pathOf(step).takeWhile(each -> !cuts.containsKey(each.getUniqueName())).count();
  }

  /** The step's composites, outermost first, and then the step. */
  private static Stream<PTransform> pathOf(Primitive step) {
    return Stream.concat(step.enclosing().stream(), Stream.of(step.transform()));
  }

  private static String pythonTypeOf(PTransform transform) {
    return transform
        .getAnnotationsOrDefault(BeamInternals.PYTHON_TYPE, ByteString.EMPTY)
        .toStringUtf8();
  }
}
