package dev.strobe.flink.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the file {@code _metadata}, which lists the operators and where their state is. */
final class Metadata {
  private static final int MAGIC = 0x4960672d;
  private static final int OLDEST_VERSION = 3;
  private static final int VERSION_WITH_PROPERTIES = 4;
  private static final int VERSION_WITH_UIDS = 5;
  private static final int MAX_KEY_GROUPS = 1 << 15;
  private static final int MAX_PROPERTIES_BYTES = 1 << 16;
  private static final String DRAINED_TYPE = "Terminate Savepoint";

  // The kinds of handle. The others up to LAST_KIND occur only in native formats.
  private static final int NONE = 0;
  private static final int INLINE = 1;
  private static final int ABSOLUTE_FILE = 2;
  private static final int KEY_GROUPS = 3;
  private static final int OPERATOR_STATE = 4;
  private static final int RELATIVE_FILE = 6;
  private static final int CANONICAL_KEY_GROUPS = 7;
  private static final int KEY_GROUPS_WITH_ID = 12;
  private static final int LAST_KIND = 17;

  /**
   * An operator, with its subtasks' handles in order.
   *
   * @param uid empty if it is not stored
   */
  record Operator(
      OperatorId id,
      String uid,
      boolean hasFinished,
      @Nullable Section coordinatorState,
      List<KeyedStateFile.Handle> keyedState,
      List<OperatorStateFile.Handle> operatorState) {}

  /** The operators, and whether the job was drained before the savepoint. */
  record Contents(List<Operator> operators, boolean isOfDrainedJob) {}

  private final SavepointFolder folder;
  private final Input in;

  private Metadata(SavepointFolder folder, Input in) {
    this.folder = folder;
    this.in = in;
  }

  static Contents read(SavepointFolder folder) {
    try (Input in = folder.metadata().open()) {
      return new Metadata(folder, in).readContents();
    }
  }

  private Contents readContents() {
    int version = readVersion();
    in.check(in.readLong() >= 0, "its checkpoint number is negative");
    if (in.readCount(8) > 0) {
      throw refusal(
          "holds the state of a checkpoint hook, which Beam's Flink runner does not write",
          "Give a savepoint of a Beam job");
    }
    List<Operator> operators = new ArrayList<>();
    Set<OperatorId> ids = new HashSet<>();
    for (int left = in.readCount(29); left > 0; left--) {
      Operator operator = readOperator(version);
      in.check(ids.add(operator.id()), "it lists an operator twice");
      operators.add(operator);
    }
    long propertiesStart = in.position();
    if (version >= VERSION_WITH_PROPERTIES) {
      JavaObjects.skip(in);
    }
    in.check(in.isAtEnd(), "bytes follow its end");
    return new Contents(operators, saysDrained(in.section().slice(propertiesStart, in.position())));
  }

  /** The serialized properties include the name of the savepoint's type. */
  private static boolean saysDrained(Section properties) {
    try (Input bytes = properties.open()) {
      byte[] start = bytes.readBytes(Math.min(properties.length(), MAX_PROPERTIES_BYTES));
      return new String(start, ISO_8859_1).contains(DRAINED_TYPE);
    }
  }

  private int readVersion() {
    if (in.remaining() >= Integer.BYTES && in.readInt() != MAGIC) {
      throw refusal("was not written by Flink", "Give the folder that `flink stop` printed");
    }
    int version = in.readInt();
    if (version < OLDEST_VERSION || version > VERSION_WITH_UIDS) {
      throw refusal(
          "has the format version " + version + ", which Strobe cannot read",
          "Take the savepoint with Flink 1.19, 1.20 or 2.0");
    }
    return version;
  }

  private Operator readOperator(int version) {
    String uid = "";
    if (version >= VERSION_WITH_UIDS) {
      in.discard(in.readShort()); // The name on Flink's dashboard.
      uid = in.readUtf();
    }
    OperatorId id = new OperatorId(in.readLong(), in.readLong());
    in.check(uid.isEmpty() || OperatorId.ofUid(uid).equals(id), "an id does not match its uid");
    int parallelism = in.readInt();
    int maxParallelism = in.readInt();
    in.check(
        0 < parallelism && parallelism <= maxParallelism && maxParallelism <= MAX_KEY_GROUPS,
        "an operator has an impossible parallelism");
    Section coordinator = readData();
    int subtasks = in.readInt();
    in.check(-1 <= subtasks && subtasks <= parallelism, "an operator has too many subtasks");
    Operator operator =
        new Operator(id, uid, subtasks < 0, coordinator, new ArrayList<>(), new ArrayList<>());
    Set<Integer> seen = new HashSet<>();
    for (int i = 0; i < subtasks; i++) {
      int stored = in.readInt();
      // A finished subtask has a negative number, and no state.
      int subtask = stored < 0 ? ~stored : stored;
      in.check(subtask < parallelism && seen.add(subtask), "a subtask has a wrong number");
      if (stored >= 0) {
        readSubtask(operator, subtask, parallelism, maxParallelism);
      }
    }
    operator.keyedState().sort(Comparator.comparingInt(KeyedStateFile.Handle::firstKeyGroup));
    operator.operatorState().sort(Comparator.comparingInt(OperatorStateFile.Handle::subtask));
    return operator;
  }

