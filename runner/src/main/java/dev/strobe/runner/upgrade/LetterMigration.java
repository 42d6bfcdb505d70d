package dev.strobe.runner.upgrade;

import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.state.Commit;
import dev.strobe.state.VersionedStore;
import java.util.List;
import java.util.function.Function;

/** Gives dead letters their steps' new names. A letter whose step is gone keeps the old one. */
final class LetterMigration {
  private LetterMigration() {}

  static void rename(
      OfflineCommit offline, Commit commit, Plan plan, Function<StepName, String> newName) {
    List<String> names = plan.steps().stream().map(Step::name).toList();
    VersionedStore store =
        offline.open(LetterStore.NAME, LetterStore.RANGE, commit.storesNamed(LetterStore.NAME));
    LetterStore letters = new LetterStore(store);
    for (DeadLetter letter : letters.list()) {
      List<String> owners = SavedJob.matching(newName.apply(letter.step()), names);
      if (owners.size() == 1) {
        letters.update(letter.movedTo(plan.steps().get(names.indexOf(owners.get(0))).path()));
      }
    }
    offline.finish(store);
  }
}
