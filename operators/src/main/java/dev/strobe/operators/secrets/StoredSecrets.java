package dev.strobe.operators.secrets;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the secrets among a source's settings out of what the source has encoded by itself, such as
 * a checkpoint mark or a restriction. Decoding takes the secrets from the current code.
 *
 * <ol>
 *   <li>In a Hadoop configuration, "strobe-setting:" and the setting's path replace a secret.
 *   <li>{@link ValueMasks} go into a copy of the value, if they are shown to come out again.
 *   <li>{@link ByteMasks} go into the encoding.
 *   <li>A value that still holds a secret is refused.
 * </ol>
 */
public final class StoredSecrets implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final String REFERENCE = "strobe-setting:";

  /** Many of Hadoop's switches and intervals have a word such as "credential" in their names. */
  private static final Pattern CONFIGURED_SECRET =
      Pattern.compile("(?i).*(password|secret|key|token)");

  /** How a value is written and read, with its secrets. */
  public interface Form<T> {
    byte[] write(T value) throws IOException;

    T read(byte[] bytes) throws IOException;
  }

  /** The longest come first, since an address may have a password inside. */
  private final List<Secret> secrets = new ArrayList<>();

  private final Map<String, String> configuredByPath = new HashMap<>();
  private final Refusals refusals;
  private final ValueMasks valueMasks;
  private final ByteMasks byteMasks;

  public StoredSecrets(String transform, List<TextSettings.Setting> settings) {
    String publicText =
        settings.stream()
            .map(each -> each.path() + " " + each.withoutSecret())
            .collect(Collectors.joining(" "));
    Set<String> names = new HashSet<>();
    for (TextSettings.Setting setting : settings) {
      if (setting.isSecret() && !(setting.value() instanceof byte[])) {
        add(setting, publicText, names);
      }
    }
    secrets.sort(Comparator.comparing(secret -> -secret.text().length()));
    String allText =
        secrets.stream().map(Secret::text).collect(Collectors.joining(" ", publicText + " ", ""));
    this.refusals = new Refusals(transform);
    this.valueMasks = new ValueMasks(secrets, allText, refusals);
    this.byteMasks = new ByteMasks(secrets);
  }

  /**
   * The name of the secret that a setting of another runner's stored value may once have been. It
   * is empty if the setting is current, or is none of these secrets.
   */
  Optional<String> successorOf(TextSettings.Setting saved) {
    String name = saved.path().substring(saved.path().lastIndexOf('/') + 1);
    // A token may be a position.
    if (!(saved.value() instanceof String text)
        || !saved.isSecret()
        || name.matches("(?i).*token")
        || secrets.stream().anyMatch(each -> each.text().equals(text))) {
      return Optional.empty();
    }
    String address = TextSettings.withoutPasswords(text);
    return secrets.stream()
        .filter(
            each ->
                saved.hasSecretName()
                    ? each.name().equals(name)
                    : TextSettings.withoutPasswords(each.text()).equals(address))
        .map(Secret::name)
        .findFirst();
  }

  boolean isEmpty() {
    return secrets.isEmpty();
  }

  private void add(TextSettings.Setting setting, String publicText, Set<String> names) {
    String text =
        setting.value() instanceof char[] array ? new String(array) : "" + setting.value();
    boolean configured = setting.location() == TextSettings.Location.CONFIGURATION;
    if (configured) {
      configuredByPath.put(setting.path(), text);
    }
    if (setting.changesEachRun() || text.isBlank() || text.equals("true") || text.equals("false")) {
      return;
    }
    // The setting's own name outlasts a change to the classes around it.
    String own = setting.path().substring(setting.path().lastIndexOf('/') + 1);
    String name = names.add(own) ? own : setting.path();
    Secret whole = new Secret(name, text, publicText.contains(text));
    if (!configured || whole.isDistinctive() || CONFIGURED_SECRET.matcher(own).matches()) {
      secrets.add(whole);
    }
    TextSettings.passwordIn(text)
        .ifPresent(part -> secrets.add(new Secret(name + "#", part, publicText.contains(part))));
  }

  /** Finds the secrets among the objects' settings. Each object's key says which one it is. */
  public static StoredSecrets of(String transform, Map<String, Object> sources) {
    return new StoredSecrets(transform, TextSettings.of(sources));
  }

  /**
   * Finds the secrets that a splittable DoFn's elements and restrictions may hold.
   *
   * @param upstream the settings of each step before the DoFn
   */
  public static StoredSecrets ofReader(String transform, Object reader, List<Object> upstream) {
    List<TextSettings.Setting> settings = new ArrayList<>(TextSettings.under("reader", reader));
    // A step's number is stored with its secrets, so steps that have none must not shift it.
    int number = 1;
    for (Object step : upstream) {
      List<TextSettings.Setting> own = TextSettings.under("step" + number, step);
      settings.addAll(own);
      number += own.stream().anyMatch(TextSettings.Setting::isSecret) ? 1 : 0;
    }
    return new StoredSecrets(transform, settings);
  }

  /** Whether a setting of another SDK is a secret, by the rule for Java's. */
  public static boolean isSecret(String path, String text) {
    return (TextSettings.isSecretName(path) && !text.isEmpty())
        || TextSettings.passwordIn(text).isPresent();
  }

  /**
   * Wraps a coder, even if there are no secrets, since the stored values may need one. The wrapper
   * reads its whole stream, so each value needs a stored length.
   */
  public <T> Coder<T> hideFrom(Coder<T> coder) {
    return new SecretHidingCoder<>(coder, this);
  }

  /** Whether the value is a secret that other text may equal by chance. */
  public boolean mayOccurByChance(Object value) {
    return secrets.stream().anyMatch(each -> each.text().equals(value) && !each.isDistinctive());
  }

  String hideIn(String text) {
    return secrets.isEmpty() ? text : valueMasks.blank(text);
  }

  public <T> byte[] encode(T value, Form<T> form) throws IOException {
    byte[] bytes = withoutConfiguredSecrets(value, form);
    return secrets.isEmpty() ? bytes : byteMasks.hide(withValueMasks(bytes, form));
  }

  /** Encodes a value for its fingerprint, which a word that equals a secret must not change. */
  public <T> byte[] encodeToCompare(T value, Form<T> form) throws IOException {
    return byteMasks.hide(withoutConfiguredSecrets(value, form));
  }

  private <T> byte[] withoutConfiguredSecrets(T value, Form<T> form) throws IOException {
    byte[] bytes = form.write(value);
    if (configurationsIn(value).isEmpty()) {
      return bytes;
    }
    // Java cuts a configuration's bytes into blocks, and so may cut a secret in two.
    T copy = form.read(bytes);
    configurationsIn(copy).forEach(this::hideInConfiguration);
    return form.write(copy);
  }

  private <T> byte[] withValueMasks(byte[] plain, Form<T> form) throws IOException {
    DecodedCopy<T> copy = new DecodedCopy<>(plain, form);
    List<Object> texts = copy.texts();
    for (Object text : texts) {
      if (text instanceof byte[] bytes) {
        refuseCompressedSecretsIn(bytes);
      }
    }
    String encoded = new String(plain, ISO_8859_1);
    if (texts.stream().allMatch(text -> valueMasks.secretsIn(text).isEmpty())
        && secrets.stream().noneMatch(secret -> encoded.contains(secret.bytes()))) {
      return plain;
    }
    byte[] masked = tryValueMasks(copy, plain, form);
    refuseSecretsLeftIn(masked, form);
    return masked;
  }

  /** Returns the plain bytes if the value rejects a mask, or would not come back as it is. */
  private <T> byte[] tryValueMasks(DecodedCopy<T> copy, byte[] plain, Form<T> form) {
    try {
      Set<Object> named = namedSecretsIn(copy);
      byte[] masked = form.write(copy.replace(text -> valueMasks.hide(text, named.contains(text))));
      byte[] back = form.write(new DecodedCopy<>(masked, form).replace(valueMasks::restore));
      boolean same =
          Arrays.equals(back, plain) || Arrays.equals(back, form.write(form.read(plain)));
      return same ? masked : plain;
    } catch (IOException | RuntimeException rejected) {
      return plain;
    }
  }

  /** Returns the objects that the value holds only in fields or under keys with a secret's name. */
  private static Set<Object> namedSecretsIn(DecodedCopy<?> copy) {
    Set<Object> named = Collections.newSetFromMap(new IdentityHashMap<>());
    List<TextSettings.Setting> all = TextSettings.of(copy.value());
    all.stream().filter(TextSettings.Setting::hasSecretName).forEach(s -> named.add(s.value()));
    all.stream().filter(each -> !each.hasSecretName()).forEach(s -> named.remove(s.value()));
    return named;
  }

  private void refuseCompressedSecretsIn(byte[] bytes) throws IOException {
    for (String unpacked : CompressedBytes.within(bytes)) {
      for (Secret secret : secrets) {
        // A simple secret counts only as a whole string, which follows its length.
        String whole = (char) secret.bytes().length() + secret.bytes();
        if (!secret.isPublic()
            && unpacked.contains(secret.isDistinctive() ? secret.bytes() : whole)) {
          throw refusals.unmaskable(secret.name());
        }
      }
    }
  }

  /** A simple word within a longer text is no reason to refuse a job, unless it is a login. */
  private <T> void refuseSecretsLeftIn(byte[] bytes, Form<T> form) throws IOException {
    DecodedCopy<T> copy = new DecodedCopy<>(bytes, form);
    String encoded = new String(bytes, ISO_8859_1);
    for (Object text : copy.texts()) {
      for (Secret secret : valueMasks.secretsIn(text)) {
        boolean getsByteMask = ByteMasks.canMask(secret) && encoded.contains(secret.bytes());
        boolean isCopy = !secret.isPublic() && standsAsSecret(secret, ValueMasks.textOf(text));
        if (!getsByteMask
            && (secret.isDistinctive() || isCopy || namedSecretsIn(copy).contains(text))) {
          throw refusals.unmaskable(secret.name());
        }
      }
    }
  }

  /** Whether the secret is the whole text, an address's password, or follows a secret's name. */
  private static boolean standsAsSecret(Secret secret, @Nullable String text) {
    if (text == null) {
      return false;
    }
    return text.equals(secret.text())
        || TextSettings.passwordIn(text).filter(secret.text()::equals).isPresent()
        || Pattern.compile("(\\w{1,30})[\"' ]{0,2}[=:][\"' ]{0,2}" + Pattern.quote(secret.text()))
            .matcher(text)
            .results()
            .anyMatch(found -> TextSettings.isSecretName(found.group(1)));
  }

  public <T> T decode(byte[] stored, Form<T> form) throws IOException {
    byte[] bytes = byteMasks.restore(stored);
    DecodedCopy<T> copy = new DecodedCopy<>(bytes, form);
    T value = copy.value();
    if (ByteMasks.areIn(bytes) || copy.hasMasks()) {
      value = copy.replace(this::restore);
      if (ByteMasks.areIn(bytes)) {
        byteMasks.requireNoneIn(form.write(value), refusals);
      }
    }
    configurationsIn(value).forEach(this::restoreConfiguration);
    return value;
  }

  /** A secret that has another length now fits only into the decoded value. */
  private Object restore(Object text) {
    Object restored = valueMasks.restore(text);
    return restored instanceof String
        ? ValueMasks.change(restored, byteMasks::restoreIn)
        : restored;
  }

  private List<Object> configurationsIn(Object value) {
    return configuredByPath.isEmpty()
        ? List.of()
        : ObjectGraphs.reachableFrom(value).stream()
            .filter(Configurations::isConfiguration)
            .toList();
  }

  private void hideInConfiguration(Object configuration) {
    Map<String, String> entries = Configurations.entriesOf(configuration);
    configuredByPath.forEach(
        (path, value) -> {
          String key = path.substring(path.lastIndexOf('/') + 1);
          if (value.equals(entries.get(key))) {
            Configurations.set(configuration, key, REFERENCE + path);
          }
        });
  }

  private void restoreConfiguration(Object configuration) {
    Configurations.entriesOf(configuration)
        .forEach(
            (key, value) -> {
              if (value.startsWith(REFERENCE)) {
                String path = value.substring(REFERENCE.length());
                Configurations.set(configuration, key, configuredByPath.get(path));
              }
            });
  }
}
