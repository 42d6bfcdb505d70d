package dev.strobe.flink.plan;

import static java.util.stream.Collectors.joining;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.OperatorId;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.operators.beam.BeamNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds the saved operator for a name in the new pipeline, by applying {@code
 * --transformNameMapping} in reverse. On the way it learns the names of the saved operators.
 */
final class OperatorFinder {
  private final Map<OperatorId, SavedOperator> operators = new LinkedHashMap<>();
  private final Map<String, String> renames;
  private final List<String> transforms;
  private final List<Step> statefulSteps;
  private final Consumer<String> problems;
  private final Map<OperatorId, String> oldNames = new HashMap<>();
  private final Map<String, Optional<SavedOperator>> found = new HashMap<>();

  /**
   * Tries each name of the pipeline, so that an operator's name and owner are known even if no
   * mapper asks for it.
   *
   * @param statefulSteps the steps that keep keyed state or read a source
   */
  OperatorFinder(
      List<SavedOperator> saved,
      Map<String, String> renames,
      List<String> transforms,
      List<Step> statefulSteps,
      Consumer<String> problems) {
    this.renames = renames;
    this.transforms = transforms;
    this.statefulSteps = statefulSteps;
    this.problems = problems;
    for (SavedOperator operator : saved) {
      operators.put(operator.id(), operator);
      operator.uid().ifPresent(uid -> oldNames.put(operator.id(), uid));
    }
    transforms.forEach(this::find);
    renames.keySet().forEach(this::guessNamesInside);
  }

  Optional<SavedOperator> find(String uid) {
    Optional<SavedOperator> known = found.getOrDefault(uid, Optional.empty());
    if (!found.containsKey(uid)) {
      known = search(uid);
      found.put(uid, known);
    }
    return known;
  }

  /** The names in the new pipeline that have led to the operator. */
  List<String> ownersOf(SavedOperator operator) {
    return found.entrySet().stream()
        .filter(entry -> entry.getValue().filter(operator::equals).isPresent())
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }

  /** The name of the operator's transform on Flink, if it is stored or has been guessed. */
  Optional<String> oldNameOf(SavedOperator operator) {
    return Optional.ofNullable(oldNames.get(operator.id()));
  }

  /** Whether a name that the user has given is the operator's id, or names its old transform. */
  boolean isNamedBy(SavedOperator operator, String name) {
    return name.equals(operator.id().toString())
        || oldNameOf(operator).filter(old -> isPartOf(withoutPrefix(old), name)).isPresent();
  }

  /** What the mapping makes of the operator's name, if it has an entry. Empty text drops it. */
  Optional<String> mappedNameOf(SavedOperator operator) {
    return Optional.ofNullable(renames.get(operator.id().toString()))
        .or(() -> oldNameOf(operator).flatMap(old -> mapped(withoutPrefix(old))));
  }

  void guessNamesInside(String transform) {
    Uids.guessesInside(transform, transforms)
        .flatMap(name -> Stream.of(name, Uids.PARTIAL_COMBINE + name))
        .forEach(this::learn);
  }

  private Optional<SavedOperator> search(String uid) {
    String name = withoutPrefix(uid);
    String prefix = uid.substring(0, uid.length() - name.length());
    List<String> before = namesBefore(name);
    List<SavedOperator> candidates =
        new ArrayList<>(prefix.isEmpty() ? mappedById(name) : List.of());
    for (String old : before) {
      Uids.spellingsOf(old)
          .flatMap(spelling -> learn(prefix + spelling).stream())
          .filter(operator -> leadsTo(operator, uid))
          .findFirst()
          .filter(operator -> !candidates.contains(operator))
          .ifPresent(candidates::add);
    }
    if (candidates.isEmpty()) {
      return searchLoosely(uid, before);
    }
    if (candidates.size() > 1) {
      problems.accept(
          "\"%s\" would get the state of both %s. Map one of them to another name, or to \"\"."
              .formatted(
                  BeamNames.shortened(name),
                  candidates.stream().map(this::describe).collect(joining(" and "))));
    }
    return Optional.of(candidates.get(0));
  }

