package dev.strobe.runner.rehearse;

import dev.strobe.execution.plan.StepName;
import dev.strobe.operators.beam.BeamNames;
import java.util.Comparator;
import java.util.Map;

/**
 * The names that the new version gives to the old version's transforms and fields.
 *
 * @param transforms without the entries that the commit has already had applied
 */
public record Renames(Map<String, String> transforms, Map<String, String> fields) {
  public static final Renames NONE = new Renames(Map.of(), Map.of());

  /** The new name, as users see it. The longest entry applies, and a reset keeps the name. */
  public String ofTransform(String old) {
    StepName path = BeamNames.ofTransform(old);
    return BeamNames.shortened(
        transforms.entrySet().stream()
            .filter(entry -> !entry.getValue().isEmpty() && path.isPartOf(entry.getKey()))
            .max(Comparator.comparingInt(entry -> entry.getKey().length()))
            .flatMap(entry -> path.renamed(entry.getKey(), entry.getValue()))
            .orElse(old));
  }

  /** The new simple name of a field. */
  String ofField(String old) {
    return fields.entrySet().stream()
        .filter(entry -> simple(entry.getKey()).equals(old) && !entry.getValue().isEmpty())
        .map(entry -> simple(entry.getValue()))
        .findFirst()
        .orElse(old);
  }

  private static String simple(String path) {
    return path.substring(path.lastIndexOf('.') + 1);
  }
}
