package dev.strobe.execution.plan;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A job's stages and the edges between them, ready to run.
 *
 * @param stages upstream first; a stage's index here is its id
 * @param renames the old and new names that its steps were given. Each commit records them, so that
 *     none is applied twice.
 * @param scale what rescales have set. Each commit records that too.
 */
public record Plan(
    Kind kind,
    List<Stage> stages,
    List<Edge> edges,
    Map<String, String> renames,
    PoisonPolicy poison,
    ScaleOverride scale)
    implements Serializable {
  /** How many groups keys hash into, and so the most tasks that a stage can have. */
  public static final int KEY_GROUPS = 4096;

  /** The kind of job, which decides when its epochs end. */
  public enum Kind {
    /** An epoch takes all the input there is. */
    BATCH,
    /** Epochs follow the clock. */
    STREAMING,
    /** Each event of a TestStream is an epoch, and only such events move processing time. */
    TEST_STREAM
  }

  public Plan(Kind kind, List<Stage> stages, List<Edge> edges) {
    this(kind, stages, edges, Map.of(), PoisonPolicy.DEFAULT, ScaleOverride.NONE);
  }

  public Plan withRenames(Map<String, String> applied) {
    return new Plan(kind, stages, edges, new TreeMap<>(applied), poison, scale);
  }

  public Plan with(PoisonPolicy other) {
    return new Plan(kind, stages, edges, renames, other, scale);
  }

  public Plan with(ScaleOverride other) {
    return new Plan(kind, stages, edges, renames, poison, other);
  }

  /** Returns the plan for a job that nobody looks into, and which so pays nothing for that. */
  public Plan withoutProbes() {
    List<Stage> plain =
        stages.stream()
            .map(each -> new Stage(each.steps(), each.splitter(), each.tasks(), each.samplers()))
            .toList();
    return new Plan(kind, plain, edges, renames, poison, scale);
  }

  public List<Edge> edgesInto(int stage) {
    return edges.stream().filter(edge -> edge.to().stage() == stage).toList();
  }

  public List<Edge> edgesOutOf(int stage) {
    return edges.stream().filter(edge -> edge.from().stage() == stage).toList();
  }

  public List<Step> steps() {
    return stages.stream().flatMap(stage -> stage.steps().stream()).toList();
  }
}
