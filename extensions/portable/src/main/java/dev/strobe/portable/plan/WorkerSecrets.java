package dev.strobe.portable.plan;

import dev.strobe.operators.secrets.StoredSecrets;
import dev.strobe.operators.secrets.UnloadedSecrets;
import dev.strobe.operators.source.Creates;
import dev.strobe.portable.plan.PickleReader.Kind;
import dev.strobe.portable.plan.PickleReader.Node;
import dev.strobe.translation.primitives.Primitive;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.util.construction.ParDoTranslation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the secrets that a splittable DoFn in a worker may copy into its elements and restrictions:
 * its own, and those of the DoFns before it.
 *
 * @param steps each after its producers; none if the job has no checkpoint
 */
record WorkerSecrets(List<Primitive> steps) {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerSecrets.class);

  private static final int MAX_DEPTH = 100;

  StoredSecrets of(Primitive reader) {
    if (steps.isEmpty()) {
      return StoredSecrets.of(reader.name(), Map.of());
    }
    List<Object> upstream = new ArrayList<>();
    Set<String> wanted = new HashSet<>(reader.transform().getInputsMap().values());
    for (int i = steps.size() - 1; i >= 0; i--) {
      Primitive step = steps.get(i);
      if (step.transform().getOutputsMap().values().stream().anyMatch(wanted::contains)) {
        wanted.addAll(step.transform().getInputsMap().values());
        if (step.urn().equals(PTransformTranslation.PAR_DO_TRANSFORM_URN)) {
          upstream.add(settingsOf(step));
        }
      }
    }
    return StoredSecrets.ofReader(reader.name(), settingsOf(reader), upstream);
  }

  /** Returns the settings of those DoFns among the steps that this JVM can read. */
  static List<Object> readableSettingsOf(List<Primitive> fused) {
    List<Object> settings = new ArrayList<>();
    for (Primitive step : fused) {
      try {
        settings.add(read(PrimitiveSteps.doFnOf(step)));
      } catch (IOException | IllegalArgumentException | LinkageError unreadable) {
        // Such a step is refused only where a splittable DoFn would store its secrets.
      }
    }
    return settings;
  }

  private static Object read(RunnerApi.ParDoPayload payload) throws IOException {
    if (payload.getDoFn().getUrn().equals(ParDoTranslation.CUSTOM_JAVA_DO_FN_URN)) {
      DoFn<?, ?> fn = ParDoTranslation.getDoFn(payload);
      Optional<List<?>> created = Creates.createdBy(fn);
      return created.isPresent() ? created.get() : fn;
    }
    Map<String, String> strings = new TreeMap<>();
    if (payload.getDoFn().getUrn().equals(UndescribedSources.PICKLED_DO_FN_URN)) {
      Object pickle = PickleReader.read(payload.getDoFn().getPayload().toByteArray());
      collect("", pickle, 0, Collections.newSetFromMap(new IdentityHashMap<>()), strings);
    }
    return strings;
  }

  private static Object settingsOf(Primitive step) {
    RunnerApi.ParDoPayload payload = PrimitiveSteps.doFnOf(step);
    try {
      return read(payload);
    } catch (IOException | IllegalArgumentException | LinkageError e) {
      Set<String> secrets = UnloadedSecrets.namesIn(payload.getDoFn().getPayload().toByteArray());
      if (!secrets.isEmpty()) {
        throw new UnsupportedOperationException(
            "\"%s\" has secrets (%s), which the server can keep out of the checkpoint only with that step's classes. List their jars in the server's STROBE_CLASSPATH."
                .formatted(step.name(), String.join(", ", secrets)),
            e);
      }
      LOG.warn(
          "Cannot search \"{}\" for secrets to keep out of the checkpoint: {}",
          step.name(),
          e.toString());
    }
    return Map.of();
  }

  /**
   * Collects attributes and the values of dicts. Any other string may be part of a class or of
   * code, and counts only if it is an address with a password.
   */
  private static void collect(
      String path, Object value, int depth, Set<Node> seen, Map<String, String> into) {
    if (value instanceof String text && StoredSecrets.isSecret("", text)) {
      put(path + "/address", text, into);
    }
    if (!(value instanceof Node node) || depth > MAX_DEPTH || !seen.add(node)) {
      return;
    }
    for (int i = 0; i < node.items.size(); i++) {
      Object item = node.items.get(i);
      if (node.kind != Kind.DICT || i % 2 == 0) {
        collect(path, item, depth + 1, seen, into);
      } else if (!(node.items.get(i - 1) instanceof String name) || name.matches("__\\w+__")) {
        collect(path, item, depth + 1, seen, into);
      } else if (item instanceof String text) {
        put(path + "/" + name, text, into);
      } else {
        collect(path + "/" + name, item, depth + 1, seen, into);
      }
    }
    node.state.forEach(state -> collect(path, state, depth + 1, seen, into));
  }

  private static void put(String path, String text, Map<String, String> into) {
    String free = path;
    while (into.containsKey(free) && !text.equals(into.get(free))) {
      free = "/" + free;
    }
    into.put(free, text);
  }
}
