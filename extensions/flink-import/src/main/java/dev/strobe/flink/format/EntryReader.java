package dev.strobe.flink.format;

import static java.util.Objects.requireNonNull;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the entries of one key group. Each is a composite key and a value, both after their
 * lengths. The composite key has the key group, the key, the namespace and any map key. Its first
 * bit marks the last entry of a state.
 */
final class EntryReader {
  private static final byte[] NONE = new byte[0];
  private static final int LAST_OF_STATE = 0x80;

  private final Input in;
  private final int keyGroup;
  private final int maxParallelism;
  private final boolean hasFlinkKeys;
  private final boolean hasKryoKeys;
  private ByteBuffer composite = ByteBuffer.allocate(256);

  // Neighbours often have the same key or namespace, which then is not decoded again.
  private byte @Nullable [] lastKey;
  private byte[] lastNamespaceBytes = NONE;
  private String lastNamespace = "";

  EntryReader(Input in, int keyGroup, int maxParallelism, String keyKind) {
    this.in = in;
    this.keyGroup = keyGroup;
    this.maxParallelism = maxParallelism;
    this.hasFlinkKeys = keyKind.equals(SerializerSnapshot.FLINK_KEY);
    this.hasKryoKeys = keyKind.equals(SerializerSnapshot.KRYO);
  }

  void readRun(Declaration declared, Consumer<KeyedEntry> action) {
    boolean hasNamespace =
        !requireNonNull(declared.namespaces()).kind().equals(SerializerSnapshot.NO_NAMESPACE);
    boolean last;
    do {
      last = readCompositeKey();
      action.accept(entry(declared.state(), hasNamespace));
    } while (!last);
  }

  void skipRun() {
    boolean last;
    do {
      last = readCompositeKey();
      in.discard(in.readCount(1));
    } while (!last);
  }

  /** Returns whether the entry is the last of its state. */
  private boolean readCompositeKey() {
    int length = in.readCount(1);
    in.check(length > 2, "a key is too short");
    if (length > composite.capacity()) {
      composite = ByteBuffer.wrap(in.readBytes(length));
    } else {
      in.readFully(composite.array(), 0, length);
      composite.clear().limit(length);
    }
    int first = composite.get() & 0xff;
    int group = first & ~LAST_OF_STATE;
    if (maxParallelism > 128) {
      group = group << 8 | (composite.get() & 0xff);
    }
    in.check(group == keyGroup, "an entry is in the wrong key group");
    return first >= LAST_OF_STATE;
  }

  private KeyedEntry entry(StateInfo state, boolean hasNamespace) {
    byte[] key;
    String namespace = "";
    try {
      int start = composite.position();
      key = hasKryoKeys ? checked(KryoKeys.read(composite)) : readKey();
      if (hasNamespace) {
        skipLengthOfPartFrom(start);
        start = composite.position();
        namespace = readNamespace();
        skipLengthOfPartFrom(start);
      } else {
        in.check(composite.get() == 0, "a key is malformed");
      }
    } catch (SavepointException e) {
      throw e;
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw in.section().damaged("a key is malformed");
    }
    int length = in.readCount(1);
    if (state.kind() != StateInfo.Kind.MAP) {
      in.check(!composite.hasRemaining(), "a key is malformed");
      return new KeyedEntry(state, key, namespace, NONE, in.readBytes(length));
    }
    byte[] mapKey = Arrays.copyOfRange(composite.array(), composite.position(), composite.limit());
    boolean isNull = in.readBoolean();
    byte[] value = in.readBytes(length - 1L);
    return new KeyedEntry(state, key, namespace, mapKey, isNull ? null : value);
  }

  private byte[] readKey() {
    int length = FlinkStrings.varInt(composite);
    in.check(length >= 0 && length <= composite.remaining(), "a key is malformed");
    if (lastKey != null && lastKey.length == length && skipIfNext(lastKey)) {
      return lastKey;
    }
    byte[] key = new byte[length];
    composite.get(key);
    return checked(key);
  }

  private byte[] checked(byte[] key) {
    in.check(
        KeyGroups.of(key, hasFlinkKeys, maxParallelism) == keyGroup,
        "a key does not belong to its key group");
    lastKey = key;
    return key;
  }

  private String readNamespace() {
    if (lastNamespaceBytes.length == 0 || !skipIfNext(lastNamespaceBytes)) {
      int start = composite.position();
      lastNamespace = FlinkStrings.read(composite);
      lastNamespaceBytes = Arrays.copyOfRange(composite.array(), start, composite.position());
    }
    return lastNamespace;
  }

  private boolean skipIfNext(byte[] bytes) {
    int start = composite.position();
    int end = start + bytes.length;
    if (end > composite.limit()
        || !Arrays.equals(composite.array(), start, end, bytes, 0, bytes.length)) {
      return false;
    }
    composite.position(end);
    return true;
  }

  /** Where both the key and the namespace vary in length, Flink puts its length after each. */
  private void skipLengthOfPartFrom(int start) {
    for (int length = composite.position() - start; length != 0; length >>>= 8) {
      in.check(composite.get() == (byte) length, "a key is malformed");
    }
  }
}
