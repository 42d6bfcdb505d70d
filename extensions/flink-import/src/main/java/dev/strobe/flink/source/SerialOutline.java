package dev.strobe.flink.source;

import static java.io.ObjectStreamConstants.SC_BLOCK_DATA;
import static java.io.ObjectStreamConstants.SC_EXTERNALIZABLE;
import static java.io.ObjectStreamConstants.SC_WRITE_METHOD;
import static java.io.ObjectStreamConstants.STREAM_MAGIC;
import static java.io.ObjectStreamConstants.STREAM_VERSION;
import static java.io.ObjectStreamConstants.TC_ARRAY;
import static java.io.ObjectStreamConstants.TC_BLOCKDATA;
import static java.io.ObjectStreamConstants.TC_BLOCKDATALONG;
import static java.io.ObjectStreamConstants.TC_CLASS;
import static java.io.ObjectStreamConstants.TC_CLASSDESC;
import static java.io.ObjectStreamConstants.TC_ENDBLOCKDATA;
import static java.io.ObjectStreamConstants.TC_ENUM;
import static java.io.ObjectStreamConstants.TC_LONGSTRING;
import static java.io.ObjectStreamConstants.TC_NULL;
import static java.io.ObjectStreamConstants.TC_OBJECT;
import static java.io.ObjectStreamConstants.TC_PROXYCLASSDESC;
import static java.io.ObjectStreamConstants.TC_REFERENCE;
import static java.io.ObjectStreamConstants.TC_STRING;
import static java.io.ObjectStreamConstants.baseWireHandle;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StreamCorruptedException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The class names and field values of a Java-serialized object, read without any of its classes.
 * Most of Beam's sources cannot be deserialized by a later Beam, and their marks are all we need.
 */
final class SerialOutline {
  static final int MAX_DEPTH = 500;

  /** Bounds the work that going back may cause. */
  private static final int STEPS_PER_BYTE = 16;

  /** An object. A field holds a node, a string, an enum's name, bytes, a whole number or null. */
  static final class Node {
    final String className;
    final Map<String, @Nullable Object> fields = new HashMap<>();

    private Node(String className) {
      this.className = className;
    }
  }

  private static final class Descriptor {
    String name = "";
    int flags;
    final Map<String, Character> fieldTypes = new LinkedHashMap<>();
    @Nullable Descriptor parent;
    boolean complete;
  }

  private final ByteBuffer in;
  private final List<@Nullable Object> handles = new ArrayList<>();
  private final Node root;
  private long stepsLeft;

  /** Reads the object at the start of the bytes. */
  SerialOutline(byte[] bytes) throws IOException {
    this.in = ByteBuffer.wrap(bytes);
    this.stepsLeft = (long) bytes.length * STEPS_PER_BYTE;
    try {
      if (in.getShort() != STREAM_MAGIC
          || in.getShort() != STREAM_VERSION
          || !(read(0) instanceof Node node)) {
        throw damaged();
      }
      this.root = node;
    } catch (BufferUnderflowException e) {
      throw damaged();
    }
  }

  Node root() {
    return root;
  }

  /** The number of bytes that the object takes. */
  int length() {
    return in.position();
  }

  /** The objects of a class, in the order in which they were written. */
  List<Node> objectsOf(String className) {
    return handles.stream()
        .flatMap(
            each ->
                each instanceof Node node && node.className.equals(className)
                    ? Stream.of(node)
                    : Stream.empty())
        .toList();
  }

  private @Nullable Object read(int depth) throws IOException {
    if (depth > MAX_DEPTH || --stepsLeft < 0) {
      throw new IOException("a serialized object is nested too deeply");
    }
    byte tag = in.get();
    return switch (tag) {
      case TC_NULL -> null;
      case TC_REFERENCE -> {
        int handle = in.getInt() - baseWireHandle;
        if (handle < 0 || handle >= handles.size()) {
          throw damaged();
        }
        yield handles.get(handle);
      }
      case TC_STRING -> remember(readName());
      case TC_LONGSTRING -> remember(new String(take(in.getLong()), UTF_8));
      case TC_CLASSDESC, TC_PROXYCLASSDESC -> readDescriptor(tag == TC_PROXYCLASSDESC, depth + 1);
      case TC_CLASS -> remember(readType(depth + 1).name);
      case TC_ENUM -> {
        Descriptor unused = readType(depth + 1);
        int handle = handles.size();
        handles.add(null);
        Object name = read(depth + 1);
        handles.set(handle, name);
        yield name;
      }
      case TC_ARRAY -> readArray(depth + 1);
      case TC_OBJECT -> {
        Descriptor type = readType(depth + 1);
        Node node = remember(new Node(type.name));
        readData(type, node, depth + 1);
        yield node;
      }
      default -> throw damaged();
    };
  }

