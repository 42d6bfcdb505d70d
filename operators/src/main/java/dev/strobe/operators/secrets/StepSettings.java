package dev.strobe.operators.secrets;

import dev.strobe.operators.secrets.TextSettings.Setting;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One DoFn's or source's settings, which are searched for secrets at most once in a process. */
public final class StepSettings implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String ROOT = "step";

  /** Gives a value later, perhaps in another process. */
  public interface Deferred<T> extends Supplier<T>, Serializable {}

  private final Deferred<List<Setting>> search;
  private transient @Nullable List<Setting> found;

  private StepSettings(Deferred<List<Setting>> search) {
    this.search = search;
  }

  /** Searches at once, for an object that may change or may not be serializable. */
  public static StepSettings of(Object owner) {
    List<Setting> settings = searchIn(owner);
    return new StepSettings(() -> settings);
  }

  /** Asks for the object only when its secrets are needed, since a large one takes seconds. */
  public static StepSettings onDemand(Deferred<Object> owner) {
    return new StepSettings(() -> searchIn(owner.get()));
  }

  /** All of the settings, under the step's number, or none if none is a secret. */
  synchronized List<Setting> numbered(int number) {
    if (found == null) {
      found = search.get();
    }
    return found.stream()
        .map(
            each ->
                new Setting(
                    "/" + ROOT + number + each.path().substring(1 + ROOT.length()),
                    each.value(),
                    each.hasSecretName(),
                    each.changesEachRun(),
                    each.location()))
        .toList();
  }

  private static List<Setting> searchIn(Object owner) {
    // Any DoFn is searched, and a field that cannot be read must not stop its job.
    List<Setting> all = TextSettings.readableUnder(ROOT, owner);
    return all.stream().anyMatch(Setting::isSecret) ? all : List.of();
  }
}
