package dev.strobe.flink.source;

import dev.strobe.operators.beam.JobObjectInputStream;
import dev.strobe.operators.beam.SerialVersions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectStreamClass;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.io.Source;
import org.jspecify.annotations.Nullable;

/** Deserializes saved sources within limits, and without the classes of Flink's runner. */
final class SourceInput extends JobObjectInputStream {
  private static final String RUNNER = "org.apache.beam.runners.flink.";

  /** A hash table may be somewhat larger than the bytes of its entries. */
  private static final int ARRAY_SLOTS_PER_BYTE = 8;

  private final List<Source<?>> sources = new ArrayList<>();
  private @Nullable ClassNotFoundException missing;

  private SourceInput(byte[] bytes) throws IOException {
    super(new ByteArrayInputStream(SerialVersions.renew(bytes)));
    enableResolveObject(true);
    ObjectInputFilter limits =
        info ->
            info.depth() > SerialOutline.MAX_DEPTH
                    || info.arrayLength() > (long) bytes.length * ARRAY_SLOTS_PER_BYTE
                ? ObjectInputFilter.Status.REJECTED
                : ObjectInputFilter.Status.UNDECIDED;
    setObjectInputFilter(ObjectInputFilter.merge(limits, getObjectInputFilter()));
  }

  /** Returns the serialized source, or the sources of all splits in the serialized object. */
  static List<Source<?>> sourcesIn(byte[] bytes) throws IOException {
    try (SourceInput in = new SourceInput(bytes)) {
      try {
        if (in.readObject() instanceof Source<?> source) {
          return List.of(source);
        }
      } catch (ClassNotFoundException e) {
        // Java reads on past the runner's own classes, so the splits within them have been seen.
        if (in.missing != null) {
          throw new IOException("the class " + in.missing.getMessage() + " is missing", e);
        }
      }
      return in.sources;
    } catch (RuntimeException | LinkageError e) {
      throw new IOException(e.toString(), e);
    }
  }

  @Override
  protected Class<?> resolveClass(ObjectStreamClass type)
      throws IOException, ClassNotFoundException {
    if (type.getName().equals(FlinkSourceSplit.ORIGINAL)) {
      return FlinkSourceSplit.class;
    }
    if (type.getName().startsWith(RUNNER)) {
      throw new ClassNotFoundException(type.getName());
    }
    try {
      return super.resolveClass(type);
    } catch (ClassNotFoundException e) {
      missing = e;
      throw e;
    }
  }

  @Override
  protected Object resolveObject(Object object) {
    if (object instanceof FlinkSourceSplit split) {
      sources.add(Objects.requireNonNull(split.beamSplitSource));
    }
    return object;
  }
}
