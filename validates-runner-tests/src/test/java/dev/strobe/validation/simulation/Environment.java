package dev.strobe.validation.simulation;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.beam.sdk.values.KV;

/**
 * The state that outlives a simulated process: time, randomness, the input, the output and the
 * disk. One thread runs it, and user code finds it through that thread.
 */
final class Environment {
  /** What user code throws when it is made to fail. */
  static final class InjectedFailure extends RuntimeException {}

  static final ThreadLocal<Environment> CURRENT = new ThreadLocal<>();

  final Random random;
  final InputLog input;
  final Disk disk = new Disk();
  final Poison poison;
  final RoleChecker roles = new RoleChecker(this);

  /** The last epoch that the transactional sink holds of each writer. */
  final Map<String, Long> sinkEpochs = new HashMap<>();

  /** The files that bundles have finished, whether or not the sink ever gets their names. */
  final Map<String, List<String>> preparedFiles = new HashMap<>();

  final Set<List<KV<Long, String>>> appendedGroups = new HashSet<>();

  /** The group that was last appended to each table. */
  final Map<Integer, List<KV<Long, String>>> latestAppends = new HashMap<>();

  /** The name of every kind of fault that has happened. */
  final Set<String> faults = new TreeSet<>();

  /** The process whose code is running. */
  SimulatedProcess running;

  /** Until then the source has nothing to give. */
  private long idleUntil;

  private final Map<Long, String> linesById = new HashMap<>();
  private final List<String> appendedLines = new ArrayList<>();
  private final BitSet everRead = new BitSet();
  private final int oddsOfNewRecords;
  private int faultsLeft;
  private long millis;
  private long trace;
  private Throwable failure;

  Environment(long seed) {
    // Random's first values are much alike for neighbouring seeds.
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.input = new InputLog(random);
    this.poison = new Poison(this, seed);
    this.faultsLeft = random.nextInt(5, 25);
    // Slow input lasts until the later faults, which would otherwise find it all committed.
    this.oddsOfNewRecords = random.nextBoolean() ? 5 : 10;
  }

  static Environment current() {
    return CURRENT.get();
  }

  /** Whether to inject a fault now. Faults run out, so that every job can finish. */
  boolean injects(String fault, int oneIn) {
    if (faultsLeft == 0 || random.nextInt(oneIn) != 0) {
      return false;
    }
    faultsLeft--;
    happened(fault);
    return true;
  }

  void happened(String fault) {
    faults.add(fault);
    note(fault);
  }

  /** Whether a reader gets an answer from the input now. New records may come slowly. */
  boolean inputAnswers(boolean isNew) {
    // Even a question that gets no record shows that a stopped task still works.
    running.attempt().callsUserCode();
    if (millis >= idleUntil && injects("input is idle", 1500)) {
      idleUntil = millis + 3_000;
    }
    // Otherwise the input would run out before most rescales are prepared.
    int odds = !isNew ? 5 : running.preparesRescale() ? 40 : oddsOfNewRecords;
    return millis >= idleUntil && random.nextInt(odds) < 3;
  }

  /** Ends the run after this turn, even if the engine swallows what the caller throws. */
  void fail(Throwable cause) {
    failure = failure == null ? cause : failure;
  }

  void require(boolean promiseIsKept, String otherwise) {
    if (!promiseIsKept) {
      fail(new AssertionError(otherwise));
    }
  }

  /** Null unless the run has failed. */
  Throwable failure() {
    return failure;
  }

  boolean isNew(Item item) {
    return !everRead.get((int) item.value());
  }

  /** Called by a reader for each record that it gives. */
  void read(Item item) {
    everRead.set((int) item.value());
    running.attempt().reads((int) item.value());
  }

  /** Called by user code for each element. */
  void mayFail() {
    running.attempt().callsUserCode();
    if (injects("user code fails", 500)) {
      throw new InjectedFailure();
    }
  }

  void deliver(long id, String line) {
    running.reach("deliver");
    note(line);
    linesById.put(id, line);
  }

  void append(String line) {
    note(line);
    appendedLines.add(line);
  }

  List<String> output() {
    return Stream.concat(linesById.values().stream(), appendedLines.stream()).toList();
  }

  void note(String event) {
    trace = (trace + event.hashCode() + millis) * 0x9E3779B97F4A7C15L;
  }

  /** A hash of all events so far, and their times. */
  long trace() {
    return trace;
  }

  void advance(long by) {
    millis += by;
  }

  /** The true time, which no process knows. */
  long millis() {
    return millis;
  }
}