  private Descriptor readType(int depth) throws IOException {
    if (read(depth) instanceof Descriptor type && type.complete) {
      return type;
    }
    throw damaged();
  }

  private Descriptor readDescriptor(boolean proxy, int depth) throws IOException {
    Descriptor type = remember(new Descriptor());
    if (proxy) {
      for (int left = in.getInt(); left > 0; left--) {
        type.name = readName();
      }
    } else {
      type.name = readName();
      long unusedVersion = in.getLong();
      type.flags = in.get();
      for (int left = in.getShort(); left > 0; left--) {
        char code = (char) in.get();
        type.fieldTypes.put(readName(), code);
        if (code == 'L' || code == '[') {
          read(depth);
        }
      }
    }
    skipCustomData(depth);
    if (read(depth) instanceof Descriptor parent) {
      if (!parent.complete) {
        throw damaged();
      }
      type.parent = parent;
    }
    type.complete = true;
    return type;
  }

  private @Nullable Object readArray(int depth) throws IOException {
    String type = readType(depth).name;
    int length = in.getInt();
    if (type.equals("[B")) {
      return remember(take(length));
    }
    if (type.length() < 2 || length > in.remaining()) {
      throw damaged();
    }
    handles.add(null);
    for (int i = 0; i < length; i++) {
      readValue(type.charAt(1), depth);
    }
    return null;
  }

  private void readData(Descriptor type, Node node, int depth) throws IOException {
    if (depth > MAX_DEPTH || --stepsLeft < 0) {
      throw damaged();
    }
    if ((type.flags & SC_EXTERNALIZABLE) != 0) {
      if ((type.flags & SC_BLOCK_DATA) == 0) {
        throw damaged();
      }
      skipCustomData(depth);
      return;
    }
    if (type.parent != null) {
      readData(type.parent, node, depth + 1);
    }
    if ((type.flags & SC_WRITE_METHOD) == 0) {
      readFields(type, node, depth);
      return;
    }
    int position = in.position();
    int known = handles.size();
    try {
      readFields(type, node, depth);
      skipCustomData(depth);
    } catch (StreamCorruptedException | BufferUnderflowException e) {
      // Nothing in the stream says whether a class's writeObject has written its fields.
      in.position(position);
      handles.subList(known, handles.size()).clear();
      skipCustomData(depth);
    }
  }

  private void readFields(Descriptor type, Node node, int depth) throws IOException {
    for (Map.Entry<String, Character> field : type.fieldTypes.entrySet()) {
      node.fields.put(field.getKey(), readValue(field.getValue(), depth));
    }
  }

  private @Nullable Object readValue(char code, int depth) throws IOException {
    return switch (code) {
      case 'L', '[' -> read(depth);
      case 'B', 'Z' -> Long.valueOf(in.get());
      case 'C', 'S' -> Long.valueOf(in.getShort());
      case 'I', 'F' -> Long.valueOf(in.getInt());
      case 'J', 'D' -> Long.valueOf(in.getLong());
      default -> throw damaged();
    };
  }

  private void skipCustomData(int depth) throws IOException {
    for (byte tag = in.get(); tag != TC_ENDBLOCKDATA; tag = in.get()) {
      if (tag == TC_BLOCKDATA || tag == TC_BLOCKDATALONG) {
        take(tag == TC_BLOCKDATA ? Byte.toUnsignedInt(in.get()) : in.getInt());
      } else {
        in.position(in.position() - 1);
        read(depth);
      }
    }
  }

  private String readName() throws IOException {
    return new String(take(Short.toUnsignedInt(in.getShort())), UTF_8);
  }

  private byte[] take(long length) throws IOException {
    if (length < 0 || length > in.remaining()) {
      throw damaged();
    }
    stepsLeft -= length;
    byte[] bytes = new byte[(int) length];
    in.get(bytes);
    return bytes;
  }

  private <T> T remember(T value) {
    handles.add(value);
    return value;
  }

  private static StreamCorruptedException damaged() {
    return new StreamCorruptedException("a serialized object is damaged");
  }
}
