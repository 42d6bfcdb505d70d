package dev.strobe.validation.simulation;

import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;

/**
 * Which calls of {@link PoisonFns} fail, and what has been done about them. It outlives crashes.
 */
final class Poison {
  /** The places at which a record can be poison. */
  enum Place {
    PARSE,
    TALLY,
    TIMER,
    CHECK
  }

  /** One record at one place. A record's number is its value. */
  record Call(Place place, long number) implements Comparable<Call> {
    @Override
    public int compareTo(Call other) {
      return toString().compareTo(other.toString());
    }
  }

  /** An exception whose class says that the record is to blame. */
  static final class Malformed extends IllegalArgumentException {}

  /** An exception that says nothing. Poison records throw it, and so do some outages. */
  static final class Opaque extends RuntimeException {}

  static final class Refused extends ConnectException {}

  static final String NAMED_OUTAGE = "database is down";
  static final String OPAQUE_OUTAGE = "database is down, and does not say so";

  /** The calls that someone has asked to discard, whether or not that was committed. */
  final Set<Call> mayBeDiscarded = new TreeSet<>();

  /** Those whose discarding the job has confirmed. */
  final Set<Call> discarded = new TreeSet<>();

  /** The calls that have been seen among the committed letters. */
  final Set<Call> wereDead = new TreeSet<>();

  /** The commits on the disk when the letters were last dealt with. */
  List<String> commitsSeen = List.of();

  private final Environment environment;
  private final long seed;
  private final Set<Call> mended = new HashSet<>();
  private long outageUntil;
  private boolean outageIsOpaque;
  private boolean hasStruck;
  private boolean blamesRecords;

  Poison(Environment environment, long seed) {
    this.environment = environment;
    this.seed = seed;
  }

  static boolean explains(Throwable failure) {
    return failure instanceof Malformed || failure instanceof Opaque || failure instanceof Refused;
  }

  static String fault(Place place) {
    return "poison at " + place;
  }

  /** Whether the call fails until it is mended. */
  boolean isPoison(Call call) {
    return lotOf(call) < 3;
  }

  private int lotOf(Call call) {
    return new SplittableRandom(
            seed * 1_000_003 + call.number() * 7 + call.place().name().hashCode())
        .nextInt(90);
  }

  void mend(Call call) {
    mended.add(call);
  }

  /** Follows the advice of a job that has too few calls to tell poison from an outage. */
  void blameRecords() {
    blamesRecords = true;
  }

  boolean hasStruck() {
    return hasStruck;
  }

  boolean isMended(Call call) {
    return mended.contains(call);
  }

  /** Called by user code once it has had all its effects. */
  void mayFail(Place place, long number) {
    mayStartOutage();
    if (environment.millis() < outageUntil) {
      throw outageIsOpaque ? new Opaque() : new UncheckedIOException(new Refused());
    }
    Call call = new Call(place, number);
    if (isPoison(call) && !mended.contains(call)) {
      environment.happened(fault(place));
      hasStruck = true;
      throw lotOf(call) == 0 && !blamesRecords ? new Opaque() : new Malformed();
    }
  }

  /** Opaque outages that flap look just like poison, so a run has one at most. */
  private void mayStartOutage() {
    if (environment.millis() >= outageUntil) {
      boolean opaque =
          !environment.faults.contains(OPAQUE_OUTAGE) && environment.random.nextBoolean();
      if (environment.injects(opaque ? OPAQUE_OUTAGE : NAMED_OUTAGE, 400)) {
        outageIsOpaque = opaque;
        // Only an opaque one gets tries, and it may outlast them.
        outageUntil = environment.millis() + environment.random.nextInt(1, opaque ? 40_000 : 5_000);
      }
    }
  }
}
