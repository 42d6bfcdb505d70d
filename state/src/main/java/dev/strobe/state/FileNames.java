package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.util.HashSet;
import java.util.Set;

/** Gives out one generation's file names, and knows which may yet be named by a commit. */
final class FileNames {
  private final long generation;
  private final Set<Reservation> reservations = new HashSet<>();
  private long nextNumber = 1;

  FileNames(long generation) {
    this.generation = generation;
  }

  synchronized FileId next(FileKind kind) {
    return new FileId(kind, generation, nextNumber++);
  }

  /** Keeps purges away from every file that is named from now on. */
  synchronized Reservation reserve() {
    Reservation reservation = new Reservation(nextNumber);
    reservations.add(reservation);
    return reservation;
  }

  /**
   * Returns the horizon after a commit: a later commit names only files that this one names, and
   * files that are not older than the horizon.
   */
  synchronized FileId horizonAfter(FileId record, long epoch) {
    reservations.removeIf(reservation -> reservation.untilEpoch <= epoch);
    long number = record.number();
    for (Reservation reservation : reservations) {
      number = Math.min(number, reservation.firstNumber);
    }
    return new FileId(record.kind(), generation, number);
  }

  static final class Reservation {
    private final long firstNumber;
    private volatile long untilEpoch = Long.MAX_VALUE;

    private Reservation(long firstNumber) {
      this.firstNumber = firstNumber;
    }

    /** Ends with the commit of an epoch, which protects the files from then on by naming them. */
    void endAt(long epoch) {
      untilEpoch = epoch;
    }

    void cancel() {
      untilEpoch = Long.MIN_VALUE;
    }
  }
}
