package dev.strobe.runner.rehearse;

import dev.strobe.translation.primitives.Outline;
import java.util.List;
import java.util.Set;

/** What one version has made of a recording, in the pipeline's order. */
public record Take(List<Output> outputs) {
  /** One collection, in a file that {@link OutputLog} has written, and its schemas' fields. */
  public record Output(Outline.Point point, String file, Set<String> fields) {}
}
