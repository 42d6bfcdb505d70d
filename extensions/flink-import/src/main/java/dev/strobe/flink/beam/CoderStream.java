package dev.strobe.flink.beam;

import dev.strobe.operators.beam.JobObjectInputStream;
import dev.strobe.operators.element.ByteSource;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.io.StreamCorruptedException;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.util.common.ReflectHelpers;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyError;
import org.xerial.snappy.SnappyInputStream;

/**
 * Deserializes a saved coder with today's classes, whatever their serialVersionUIDs. The result
 * describes the saved bytes. Whether the job can read them is for {@link SavedCoders} to find.
 */
final class CoderStream extends JobObjectInputStream {
  private static final int MAX_BYTES = 64 << 20;
  private static final int MAX_DEPTH = 400;
  private static final int MAX_REFERENCES = 1_000_000;

  /** A hash table has more slots than entries, and each entry takes at least a byte. */
  private static final int SLOTS_PER_BYTE = 4;

  /** Where the coders of WindowedValues were in Beam 2.62. */
  private static final String OLD_ELEMENTS = "org.apache.beam.sdk.util.WindowedValue$";

  private static final String NEW_ELEMENTS = "org.apache.beam.sdk.values.WindowedValues$";

  private final ByteSource source;
  private final boolean schemasOnly;
  private final UnaryOperator<SchemaCoder<?>> replacement;
  private final Map<Class<?>, ObjectStreamClass> classes = new HashMap<>();
  private final Set<Object> replacements = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean exceedsLimits;

