package dev.strobe.operators.source;

import dev.strobe.operators.layout.ClassFiles;
import dev.strobe.operators.layout.Fingerprint;
import dev.strobe.operators.secrets.TextSettings;
import dev.strobe.operators.secrets.TextSettings.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import net.bytebuddy.jar.asm.ClassReader;
import org.apache.beam.sdk.io.Source;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Compares a source with splits that another runner has saved, and gives them its secrets. That
 * runner has not saved the whole source, so only what its splits have inherited can be compared.
 */
final class ForeignSettings {
  private static final int CLASS_CONSTANT = 7;

  private final String transform;
  private final Source<?> source;
  private final Predicate<String> accepts;
  private final Map<String, Setting> current = new LinkedHashMap<>();

  /** The paths of the public strings whose change the user has accepted. */
  private final Set<String> changed = new HashSet<>();

  private @Nullable List<? extends Source<?>> newSplits;

  ForeignSettings(String transform, Source<?> source, Predicate<String> accepts) {
    this.transform = transform;
    this.source = source;
    this.accepts = accepts;
    TextSettings.of(source).forEach(setting -> current.put(setting.path(), setting));
  }

  /** A source may have splits of another class, but then its code names that class. */
  void checkClass(ForeignSplit split) throws IOException {
    for (Class<?> type = source.getClass(); type != Source.class; type = type.getSuperclass()) {
      if (type.getName().equals(split.className()) || makes(type, split.className())) {
        return;
      }
    }
    if (!accepts.test(Fingerprint.CLASS)) {
      throw SourceMismatch.ofClass(split, source, Fingerprint.CLASS);
    }
  }

  private static boolean makes(Class<?> type, String className) throws IOException {
    ClassReader file = ClassFiles.open(type).orElse(null);
    if (file == null) {
      return false;
    }
    char[] buffer = new char[file.getMaxStringLength()];
    for (int i = 1; i < file.getItemCount(); i++) {
      int at = file.getItem(i);
      if (at > 0
          && file.readByte(at - 1) == CLASS_CONSTANT
          && className.replace('.', '/').equals(file.readUTF8(at, buffer))) {
        return true;
      }
    }
    return false;
  }

  /** Refuses a string, such as a topic, in whose place all splits have one other string. */
  void checkTexts(List<Source<?>> splits, PipelineOptions options) throws IOException {
    List<Setting> saved = splits.stream().flatMap(each -> TextSettings.of(each).stream()).toList();
    for (Setting now : current.values()) {
      Set<String> before = textsAt(now.path(), saved);
      if (now.hasSecretName()
          || now.changesEachRun()
          || before.size() != 1
          || saved.stream().anyMatch(each -> textOf(each).equals(textOf(now)))
          || textsAt(now.path(), settingsOfNewSplits(splits.size(), options)).containsAll(before)) {
        continue;
      }
      if (!accepts.test(nameOf(now))) {
        throw changeOf(nameOf(now));
      }
      changed.add(now.path());
    }
  }

  /** Refuses any other setting that new splits would inherit, and in which no saved one agrees. */
  void checkOthers(List<Source<?>> splits, PipelineOptions options) throws IOException {
    Fingerprint now = fingerprintOf(source);
    Set<String> differing = new TreeSet<>(now.settings().keySet());
    splits.forEach(split -> differing.retainAll(fingerprintOf(split).differencesTo(now)));
    differing.removeIf(name -> name.equals(Fingerprint.CLASS) || accepts.test(name));
    if (!differing.isEmpty()) {
      for (Source<?> split : newSplits(splits.size(), options)) {
        Fingerprint fresh = fingerprintOf(split);
        differing.retainAll(fresh.settings().keySet());
        fresh.differencesTo(now).forEach(differing::remove);
      }
    }
    if (!differing.isEmpty()) {
      throw changeOf(differing.iterator().next());
    }
  }

  private static SourceMismatch changeOf(String setting) {
    return new SourceMismatch("the source has changed in \"" + setting + '"', setting);
  }

  private Fingerprint fingerprintOf(Source<?> any) {
    return Fingerprint.of(new SplitCodec(transform, any).copyWithoutSecrets(any));
  }

  private List<Setting> settingsOfNewSplits(int count, PipelineOptions options) throws IOException {
    return newSplits(count, options).stream()
        .flatMap(each -> TextSettings.of(each).stream())
        .toList();
  }

  /** Splitting may itself change a setting. It may also connect, so it is the last thing to try. */
  private List<? extends Source<?>> newSplits(int count, PipelineOptions options)
      throws IOException {
    try {
      if (newSplits == null) {
        newSplits = ((UnboundedSource<?, ?>) source).split(count, options);
      }
      return newSplits;
    } catch (Exception e) {
      throw new IOException("the source cannot be split: " + e, e);
    }
  }

  /**
   * Returns a codec that stores the split's outdated strings under the source's names for them, so
   * that the source's own codec reads them back as the current ones.
   */
  SplitCodec codecOf(Source<?> split) throws SourceMismatch {
    List<Setting> outdated = new ArrayList<>();
    for (Setting old : TextSettings.of(split)) {
      if (changed.contains(old.path()) || (old.isSecret() && !isCurrent(old))) {
        Optional<Setting> now = counterpartOf(old);
        if (now.isPresent()) {
          outdated.add(old.at(now.get().path()));
        } else if (!old.path().matches("(?i).*token") && !accepts.test(nameOf(old))) {
          // A token that only a split has is its position.
          throw new SourceMismatch(
              "the source no longer sets the secret \"%s\", which would be stored as it is"
                  .formatted(nameOf(old)),
              nameOf(old));
        }
      }
    }
    return new SplitCodec(transform, outdated);
  }

  private boolean isCurrent(Setting old) {
    Setting now = current.get(old.path());
    if (now != null && now.hasSecretName()) {
      return Objects.deepEquals(now.value(), old.value());
    }
    // A split may have built a longer string, such as its own address, around the secret.
    return current.values().stream()
        .filter(Setting::isSecret)
        .map(each -> each.value().toString())
        .anyMatch(
            text -> old.value().toString().contains(TextSettings.passwordIn(text).orElse(text)));
  }

  private Optional<Setting> counterpartOf(Setting old) {
    Setting now = current.get(old.path());
    if (now != null) {
      // A split's own address must not become the source's just because the password is new.
      return changed.contains(old.path()) || old.hasSecretName() || textOf(now).equals(textOf(old))
          ? Optional.of(now)
          : Optional.empty();
    }
    String name = old.path().substring(old.path().lastIndexOf('/'));
    List<Setting> named =
        current.values().stream().filter(each -> each.path().endsWith(name)).toList();
    return named.size() == 1 && old.hasSecretName() ? Optional.of(named.get(0)) : Optional.empty();
  }

  private static Set<String> textsAt(String path, List<Setting> settings) {
    return settings.stream()
        .filter(each -> each.path().equals(path))
        .map(ForeignSettings::textOf)
        .collect(Collectors.toSet());
  }

  private static String textOf(Setting setting) {
    return TextSettings.withoutPasswords(setting.value().toString());
  }

  private static String nameOf(Setting setting) {
    return setting.path().substring(1).replaceAll("/\\d+$", "").replace('/', '.');
  }
}
