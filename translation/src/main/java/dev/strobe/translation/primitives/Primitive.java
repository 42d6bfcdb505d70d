package dev.strobe.translation.primitives;

import java.util.List;
import org.apache.beam.model.pipeline.v1.RunnerApi;

/**
 * A transform that Strobe runs as a whole.
 *
 * @param enclosing the composites that it is part of
 */
public record Primitive(RunnerApi.PTransform transform, List<RunnerApi.PTransform> enclosing) {
  public String name() {
    return transform.getUniqueName();
  }

  public String urn() {
    return transform.getSpec().getUrn();
  }

  boolean isPartOf(String urn) {
    return enclosing.stream().anyMatch(composite -> composite.getSpec().getUrn().equals(urn));
  }

  byte[] payload() {
    return transform.getSpec().getPayload().toByteArray();
  }

  /** The id of its only input. */
  public String input() {
    return transform.getInputsMap().values().iterator().next();
  }

  /** The id of its only output. */
  public String output() {
    return transform.getOutputsMap().values().iterator().next();
  }
}