  private void readSubtask(Operator operator, int subtask, int parallelism, int maxParallelism) {
    if (in.readCount(1) > 0) {
      expect(in.readByte(), OPERATOR_STATE);
      operator.operatorState().add(readOperatorState(subtask));
    }
    if (in.readCount(1) > 0) {
      throw refusal(
          "holds raw operator state, which Beam's Flink runner does not write",
          "Give a savepoint of a Beam job");
    }
    int kind = in.readByte();
    if (kind != NONE) {
      expect(kind, CANONICAL_KEY_GROUPS);
      KeyedStateFile.Handle keyed = readKeyGroups(maxParallelism);
      int first = firstKeyGroup(subtask, parallelism, maxParallelism);
      int end = firstKeyGroup(subtask + 1, parallelism, maxParallelism);
      in.check(
          keyed.firstKeyGroup() == first && keyed.offsets().length == end - first,
          "a subtask has the wrong key groups");
      operator.keyedState().add(keyed);
    }
    skipRawKeyedState(maxParallelism);
    // The input channels, then the output channels.
    refuseRecordsInFlight();
    refuseRecordsInFlight();
  }

  private void refuseRecordsInFlight() {
    if (in.readCount(1) > 0) {
      throw notCanonical("is of an unaligned checkpoint, with records that were still in flight");
    }
  }

  private static int firstKeyGroup(int subtask, int parallelism, int maxParallelism) {
    return (subtask * maxParallelism + parallelism - 1) / parallelism;
  }

  /** Under Beam it can hold only Flink's copy of the timers. */
  private void skipRawKeyedState(int maxParallelism) {
    int kind = in.readByte();
    if (kind != NONE) {
      in.check(kind == KEY_GROUPS || kind == KEY_GROUPS_WITH_ID, "a handle is of an unknown kind");
      KeyedStateFile.Handle unused = readKeyGroups(maxParallelism);
      if (kind == KEY_GROUPS_WITH_ID) {
        in.discard(in.readShort());
      }
    }
  }

  private KeyedStateFile.Handle readKeyGroups(int maxParallelism) {
    int first = in.readInt();
    long[] offsets = readOffsets();
    return new KeyedStateFile.Handle(readRequiredData(), first, offsets, maxParallelism);
  }

  private OperatorStateFile.Handle readOperatorState(int subtask) {
    Map<String, long[]> offsets = new HashMap<>();
    for (int left = in.readCount(7); left > 0; left--) {
      String name = in.readUtf();
      in.discard(1); // How Flink would deal out the items.
      in.check(offsets.put(name, readOffsets()) == null, "it lists a state twice");
    }
    return new OperatorStateFile.Handle(readRequiredData(), subtask, offsets);
  }

  private long[] readOffsets() {
    long[] offsets = new long[in.readCount(Long.BYTES)];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = in.readLong();
    }
    return offsets;
  }

  private Section readRequiredData() {
    Section data = readData();
    if (data == null) {
      throw in.section().damaged("a state has no data");
    }
    return data;
  }

  private @Nullable Section readData() {
    int kind = in.readByte();
    return switch (kind) {
      case NONE -> null;
      case INLINE -> {
        in.discard(in.readShort());
        int length = in.readCount(1);
        long start = in.position();
        in.discard(length);
        yield in.section().slice(start, start + length);
      }
      case RELATIVE_FILE -> folder.file(in.readUtf(), in.readLong());
      case ABSOLUTE_FILE -> {
        // Only the name counts, so that a savepoint cannot point to files elsewhere.
        long size = in.readLong();
        String path = in.readUtf();
        yield folder.file(path.substring(path.lastIndexOf('/') + 1), size);
      }
      default -> throw unexpected(kind);
    };
  }

  private void expect(int kind, int expected) {
    if (kind != expected) {
      throw unexpected(kind);
    }
  }

  private SavepointException unexpected(int kind) {
    return kind == NONE || kind > LAST_KIND
        ? in.section().damaged("a handle is of an unknown kind")
        : notCanonical("is of a native savepoint or a checkpoint, whose format only Flink reads");
  }

  private SavepointException notCanonical(String cause) {
    return refusal(
        cause,
        ("Take a canonical savepoint with `flink stop --type canonical --savepointPath FOLDER"
                + " JOB_ID`. If the job no longer runs, first start it with `flink run"
                + " --fromSavepoint %s JOB.jar`")
            .formatted(folder.location()));
  }

  private SavepointException refusal(String cause, String mend) {
    return new SavepointException(
        "The savepoint's file %s %s. %s."
            .formatted(folder.nameOf(SavepointFolder.METADATA), cause, mend),
        null);
  }
}
