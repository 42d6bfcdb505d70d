package dev.strobe.runner.letters;

import static java.util.stream.Collectors.joining;

import dev.strobe.execution.letters.DeadLetter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which of a job's dead letters a command means. With no transform and no ids, it means all.
 *
 * @param transform only the letters of this transform, and of what is within it
 */
public record LetterChoice(@Nullable String transform, Set<DeadLetter.Id> ids) {
  public static final LetterChoice ALL = new LetterChoice(null, Set.of());

  public static LetterChoice of(@Nullable String transform, List<String> ids) {
    return new LetterChoice(
        transform, ids.stream().map(DeadLetter.Id::parse).collect(Collectors.toSet()));
  }

  /**
   * Returns the chosen letters.
   *
   * @throws IllegalArgumentException if an id, or the transform, has none
   */
  public List<DeadLetter> among(List<DeadLetter> all) {
    List<DeadLetter> ofTransform =
        all.stream()
            .filter(letter -> transform == null || letter.step().isPartOf(transform))
            .toList();
    if (transform != null && ofTransform.isEmpty()) {
      throw new IllegalArgumentException(
          "\"%s\" has no dead letters. Those that have are %s."
              .formatted(
                  transform,
                  all.stream().map(letter -> letter.step().label()).distinct().toList()));
    }
    List<DeadLetter> chosen =
        ofTransform.stream().filter(letter -> ids.isEmpty() || ids.contains(letter.id())).toList();
    Set<DeadLetter.Id> missing = new HashSet<>(ids);
    chosen.forEach(letter -> missing.remove(letter.id()));
    if (!missing.isEmpty()) {
      throw new IllegalArgumentException(
          "There is no dead letter %s. It may have been fed back or discarded: list the letters again."
              .formatted(missing.stream().map(String::valueOf).sorted().collect(joining(", "))));
    }
    return chosen;
  }
}
