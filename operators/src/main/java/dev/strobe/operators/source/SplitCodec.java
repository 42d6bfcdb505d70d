package dev.strobe.operators.source;

import dev.strobe.operators.beam.JobObjectInputStream;
import dev.strobe.operators.beam.SerialVersions;
import dev.strobe.operators.secrets.NamedSecrets;
import dev.strobe.operators.secrets.ObjectGraphs;
import dev.strobe.operators.secrets.StoredSecrets;
import dev.strobe.operators.secrets.TextSettings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.util.SerializableUtils;

/**
 * Stores a source's splits without the text of its settings. A split names the setting instead, and
 * gets its value from the present code. So no password reaches a checkpoint, and a new one takes
 * effect.
 *
 * <pre>
 * byte 2, then the Java-serialized split, with a {@link Reference} in place of each setting
 * </pre>
 *
 * {@link StoredSecrets} hides the secrets that a class serializes by itself. Format 1 has the whole
 * split, as Beam serializes and compresses it, which never starts with 2.
 */
public final class SplitCodec implements Serializable {
  private static final int WITH_REFERENCES = 2;

  /** Names a setting by its path. */
  private record Reference(String path) implements Serializable {}

  private final String transform;
  private final Map<String, Object> valuesByPath = new HashMap<>();
  private final Map<String, Object> publicValuesByPath = new HashMap<>();
  private final IdentityHashMap<Object, String> pathsByIdentity = new IdentityHashMap<>();
  private final Map<Object, String> pathsByValue = new HashMap<>();
  private final StoredSecrets selfSerialized;
  private final NamedSecrets namedSecrets;

  /** The source must be unused, since a used one may hold values that the next run's lacks. */
  public SplitCodec(String transform, Object source) {
    this(transform, TextSettings.of(source));
  }

  SplitCodec(String transform, List<TextSettings.Setting> settings) {
    this.transform = transform;
    this.selfSerialized = new StoredSecrets(transform, settings);
    this.namedSecrets = new NamedSecrets(transform, settings);
    for (TextSettings.Setting setting : settings) {
      valuesByPath.put(setting.path(), setting.value());
      publicValuesByPath.put(setting.path(), setting.withoutSecret());
    }
    // If a password equals the user's name, a new password must not change that name too.
    settings.stream()
        .filter(
            setting ->
                !setting.changesEachRun() && setting.location() == TextSettings.Location.FIELD)
        .sorted(Comparator.comparing(TextSettings.Setting::isSecret))
        .forEach(
            setting -> {
              pathsByIdentity.putIfAbsent(setting.value(), setting.path());
              // Nor must it change a table's name that equals it by chance.
              if (!setting.isSecret() || !selfSerialized.mayOccurByChance(setting.value())) {
                pathsByValue.putIfAbsent(setting.value(), setting.path());
              }
            });
  }

  /** Returns the coder with which the source's checkpoint marks are stored. */
  <MarkT extends UnboundedSource.CheckpointMark> Coder<MarkT> forMarks(
      UnboundedSource<?, MarkT> split) {
    Coder<MarkT> own = split.getCheckpointMarkCoder();
    // A source that keeps no position may have no coder.
    return own == null ? own : selfSerialized.hideFrom(own);
  }

  byte[] encode(Object split) {
    try {
      return selfSerialized.encode(split, new WithReferences());
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot serialize a split of \"" + transform + "\"", e);
    }
  }

  /** Rewrites a split of format 1 with references in place of its settings. */
  byte[] renew(byte[] stored) {
    return stored[0] == WITH_REFERENCES ? stored : encode(decode(stored));
  }

  Object decode(byte[] stored) {
    if (stored[0] != WITH_REFERENCES) {
      return SerializableUtils.deserializeFromByteArray(stored, transform);
    }
    try {
      Object split = selfSerialized.decode(SerialVersions.renew(stored), new WithReferences());
      namedSecrets.renewIn(split);
      return split;
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "A split of \"%s\" cannot be read from the checkpoint. Resume with the version of the source that wrote it."
              .formatted(transform),
          e);
    }
  }

  /** Returns a copy of the source in which each secret is blank. */
  Object copyWithoutSecrets(Object source) {
    if (publicValuesByPath.equals(valuesByPath)) {
      return source;
    }
    try (ObjectInputStream in =
        new Resolver(
            selfSerialized.encodeToCompare(source, new WithReferences()), publicValuesByPath)) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException | RuntimeException e) {
      // A class may check its credentials as it is read. Only digests are taken of the result.
      return source;
    }
  }

  private Object referenceTo(Object object) {
    String path = pathsByIdentity.get(object);
    if (object instanceof String text) {
      if (valuesByPath.containsKey(text)) {
        // This string is a reference's own path, which must not be replaced in turn.
        return text;
      }
      path = path == null ? pathsByValue.get(text) : path;
    }
    return path == null ? object : new Reference(path);
  }

  private final class WithReferences implements StoredSecrets.Form<Object> {
    @Override
    public byte[] write(Object split) throws IOException {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      bytes.write(WITH_REFERENCES);
      ObjectGraphs.serialize(split, SplitCodec.this::referenceTo, bytes);
      return bytes.toByteArray();
    }

    @Override
    public Object read(byte[] stored) throws IOException {
      try (ObjectInputStream in = new Resolver(stored, valuesByPath)) {
        return in.readObject();
      } catch (ClassNotFoundException e) {
        throw new IOException(e);
      }
    }
  }

  private static final class Resolver extends JobObjectInputStream {
    private final Map<String, Object> valuesByPath;

    Resolver(byte[] stored, Map<String, Object> valuesByPath) throws IOException {
      super(new ByteArrayInputStream(stored, 1, stored.length - 1));
      this.valuesByPath = valuesByPath;
      enableResolveObject(true);
    }

    @Override
    protected Object resolveObject(Object object) throws IOException {
      if (!(object instanceof Reference reference)) {
        return object;
      }
      Object value = valuesByPath.get(reference.path());
      if (value == null) {
        throw new InvalidObjectException("The source no longer sets " + reference.path());
      }
      return value;
    }
  }
}
