package dev.strobe.flink.format;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the header of a state file says of one state.
 *
 * @param namespaces the serializer of the namespaces, which only keyed state has
 */
record Declaration(StateInfo state, @Nullable SerializerSnapshot namespaces) {
  private static final int KEYED = 0;
  private static final int OPERATOR_LIST = 1;
  private static final int BROADCAST = 2;
  private static final int TIMERS = 3;

  /**
   * Reads a declaration.
   *
   * @param known the operator's states by name, so that all of its subtasks share one object each
   */
  static Declaration read(Input in, Map<String, StateInfo> known) {
    String name = in.readUtf();
    int type = in.readInt();
    Map<String, String> options = new HashMap<>();
    for (int left = in.readCount(4); left > 0; left--) {
      options.put(in.readUtf(), in.readUtf());
    }
    Map<String, SerializerSnapshot> serializers = new HashMap<>();
    for (int left = in.readCount(12); left > 0; left--) {
      serializers.put(in.readUtf(), SerializerSnapshot.read(in));
    }
    SerializerSnapshot values = serializers.get("VALUE_SERIALIZER");
    SerializerSnapshot keys = serializers.get("KEY_SERIALIZER");
    if (values == null) {
      throw in.section().damaged("a state has no serializer");
    }
    StateInfo state =
        switch (type) {
          case KEYED -> keyed(in, name, options.getOrDefault("KEYED_STATE_TYPE", ""), values);
          case OPERATOR_LIST -> new StateInfo(name, StateInfo.Kind.LIST, null, values.info());
          case BROADCAST ->
              new StateInfo(
                  name, StateInfo.Kind.MAP, keys == null ? null : keys.info(), values.info());
          case TIMERS -> new StateInfo(name, StateInfo.Kind.TIMERS, null, values.info());
          default -> throw in.section().damaged("a state is of an unknown kind");
        };
    StateInfo shared = known.computeIfAbsent(name, unused -> state);
    in.check(shared.kind() == state.kind(), "subtasks disagree on the kind of a state");
    return new Declaration(shared, serializers.get("NAMESPACE_SERIALIZER"));
  }

  private static StateInfo keyed(Input in, String name, String type, SerializerSnapshot values) {
    int parts = values.nested().size();
    if (type.equals("VALUE") && parts == 0) {
      return new StateInfo(name, StateInfo.Kind.VALUE, null, values.info());
    }
    if (type.equals("LIST") && parts == 1) {
      return new StateInfo(name, StateInfo.Kind.LIST, null, values.nested().get(0).info());
    }
    if (type.equals("MAP") && parts == 2) {
      return new StateInfo(
          name, StateInfo.Kind.MAP, values.nested().get(0).info(), values.nested().get(1).info());
    }
    throw SerializerSnapshot.foreign(in, values.info().snapshotClass());
  }
}
