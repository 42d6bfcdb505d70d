package dev.strobe.operators.secrets;

import dev.strobe.operators.layout.Fields;
import dev.strobe.operators.layout.Fingerprint;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.jspecify.annotations.Nullable;

/** Finds the strings among a source's settings, and tells which of them are secrets. */
public final class TextSettings {
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(?i)passw(or)?d|passphrase|pwd|pass$|secret|credential|jaas|authorization"
              + "|(?<!start|end|resume|page|next|continuation|partition)token$"
              + "|(api|access|private|account|signing|keystore)[._-]?key");

  /** A password in an address, after the user's name or as a parameter. */
  private static final Pattern SECRET_IN_ADDRESS =
      Pattern.compile(
          "(?i)(?<=://[^/:@\\s]{0,100}:)[^/@\\s]+(?=@)"
              + "|(?<=[?&;][\\w-]{0,30}(?:password|pwd|secret|token|apikey|api_key|sig)=)[^&;\\s]+");

  private static final List<Class<?>> WITHOUT_SETTINGS =
      List.of(
          Coder.class,
          Schema.class,
          TypeDescriptor.class,
          TupleTag.class,
          PCollectionView.class,
          Enum.class);

  private static final int MAX_DEPTH = 100;

  /** Where a setting is kept. Only a {@code FIELD} is serialized as an object of its own. */
  public enum Location {
    FIELD,
    TRANSIENT_FIELD,
    CONFIGURATION
  }

  /**
   * One setting.
   *
   * @param path the fields, keys and indexes that lead to it, as in {@code /config/password}
   * @param value a string, or for a secret also an array of characters or bytes
   * @param hasSecretName whether the name of a field or key on its path says that it is a secret
   * @param changesEachRun whether it is a random id or the time, whose first value is to be kept
   */
  public record Setting(
      String path, Object value, boolean hasSecretName, boolean changesEachRun, Location location)
      implements Serializable {
    public Object withoutSecret() {
      if (value instanceof String text) {
        return hasSecretName ? "secret" : withoutPasswords(text);
      }
      return value instanceof char[] ? new char[0] : new byte[0];
    }

    /** The same value under another path. */
    public Setting at(String otherPath) {
      return new Setting(otherPath, value, hasSecretName, false, location);
    }

    public boolean isSecret() {
      return hasSecretName || SECRET_IN_ADDRESS.matcher(value.toString()).find();
    }
  }

  private final List<Setting> found = new ArrayList<>();
  private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());

  private final boolean skipsUnreadable;

  private TextSettings(boolean skipsUnreadable) {
    this.skipsUnreadable = skipsUnreadable;
  }

  public static List<Setting> of(Object source) {
    TextSettings settings = new TextSettings(false);
    settings.visit(List.of(), source, false);
    return settings.found;
  }

  /** Starts each path with the name. */
  static List<Setting> under(String name, Object source) {
    return of(Map.of(name, source));
  }

  /** As {@link #under}, but a part that cannot be read is left out, and the search goes on. */
  static List<Setting> readableUnder(String name, Object owner) {
    TextSettings settings = new TextSettings(true);
    settings.visit(List.of(name), owner, false);
    return settings.found;
  }

  static boolean isSecretName(String name) {
    return SECRET_NAME.matcher(name).find();
  }

  public static String withoutPasswords(String text) {
    return SECRET_IN_ADDRESS.matcher(text).replaceAll("");
  }

  public static Optional<String> passwordIn(String address) {
    return SECRET_IN_ADDRESS.matcher(address).results().map(MatchResult::group).findFirst();
  }

  private void visit(List<String> path, @Nullable Object value, boolean perRun) {
    try {
      search(path, value, perRun);
    } catch (RuntimeException | LinkageError unreadable) {
      if (!skipsUnreadable) {
        throw unreadable;
      }
    }
  }

  private void search(List<String> path, @Nullable Object value, boolean perRun) {
    if (value instanceof String || value instanceof char[] || value instanceof byte[]) {
      add(path, value, perRun);
    } else if (value == null
        || path.size() > MAX_DEPTH
        || WITHOUT_SETTINGS.stream().anyMatch(type -> type.isInstance(value))
        || !visited.add(value)) {
      return;
    } else if (Configurations.isConfiguration(value)) {
      Configurations.entriesOf(value)
          .forEach((key, text) -> addIfSecret(child(path, key), text, Location.CONFIGURATION));
    } else if (value instanceof Map<?, ?> map) {
      map.entrySet().stream()
          .filter(entry -> entry.getKey() instanceof String || entry.getKey() instanceof Enum)
          .sorted(Comparator.comparing(entry -> entry.getKey().toString()))
          .forEach(entry -> visit(child(path, entry.getKey()), entry.getValue(), perRun));
    } else if (value instanceof Set<?> set) {
      // The order of a hash table may differ from one JVM to the next.
      visitAll(path, set.stream().filter(String.class::isInstance).sorted().toList(), perRun);
    } else if (value instanceof Collection<?> items) {
      visitAll(path, items, perRun);
    } else if (value instanceof Object[] items) {
      visitAll(path, Arrays.asList(items), perRun);
    } else if (value instanceof URI || value instanceof Pattern) {
      // It is serialized as this very string.
      add(path, value.toString(), perRun);
    } else {
      Set<String> names = new HashSet<>();
      for (Field field : Fields.of(value.getClass())) {
        Object member = Fields.valueOf(field, value);
        String name = field.getName();
        while (!names.add(name)) {
          name = "super." + name;
        }
        List<String> longer = child(path, name);
        if (!Modifier.isTransient(field.getModifiers()) || Configurations.isConfiguration(member)) {
          visit(longer, member, perRun || Fingerprint.changesEachRun(field));
        } else if (member instanceof String text) {
          // Its class may serialize it by itself.
          addIfSecret(longer, text, Location.TRANSIENT_FIELD);
        }
      }
    }
  }

  private void visitAll(List<String> path, Collection<?> items, boolean perRun) {
    int index = 0;
    for (Object item : items) {
      // A source may hold millions of encoded elements, none of which is a setting.
      if (!(item instanceof byte[])) {
        visit(child(path, index++), item, perRun);
      }
    }
  }

  private void add(List<String> path, Object value, boolean perRun) {
    boolean secret = path.stream().anyMatch(TextSettings::isSecretName);
    if (value instanceof String text ? !text.isEmpty() : secret) {
      boolean changes =
          perRun || (!secret && value instanceof String text && Fingerprint.changesEachRun(text));
      found.add(new Setting("/" + String.join("/", path), value, secret, changes, Location.FIELD));
    }
  }

  private void addIfSecret(List<String> path, String text, Location location) {
    boolean named = isSecretName(path.get(path.size() - 1));
    Setting setting = new Setting("/" + String.join("/", path), text, named, false, location);
    if (!text.isEmpty() && setting.isSecret()) {
      found.add(setting);
    }
  }

  private static List<String> child(List<String> path, Object name) {
    List<String> longer = new ArrayList<>(path);
    longer.add(name.toString());
    return longer;
  }
}