  /** Each name that the mapping may have turned into this one, and the name itself. */
  private List<String> namesBefore(String name) {
    Set<String> names = new TreeSet<>(Set.of(name));
    renames.forEach(
        (old, now) -> {
          String target = now.replaceFirst("/ParMultiDo\\([^()]*\\)$", "");
          if (!now.isEmpty()) {
            BeamNames.ofTransform(name).renamed(target, old).ifPresent(names::add);
          }
        });
    return List.copyOf(names);
  }

  /** Whether the mapping, applied forwards, turns the operator's old name into this one. */
  private boolean leadsTo(SavedOperator operator, String uid) {
    String old = oldNames.getOrDefault(operator.id(), "");
    String prefix = old.substring(0, old.length() - withoutPrefix(old).length());
    return !renames.containsKey(operator.id().toString())
        && Uids.withoutUnstableParts(mappedNameOf(operator).map(prefix::concat).orElse(old))
            .equals(Uids.withoutUnstableParts(uid));
  }

  /** Accepts another class, lambda or number of SQL in a name, if nothing else could be meant. */
  private Optional<SavedOperator> searchLoosely(String uid, List<String> before) {
    if (hasTwin(withoutPrefix(uid))) {
      return Optional.empty();
    }
    if (oldNames.size() < operators.size()
        && statefulSteps.stream().anyMatch(step -> step.path().isPartOf(uid))) {
      before.stream().flatMap(Uids::withOtherSqlNumbers).forEach(this::learn);
    }
    List<SavedOperator> similar =
        operators.values().stream()
            .filter(operator -> oldNames.containsKey(operator.id()) && leadsTo(operator, uid))
            .toList();
    return similar.size() == 1 ? Optional.of(similar.get(0)) : Optional.empty();
  }

  /** Whether the pipeline has another name that differs from this one only in unstable parts. */
  private boolean hasTwin(String name) {
    String plain = Uids.withoutUnstableParts(name);
    String label = BeamNames.shortened(name);
    return !plain.equals(label)
        && transforms.stream()
            .filter(other -> isPartOf(plain, Uids.withoutUnstableParts(other)))
            .anyMatch(other -> !isPartOf(label, BeamNames.shortened(other)));
  }

  /** An id stands for one operator, so its new name must have one step with state. */
  private List<SavedOperator> mappedById(String name) {
    return operators.values().stream()
        .filter(
            operator -> {
              String target = renames.getOrDefault(operator.id().toString(), "");
              List<String> steps =
                  statefulSteps.stream()
                      .filter(step -> step.path().isPartOf(target))
                      .map(ImportPlan::transformOf)
                      .distinct()
                      .toList();
              return steps.size() == 1 && isPartOf(name, target) && runs(name, steps.get(0));
            })
        .toList();
  }

  /** Flink's runner takes some composites whole, and expands a splittable DoFn further. */
  private static boolean runs(String uid, String transform) {
    return isPartOf(transform, uid)
        || (uid.startsWith(transform + "/") && uid.endsWith("ProcessElements"));
  }

  /** Applies the entry with the longest old name. */
  private Optional<String> mapped(String name) {
    return renames.entrySet().stream()
        .filter(entry -> isPartOf(name, entry.getKey()))
        .max(Comparator.comparingInt(entry -> entry.getKey().length()))
        .flatMap(
            entry ->
                entry.getValue().isEmpty()
                    ? Optional.of("")
                    : BeamNames.ofTransform(name).renamed(entry.getKey(), entry.getValue()));
  }

  private Optional<SavedOperator> learn(String uid) {
    Optional<SavedOperator> operator = Optional.ofNullable(operators.get(OperatorId.ofUid(uid)));
    operator.ifPresent(each -> oldNames.put(each.id(), uid));
    return operator;
  }

  String describe(SavedOperator operator) {
    return oldNameOf(operator)
        .map(name -> '"' + BeamNames.shortened(name) + '"')
        .orElse("Flink's operator " + operator.id());
  }

  private static boolean isPartOf(String name, String transform) {
    return BeamNames.ofTransform(name).isPartOf(transform);
  }

  static String withoutPrefix(String uid) {
    return uid.startsWith(Uids.PARTIAL_COMBINE)
        ? uid.substring(Uids.PARTIAL_COMBINE.length())
        : uid;
  }
}
