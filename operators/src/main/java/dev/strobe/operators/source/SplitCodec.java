package dev.strobe.operators.source;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.util.common.ReflectHelpers;

/**
 * Stores a source's splits without the text of its settings. A split names the setting instead, and
 * gets its value from the present code. So no password reaches a checkpoint, and a new one takes
 * effect.
 *
 * <pre>
 * byte 2, then the Java-serialized split, with a {@link Reference} in place of each setting
 * </pre>
 *
 * Format 1 has the whole split, as Beam serializes and compresses it, which never starts with 2.
 */
public final class SplitCodec implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int WITH_REFERENCES = 2;

  /** A shorter secret could be part of an unrelated text by chance. */
  private static final int SHORTEST_EMBEDDED_SECRET = 8;

  /** A setting by its path, and for a text that has it inside, what comes before and after it. */
  private record Reference(String path, String before, String after) implements Serializable {}

  private final String transform;
  private final Map<String, Object> valuesByPath = new HashMap<>();
  private final Map<String, Object> publicValuesByPath = new HashMap<>();
  private final IdentityHashMap<Object, String> pathsByIdentity = new IdentityHashMap<>();
  private final Map<Object, String> pathsByValue = new HashMap<>();
  private final List<TextSettings.Setting> secrets;

  /** The source must not have been used yet, since it may then hold what the next run's lacks. */
  public SplitCodec(String transform, Object source) {
    this.transform = transform;
    List<TextSettings.Setting> settings = TextSettings.of(source);
    for (TextSettings.Setting setting : settings) {
      valuesByPath.put(setting.path(), setting.value());
      publicValuesByPath.put(setting.path(), setting.withoutSecret());
    }
    // If a password equals the user's name, a new password must not change that name too.
    settings.stream()
        .filter(setting -> !setting.changesEachRun())
        .sorted(Comparator.comparing(TextSettings.Setting::isSecret))
        .forEach(
            setting -> {
              pathsByIdentity.putIfAbsent(setting.value(), setting.path());
              pathsByValue.putIfAbsent(setting.value(), setting.path());
            });
    this.secrets =
        settings.stream()
            .filter(setting -> setting.isSecret() && setting.value() instanceof String)
            .filter(setting -> setting.value().toString().length() >= SHORTEST_EMBEDDED_SECRET)
            .filter(setting -> setting.path().equals(pathsByValue.get(setting.value())))
            .toList();
  }

  byte[] encode(Object split) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(WITH_REFERENCES);
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object object) {
            return referenceTo(object);
          }
        }) {
      out.writeObject(split);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot serialize a split of \"" + transform + "\"", e);
    }
    return bytes.toByteArray();
  }

  /** Takes the settings out of a split of format 1. */
  byte[] renew(byte[] stored) {
    return stored[0] == WITH_REFERENCES ? stored : encode(decode(stored));
  }

  Object decode(byte[] stored) {
    if (stored[0] != WITH_REFERENCES) {
      return SerializableUtils.deserializeFromByteArray(stored, transform);
    }
    try (ObjectInputStream in = new Resolver(stored, valuesByPath)) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalArgumentException(
          "A split of \"%s\" cannot be read from the checkpoint. Resume with the version of the source that wrote it."
              .formatted(transform),
          e);
    }
  }

  /** A copy in which each secret is blank. */
  Object copyWithoutSecrets(Object source) {
    if (publicValuesByPath.equals(valuesByPath)) {
      return source;
    }
    try (ObjectInputStream in = new Resolver(encode(source), publicValuesByPath)) {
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
        // It is the path in a reference, which must not lead to a further one.
        return text;
      }
      path = path == null ? pathsByValue.get(text) : path;
      for (int i = 0; path == null && i < secrets.size(); i++) {
        String secret = secrets.get(i).value().toString();
        int start = text.indexOf(secret);
        if (start >= 0) {
          return new Reference(
              secrets.get(i).path(),
              text.substring(0, start),
              text.substring(start + secret.length()));
        }
      }
    }
    return path == null ? object : new Reference(path, "", "");
  }

  private static final class Resolver extends ObjectInputStream {
    private final Map<String, Object> valuesByPath;

    Resolver(byte[] stored, Map<String, Object> valuesByPath) throws IOException {
      super(new ByteArrayInputStream(stored, 1, stored.length - 1));
      this.valuesByPath = valuesByPath;
      enableResolveObject(true);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass type)
        throws IOException, ClassNotFoundException {
      try {
        return Class.forName(type.getName(), false, ReflectHelpers.findClassLoader());
      } catch (ClassNotFoundException e) {
        return super.resolveClass(type);
      }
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
      return value instanceof String ? reference.before() + value + reference.after() : value;
    }
  }
}
