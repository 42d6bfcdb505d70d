package dev.strobe.validation.simulation;

import dev.strobe.execution.scale.RescaleStatus;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A fault that is planned for a process. It occurs the nth time the process reaches a step, or
 * after a number of turns if that comes first.
 */
record PlannedFault(PlannedFault.Kind kind, String step, int occurrence, int turns) {
  enum Kind {
    CRASH,
    /** The process is paused while another takes over, and is woken later. */
    PAUSE,
    /** The process loses its storage for a while. */
    CUT_OFF,
    /** The process gets SIGTERM. */
    HAND_OVER,
    /** A user stops the job on purpose. */
    STOP,
    DRAIN,
    NONE;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static final PlannedFault NONE = new PlannedFault(Kind.NONE, "", 0, Integer.MAX_VALUE);

  static final List<String> RECOVERY_STEPS =
      List.of(
          "list ",
          "read claim",
          "create claim",
          "created claim",
          "read commit",
          "read snapshot",
          "read changelog");

  static final List<String> COMMIT_STEPS =
      List.of(
          "create changelog",
          "created changelog",
          "create commit",
          "created commit",
          "list claims",
          "finalize",
          "deliver",
          "create snapshot",
          "created snapshot",
          "create receipt",
          "created receipt",
          "list commits",
          "list receipts",
          "list data",
          "delete commit",
          "delete changelog");

  static final List<String> SINK_STEPS =
      List.of("register", "ask the sink", "deliver", "delivered");

  static final List<String> PREPARER_STEPS = List.of("prepare", "prepared");

  static final List<String> LEASE_STEPS = List.of("create lease", "delete lease");

  static final List<String> LEAVING_STEPS =
      List.of("create release", "created release", "create stop", "created stop");

  static final List<String> RESCALE_STEPS =
      Stream.of(RescaleStatus.Phase.values()).map(PlannedFault::stepOf).toList();

  private static final List<String> WAITING_STEPS =
      List.of("list claims", "list commits", "read commit", "read changelog");

  static String stepOf(RescaleStatus.Phase phase) {
    return "rescale " + phase;
  }

  /** For a standby, while it waits. */
  static PlannedFault whileWaiting(Random random) {
    if (random.nextInt(8) == 0) {
      return at(Kind.CRASH, "read claim");
    }
    return new PlannedFault(
        anyOf(List.of(Kind.CRASH, Kind.PAUSE, Kind.CUT_OFF, Kind.HAND_OVER), random),
        anyOf(WAITING_STEPS, random),
        random.nextInt(1, 20),
        Integer.MAX_VALUE);
  }

  /** For an owner that has just been told to end. */
  static PlannedFault whileLeaving(Kind how, Random random) {
    List<String> marks =
        how == Kind.STOP ? LEAVING_STEPS.subList(2, 4) : LEAVING_STEPS.subList(0, 2);
    boolean inCommit = how == Kind.DRAIN || random.nextInt(4) == 0;
    return new PlannedFault(
        anyOf(List.of(Kind.CRASH, Kind.CRASH, Kind.PAUSE, Kind.CUT_OFF), random),
        anyOf(inCommit ? COMMIT_STEPS.subList(0, 7) : marks, random),
        how == Kind.DRAIN ? random.nextInt(1, 4) : 1,
        Integer.MAX_VALUE);
  }

  /** A third of these come only after the rescale. */
  static PlannedFault inRescale(Random random) {
    return new PlannedFault(
        anyKind(random, /* mayDrain= */ true),
        anyOf(RESCALE_STEPS, random),
        random.nextInt(3) == 0 ? Integer.MAX_VALUE : random.nextInt(1, 15),
        random.nextInt(1500, 3000));
  }

  static PlannedFault at(Kind kind, String step) {
    return new PlannedFault(kind, step, 1, Integer.MAX_VALUE);
  }

  /** Drains are rare, because they cut a run short. */
  private static Kind anyKind(Random random, boolean mayDrain) {
    int lot = random.nextInt(mayDrain ? 41 : 40);
    if (lot < 26) {
      return lot < 19 ? Kind.CRASH : Kind.PAUSE;
    }
    if (lot < 37) {
      return lot < 30 ? Kind.CUT_OFF : Kind.HAND_OVER;
    }
    return lot < 40 ? Kind.STOP : Kind.DRAIN;
  }

  private static <T> T anyOf(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  static PlannedFault pick(Random random, Simulator.Job job) {
    boolean snapshots = job.onDisk();
    Kind kind = anyKind(random, !job.bug().spoilsOutput());
    boolean inRecovery = random.nextInt(snapshots ? 2 : 3) == 0;
    List<String> steps = inRecovery ? RECOVERY_STEPS : COMMIT_STEPS;
    // Few runs have snapshots, so those make the most of them.
    if (snapshots && random.nextInt(4) > 0) {
      steps = steps.stream().filter(step -> step.endsWith("snapshot")).toList();
    }
    if (job.shape().output().isSink() && random.nextInt(3) == 0) {
      steps = SINK_STEPS;
    }
    if (job.shape().output() == Output.PREPARED_SINK && random.nextInt(4) == 0) {
      steps = PREPARER_STEPS;
    }
    if (job.standbys() > 0 && random.nextInt(12) == 0) {
      steps = LEASE_STEPS;
    }
    return new PlannedFault(
        kind,
        anyOf(steps, random),
        inRecovery ? 1 : random.nextInt(1, 5),
        random.nextInt(100, 1200));
  }
}
