package dev.strobe.flink.source;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.util.construction.PTransformTranslation;
import org.apache.beam.sdk.util.construction.ParDoTranslation;

/** Finds the transforms whose elements all stem from one source. */
final class Consumers {
  private final Map<String, RunnerApi.PTransform> byName = new HashMap<>();
  private final Map<String, List<RunnerApi.PTransform>> byInput = new HashMap<>();

  Consumers(RunnerApi.Pipeline pipeline) throws IOException {
    for (RunnerApi.PTransform transform : pipeline.getComponents().getTransformsMap().values()) {
      byName.put(transform.getUniqueName(), transform);
      if (transform.getSubtransformsCount() == 0) {
        for (String input : mainInputsOf(transform)) {
          byInput.computeIfAbsent(input, unused -> new ArrayList<>()).add(transform);
        }
      }
    }
  }

  /** The full names of the primitives that take the source's output itself. */
  List<String> directlyAfter(String source) {
    return outputsOf(source).stream()
        .flatMap(output -> byInput.getOrDefault(output, List.of()).stream())
        .map(RunnerApi.PTransform::getUniqueName)
        .toList();
  }

  /** The full names of the primitives that get nothing else, apart from side inputs. */
  List<String> fedOnlyBy(String source) throws IOException {
    Set<String> collections = new HashSet<>(outputsOf(source));
    Set<String> found = new LinkedHashSet<>();
    for (Deque<String> open = new ArrayDeque<>(collections); !open.isEmpty(); ) {
      for (RunnerApi.PTransform consumer : byInput.getOrDefault(open.remove(), List.of())) {
        if (collections.containsAll(mainInputsOf(consumer))
            && found.add(consumer.getUniqueName())) {
          collections.addAll(consumer.getOutputsMap().values());
          open.addAll(consumer.getOutputsMap().values());
        }
      }
    }
    return List.copyOf(found);
  }

  private Collection<String> outputsOf(String name) {
    return byName
        .getOrDefault(name, RunnerApi.PTransform.getDefaultInstance())
        .getOutputsMap()
        .values();
  }

  private static Collection<String> mainInputsOf(RunnerApi.PTransform transform)
      throws IOException {
    return transform.getSpec().getUrn().equals(PTransformTranslation.PAR_DO_TRANSFORM_URN)
        ? List.of(transform.getInputsOrThrow(ParDoTranslation.getMainInputName(transform)))
        : transform.getInputsMap().values();
  }
}
