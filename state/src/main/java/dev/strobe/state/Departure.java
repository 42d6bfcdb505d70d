package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.util.stream.Stream;

/** How an owner left its checkpoint. The number in the name of its release says which. */
public enum Departure {
  /** It failed, or it was a command. */
  LET_GO(1),
  /** Its process was told to end, and the job is to go on elsewhere. */
  HANDED_OVER(2),
  /** A user stopped the job. It also leaves a stop, which outlasts the release. */
  STOPPED(3),
  /** The job used up its input, or all that was available. */
  FINISHED(4);

  private final int number;

  Departure(int number) {
    this.number = number;
  }

  static Departure markedBy(FileId release) {
    return Stream.of(values())
        .filter(departure -> departure.number == release.number())
        .findAny()
        .orElse(LET_GO);
  }

  FileId releaseOf(FileId claim) {
    return new FileId(FileKind.RELEASE, claim.generation(), number);
  }
}
