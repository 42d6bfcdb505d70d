package dev.strobe.flink.format;

import java.util.ArrayList;
import java.util.List;

/**
 * Flink's description of a serializer. It has no length, so each kind that Beam's runner uses has
 * to be known here.
 */
record SerializerSnapshot(SerializerInfo info, List<SerializerSnapshot> nested) {
  static final String CODER = "UnversionedTypeSerializerSnapshot";
  static final String FLINK_KEY = "ValueSerializerSnapshot";
  static final String KRYO = "KryoSerializerSnapshot";
  static final String STRING = "StringSerializerSnapshot";
  static final String NAMESPACE = "FlinkStateNameSpaceSerializerSnapshot";
  static final String NO_NAMESPACE = "VoidNamespaceSerializerSnapshot";

  private static final int COMPOSITE_MAGIC = 911108;
  private static final int NESTED_MAGIC = 1333245;
  private static final int MAX_DEPTH = 8;

  static SerializerSnapshot read(Input in) {
    in.check(in.readInt() == 2, "a serializer has an unknown version");
    return read(in, 0);
  }

  /** The name of its class, without the package and the outer classes. */
  String kind() {
    return kindOf(info.snapshotClass());
  }

  private static String kindOf(String name) {
    return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
  }

  private static SerializerSnapshot read(Input in, int depth) {
    String name = in.readUtf();
    in.discard(Integer.BYTES); // The version, which no supported Flink has changed.
    byte[] serialized = new byte[0];
    List<SerializerSnapshot> nested = List.of();
    switch (kindOf(name)) {
      case CODER -> serialized = in.readBytes(in.readCount(1));
      case FLINK_KEY -> in.discard(in.readShort());
      case NAMESPACE -> JavaObjects.skip(in);
      case "ListSerializerSnapshot", "MapSerializerSnapshot", "TimerSerializerSnapshot" ->
          nested = readNested(in, depth);
      case KRYO, "PojoSerializerSnapshot" -> skipClassAndMaps(in);
      case STRING,
          NO_NAMESPACE,
          "BooleanSerializerSnapshot",
          "IntSerializerSnapshot",
          "LongSerializerSnapshot",
          "BytePrimitiveArraySerializerSnapshot",
          "JavaSerializerSnapshot" -> {}
      default -> throw foreign(in, name);
    }
    return new SerializerSnapshot(new SerializerInfo(name, serialized), nested);
  }

  static SavepointException foreign(Input in, String serializer) {
    Section section = in.section();
    return new SavepointException(
        ("The savepoint's file %s is damaged, or was not written by Beam's Flink runner: it has"
                + " state with the serializer %s. Give a savepoint of a Beam job.")
            .formatted(
                section.folder().nameOf(section.file()), SavepointFolder.printable(serializer)),
        null);
  }

  private static List<SerializerSnapshot> readNested(Input in, int depth) {
    in.check(depth < MAX_DEPTH && in.readInt() == COMPOSITE_MAGIC, "a serializer is malformed");
    in.discard(Integer.BYTES);
    in.check(in.readInt() == NESTED_MAGIC && in.readInt() == 1, "a serializer is malformed");
    List<SerializerSnapshot> nested = new ArrayList<>();
    for (int left = in.readCount(6); left > 0; left--) {
      nested.add(read(in, depth + 1));
    }
    return nested;
  }

  /**
   * Each of three maps has a magic number, and entries of a name, an optional key and an optional
   * value.
   */
  private static void skipClassAndMaps(Input in) {
    in.discard(in.readShort());
    for (int map = 0; map < 3; map++) {
      in.discard(Long.BYTES);
      for (int left = in.readCount(4); left > 0; left--) {
        in.discard(in.readShort());
        for (int part = 0; part < 2; part++) {
          if (in.readBoolean()) {
            in.discard(in.readCount(1));
          }
        }
      }
    }
  }
}
