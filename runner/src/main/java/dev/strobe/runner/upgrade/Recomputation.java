package dev.strobe.runner.upgrade;

import dev.strobe.operators.layout.Fingerprint;
import dev.strobe.operators.layout.Layout;
import java.util.List;

/** Tells when a step that serves only side inputs starts afresh, so that a change takes effect. */
final class Recomputation {
  private Recomputation() {}

  /**
   * All steps of such a side input have the same fingerprint, so they start afresh together.
   *
   * @param owners the layouts of the new steps that have the old one's name
   */
  static boolean isDue(Layout old, List<Layout> owners) {
    Fingerprint before = old.functions().get(Layout.RECOMPUTABLE);
    return before != null
        && owners.stream()
            .map(owner -> owner.functions().getOrDefault(Layout.RECOMPUTABLE, before))
            .noneMatch(now -> before.differencesTo(now).isEmpty());
  }
}
