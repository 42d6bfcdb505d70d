package dev.strobe.runner.letters;

import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.Commit;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.scratch.ScratchFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Reads the dead letters of a pinned commit, without disturbing its job. */
public record CommittedLetters(CheckpointReader checkpoint, Commit commit) {
  /** Passes on the chosen letters, oldest first, each with the store that has its contents. */
  public void forEach(LetterChoice choice, BiConsumer<DeadLetter, LetterStore> action) {
    List<StoreVersion> versions = commit.storesNamed(LetterStore.NAME);
    if (versions.isEmpty()) {
      List<DeadLetter> unused = choice.among(List.of());
      return;
    }
    try (ScratchFolder scratch = ScratchFolder.create()) {
      checkpoint.read(
          versions.get(0),
          scratch.path(),
          bytes -> {
            LetterStore store = new LetterStore(bytes);
            choice.among(store.list()).forEach(letter -> action.accept(letter, store));
          });
    }
  }

  public List<DeadLetter> list(LetterChoice choice) {
    List<DeadLetter> letters = new ArrayList<>();
    forEach(choice, (letter, store) -> letters.add(letter));
    return letters;
  }
}