  /**
   * A saved coder.
   *
   * @param classes how each class that it names was declared when it was saved
   * @param schemasOnly whether it lacks lambdas, and has rows in place of the user's objects
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Saved(
      Coder<?> coder, Map<Class<?>, ObjectStreamClass> classes, boolean schemasOnly, byte[] bytes) {
    /** Loads the coder again, with another in place of each SchemaCoder. */
    Coder<?> with(UnaryOperator<SchemaCoder<?>> replacement)
        throws IOException, ClassNotFoundException {
      return load(bytes, schemasOnly, replacement).coder();
    }
  }

  private CoderStream(
      ByteSource source, boolean schemasOnly, UnaryOperator<SchemaCoder<?>> replacement)
      throws IOException {
    super(source);
    this.source = source;
    this.schemasOnly = schemasOnly;
    this.replacement = replacement;
    enableResolveObject(true);
    setObjectInputFilter(this::limit);
  }

  /** Takes the bytes of the serializer that Flink's runner puts around a coder. */
  static Saved load(byte[] compressed) throws IOException, ClassNotFoundException {
    byte[] serializer = uncompress(compressed);
    try {
      return load(serializer, false, same -> same);
    } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError e) {
      return load(serializer, true, same -> same);
    }
  }

  private static byte[] uncompress(byte[] compressed) throws StreamCorruptedException {
    try (InputStream in = new SnappyInputStream(new ByteArrayInputStream(compressed))) {
      return in.readNBytes(MAX_BYTES);
    } catch (IOException | RuntimeException | SnappyError | OutOfMemoryError e) {
      // Snappy allocates whatever length it reads.
      StreamCorruptedException damaged = new StreamCorruptedException(e.toString());
      damaged.initCause(e);
      throw damaged;
    }
  }

  private static Saved load(
      byte[] serializer, boolean schemasOnly, UnaryOperator<SchemaCoder<?>> replacement)
      throws IOException, ClassNotFoundException {
    try (CoderStream in = new CoderStream(new ByteSource(serializer), schemasOnly, replacement)) {
      try {
        if (in.readObject() instanceof Coder<?> coder) {
          return new Saved(coder, in.classes, schemasOnly, serializer);
        }
      } catch (IOException e) {
        if (!in.exceedsLimits) {
          throw e;
        }
      }
      throw new StreamCorruptedException("it is no coder");
    }
  }

  private ObjectInputFilter.Status limit(ObjectInputFilter.FilterInfo info) {
    exceedsLimits |=
        info.depth() > MAX_DEPTH
            || info.references() > MAX_REFERENCES
            || info.arrayLength() > (long) SLOTS_PER_BYTE * source.array().length;
    if (exceedsLimits) {
      return ObjectInputFilter.Status.REJECTED;
    }
    ObjectInputFilter ofJvm = ObjectInputFilter.Config.getSerialFilter();
    return ofJvm == null ? ObjectInputFilter.Status.UNDECIDED : ofJvm.checkInput(info);
  }

  @Override
  protected Class<?> resolveClass(ObjectStreamClass type)
      throws IOException, ClassNotFoundException {
    refuseRunner(type.getName());
    return super.resolveClass(type);
  }

  @Override
  protected @Nullable Object resolveObject(@Nullable Object object) {
    // Only once: the stand-in for a serializer resolves to a coder that has been here before.
    if (object instanceof SchemaCoder<?> schemaCoder && !replacements.contains(schemaCoder)) {
      SchemaCoder<?> replaced = replacement.apply(schemaCoder);
      replacements.add(replaced);
      return replaced;
    }
    return object;
  }

  private static void refuseRunner(String name) throws ClassNotFoundException {
    // A job may still bring these. Reading the runner's options would reconfigure file systems.
    if (name.startsWith("org.apache.flink.") || name.startsWith("org.apache.beam.runners.")) {
      throw new ClassNotFoundException(name);
    }
  }

  @Override
  protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
    ByteSource header = new ByteSource(source.array(), source.position(), source.array().length);
    ObjectStreamClass saved = super.readClassDescriptor();
    ObjectStreamClass today;
    try {
      today = ObjectStreamClass.lookup(replacementOf(saved));
    } catch (ClassNotFoundException e) {
      return saved;
    }
    if (today == null) {
      return saved;
    }
    classes.put(today.forClass(), saved);
    if (today.getName().equals(saved.getName())
        && today.getSerialVersionUID() == saved.getSerialVersionUID()) {
      return saved;
    }
    header.take((header.readByte() << Byte.SIZE | header.readByte()) + Long.BYTES);
    return describe(today, header.readByte(), saved.getFields());
  }

  private Class<?> replacementOf(ObjectStreamClass saved) throws ClassNotFoundException {
    String name = saved.getName();
    Class<?> standIn = StandIns.FOR_FLINK.getOrDefault(name, StandIns.forFieldType(saved));
    if (standIn == null && schemasOnly) {
      standIn = StandIns.FOR_SCHEMAS.get(name);
    }
    if (standIn != null) {
      return standIn;
    }
    refuseRunner(name);
    return Class.forName(
        name.replace(OLD_ELEMENTS, NEW_ELEMENTS), false, ReflectHelpers.findClassLoader());
  }

  /**
   * Only a stream can make a descriptor that has today's name and version, but the saved fields.
   */
  private static ObjectStreamClass describe(
      ObjectStreamClass today, int flags, ObjectStreamField[] fields)
      throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeShort(STREAM_MAGIC);
    out.writeShort(STREAM_VERSION);
    out.writeByte(TC_CLASSDESC);
    out.writeUTF(today.getName());
    out.writeLong(today.getSerialVersionUID());
    out.writeByte(flags);
    out.writeShort(fields.length);
    for (ObjectStreamField field : fields) {
      out.writeByte(field.getTypeCode());
      out.writeUTF(field.getName());
      if (!field.isPrimitive()) {
        out.writeByte(TC_STRING);
        out.writeUTF(field.getTypeString());
      }
    }
    out.writeByte(TC_ENDBLOCKDATA);
    out.writeByte(TC_NULL);
    try (ObjectInputStream in = new DescriptorStream(bytes.toByteArray(), today.forClass())) {
      return (ObjectStreamClass) in.readObject();
    }
  }

  private static final class DescriptorStream extends ObjectInputStream {
    private final Class<?> type;

    DescriptorStream(byte[] bytes, Class<?> type) throws IOException {
      super(new ByteArrayInputStream(bytes));
      this.type = type;
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass unused) {
      return type;
    }
  }
}
