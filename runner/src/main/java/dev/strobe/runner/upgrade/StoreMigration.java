package dev.strobe.runner.upgrade;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.layout.LayoutChange;
import dev.strobe.operators.stored.KeyConverter;
import dev.strobe.operators.stored.StateConverter;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.VersionedStore;
import java.util.List;
import org.apache.beam.sdk.util.UserCodeException;
import org.jspecify.annotations.Nullable;

/** Carries a step's stores into an upgrade's commit, and rewrites them if their layout changes. */
record StoreMigration(OfflineCommit offline, String owner, LayoutChange change) {

  /** The stores get the owner's name. Their keys stay as they are if {@code keys} is null. */
  void migrate(List<StoreVersion> stores, @Nullable KeyConverter keys) {
    List<StoreVersion> renamed = stores.stream().map(store -> store.renamed(owner)).toList();
    if (keys != null) {
      convertKeys(renamed, keys);
    } else if (change.needsRewrite()) {
      renamed.forEach(this::convertValues);
    } else {
      renamed.forEach(offline::keep);
    }
  }

  /** A new key has a new key group, so the step's stores become one. */
  private void convertKeys(List<StoreVersion> versions, KeyConverter keys) {
    VersionedStore store = offline.open(owner, new KeyGroupRange(0, Plan.KEY_GROUPS), versions);
    MemoryAccount memory = offline.openAccount();
    StateConverter.convert(change, keys, store, offline.epoch(), memory);
    memory.releaseAll();
    offline.finish(store);
  }

  private void convertValues(StoreVersion version) {
    VersionedStore store = offline.open(owner, version.range(), List.of(version));
    MemoryAccount memory = offline.openAccount();
    try {
      StateConverter.convert(change, store, offline.epoch(), memory);
    } catch (UserCodeException e) {
      throw new IllegalArgumentException(
          "A stored value of \"%s\" cannot be decoded, so the checkpoint is left as it was. Resume with the old code, or clear the key with StateIO."
              .formatted(BeamNames.shortened(owner)),
          e.getCause());
    }
    memory.releaseAll();
    offline.finish(store);
  }
}
