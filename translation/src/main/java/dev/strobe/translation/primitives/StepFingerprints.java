package dev.strobe.translation.primitives;

import dev.strobe.operators.layout.Fingerprint;
import dev.strobe.operators.layout.Layout;
import java.util.HashMap;
import java.util.Map;

/** What gives steps' state its meaning, where only the pipeline as a whole or its SDK can tell. */
public final class StepFingerprints {
  private final Origins origins;
  private final Map<String, Map<String, Fingerprint>> ofSteps = new HashMap<>();
  private final Map<String, Map<String, Fingerprint>> ofParts = new HashMap<>();

  public StepFingerprints(Origins origins) {
    this.origins = origins;
  }

  /** For the step of this very name. It replaces what the step's translator gave the role. */
  public void add(String step, String role, Fingerprint fingerprint) {
    ofSteps.computeIfAbsent(step, unused -> new HashMap<>()).put(role, fingerprint);
  }

  /** For the steps that do a part of the transform's work, such as holding its input back. */
  public void addToParts(String transform, String role, Fingerprint fingerprint) {
    ofParts.computeIfAbsent(transform, unused -> new HashMap<>()).put(role, fingerprint);
  }

  /** For the steps that keep the collection as a side input. */
  public void addToView(String collection, String role, Fingerprint fingerprint) {
    add("View of " + collection, role, fingerprint);
    addToParts("View of " + collection, role, fingerprint);
  }

  public Layout addTo(String step, Layout layout) {
    Map<String, Fingerprint> all = new HashMap<>(ofSteps.getOrDefault(step, Map.of()));
    int part = step.lastIndexOf(" [");
    if (part > 0 && step.endsWith("]")) {
      all.putAll(ofParts.getOrDefault(step.substring(0, part), Map.of()));
    }
    if (layout.hasRows() || layout.kind() == Layout.Kind.BATCH_GROUPS) {
      all.putAll(origins.of(step));
    }
    Layout described = layout;
    for (Map.Entry<String, Fingerprint> each : all.entrySet()) {
      described = described.withFunction(each.getKey(), each.getValue());
    }
    return described;
  }
}
