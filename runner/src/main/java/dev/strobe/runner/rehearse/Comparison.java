package dev.strobe.runner.rehearse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.strobe.execution.operator.Timestamps;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.state.scratch.ScratchFolder;
import dev.strobe.state.sort.EntryCursor;
import dev.strobe.state.sort.ExternalSorter;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hashing;
import org.jspecify.annotations.Nullable;

/** Compares two takes step by step, each step's output as a multiset that is sorted on disk. */
public final class Comparison {
  /** What can be said of one step. */
  public enum Verdict {
    SAME,
    DIFFERS,
    /** It differs, but so do two runs of the old version. */
    VARIES,
    /** Only one version has the step, and nothing would write its output. */
    UNPAIRED
  }

  /**
   * One step's result.
   *
   * @param isWritten whether the elements would enter a transform that is cut off
   * @param notes what else differs, such as the fields that were left out of the counts
   * @param examples the earliest elements that only one version has
   */
  public record Row(
      String step,
      boolean isWritten,
      Verdict verdict,
      long same,
      long onlyOld,
      long onlyNew,
      List<String> notes,
      List<String> examples) {}

  private static final int EXAMPLES = 3;
  private static final int LONGEST_EXAMPLE = 400;
  private static final int BUFFER_BYTES = 16 << 20;
  private static final int OLD = 0;
  private static final int NEW = 1;
  private static final int OLD_AGAIN = 2;
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  private final Renames renames;
  private final ExternalSorter sorter;

  private Comparison(Renames renames, ExternalSorter sorter) {
    this.renames = renames;
    this.sorter = sorter;
  }

  /** The rows are in the pipeline's order. A second take of the old version shows what varies. */
  public static List<Row> of(Take old, Take fresh, @Nullable Take oldAgain, Renames renames)
      throws IOException {
    Map<String, Take.Output> before = byStep(old, renames);
    Map<String, Take.Output> after = byStep(fresh, Renames.NONE);
    Map<String, Take.Output> again = oldAgain == null ? Map.of() : byStep(oldAgain, renames);
    List<String> steps = new ArrayList<>(after.keySet());
    int next = 0;
    for (String step : before.keySet()) {
      if (!after.containsKey(step)) {
        steps.add(next, step);
      }
      next = steps.indexOf(step) + 1;
    }
    List<Row> rows = new ArrayList<>();
    try (ScratchFolder scratch = ScratchFolder.create();
        ExternalSorter sorter = new ExternalSorter(scratch, BUFFER_BYTES)) {
      Comparison comparison = new Comparison(renames, sorter);
      for (String step : steps) {
        rows.add(comparison.compare(step, before.get(step), after.get(step), again.get(step)));
        sorter.clear();
      }
    }
    return rows;
  }

  private static Map<String, Take.Output> byStep(Take take, Renames renames) {
    Map<String, Take.Output> steps = new LinkedHashMap<>();
    for (Take.Output output : take.outputs()) {
      String tag = output.point().tag();
      String name =
          (output.point().isInput() ? "Input of " : "")
              + renames.ofTransform(output.point().transform())
              + (tag.isEmpty() ? "" : " [" + tag + "]");
      steps.put(name, output);
    }
    return steps;
  }

  private Row compare(
      String step,
      Take.@Nullable Output old,
      Take.@Nullable Output fresh,
      Take.@Nullable Output again)
      throws IOException {
    List<String> notes = new ArrayList<>();
    Map<String, String> newNames = new TreeMap<>();
    Set<String> unshared = new TreeSet<>();
    if (old == null || fresh == null) {
      notes.add("Only the %s code has this step.".formatted(old == null ? "new" : "old"));
    } else {
      for (String field : old.fields()) {
        newNames.put(field, fresh.fields().contains(field) ? field : renames.ofField(field));
      }
      noteFields("old", newNames.values(), fresh.fields(), unshared, notes);
      noteFields("new", fresh.fields(), newNames.values(), unshared, notes);
    }
    UnaryOperator<String> oldName = field -> newNames.getOrDefault(field, field);
    add(old, OLD, oldName, unshared);
    add(fresh, NEW, field -> field, unshared);
    add(again, OLD_AGAIN, oldName, unshared);
    Tally tally = new Tally(sorter.finish().read(0));
    Verdict verdict = Verdict.SAME;
    boolean isWritten = requireNonNull(old == null ? fresh : old).point().isInput();
    if ((old == null || fresh == null) && !isWritten) {
      verdict = Verdict.UNPAIRED;
    } else if (!notes.isEmpty()) {
      verdict = Verdict.DIFFERS;
    } else if (tally.onlyOld + tally.onlyNew > 0) {
      verdict = again != null && tally.varying > 0 ? Verdict.VARIES : Verdict.DIFFERS;
    }
    if (verdict == Verdict.VARIES) {
      notes.add("Two runs of the old code differ in %,d elements.".formatted(tally.varying));
    }
    tally.oldExamples.addAll(tally.newExamples);
    return new Row(
        step,
        isWritten,
        verdict,
        tally.same,
        tally.onlyOld,
        tally.onlyNew,
        notes,
        tally.oldExamples);
  }

  private static void noteFields(
      String version,
      Collection<String> own,
      Collection<String> others,
      Set<String> unshared,
      List<String> notes) {
    List<String> only = own.stream().filter(field -> !others.contains(field)).sorted().toList();
    if (!only.isEmpty()) {
      unshared.addAll(only);
      notes.add(
          "Only the %s code has these fields, which the counts ignore: %s."
              .formatted(version, String.join(", ", only)));
    }
  }

  private void add(
      Take.@Nullable Output output, int take, UnaryOperator<String> fieldName, Set<String> ignored)
      throws IOException {
    if (output == null) {
      return;
    }
    try (BufferedReader lines = Files.newBufferedReader(Path.of(output.file()))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        JsonNode element = JSON.readTree(line);
        long timestamp = element.get(0).asLong();
        JsonNode window = element.get(1);
        String value = normal(element.get(2), fieldName, ignored).toString();
        String place =
            " at "
                + Timestamps.describe(timestamp)
                + (window.asText().equals("global") ? "" : " in " + window);
        ByteSink key = new ByteSink();
        key.writeSortableLong(timestamp);
        key.write(Hashing.sha256().hashString(value + place, UTF_8).asBytes());
        String shown =
            value.length() > LONGEST_EXAMPLE ? value.substring(0, LONGEST_EXAMPLE) + "…" : value;
        sorter.add(0, key.toByteArray(), take, (shown + place).getBytes(UTF_8));
      }
    }
  }

  /** Gives equal values one text, whatever the order of their fields and the width of numbers. */
  private static JsonNode normal(
      JsonNode json, UnaryOperator<String> fieldName, Set<String> ignored) {
    if (json instanceof ObjectNode object) {
      Map<String, JsonNode> fields = new TreeMap<>();
      for (Map.Entry<String, JsonNode> field : object.properties()) {
        fields.put(fieldName.apply(field.getKey()), normal(field.getValue(), fieldName, ignored));
      }
      fields.keySet().removeAll(ignored);
      return object.objectNode().setAll(fields);
    } else if (json instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, normal(array.get(i), fieldName, ignored));
      }
    } else if (json.isFloatingPointNumber()) {
      BigDecimal number = json.decimalValue().stripTrailingZeros();
      return DecimalNode.valueOf(number.scale() < 0 ? number.setScale(0) : number);
    }
    return json;
  }

  /** Counts sorted elements, whose tags say which take they are from. */
  private static final class Tally {
    final List<String> oldExamples = new ArrayList<>();
    final List<String> newExamples = new ArrayList<>();
    long same;
    long onlyOld;
    long onlyNew;
    long varying;

    Tally(EntryCursor sorted) {
      boolean hasMore = sorted.next();
      while (hasMore) {
        byte[] key = sorted.key().clone();
        String text = new String(sorted.value(), UTF_8);
        long[] counts = new long[OLD_AGAIN + 1];
        for (; hasMore && Arrays.equals(key, sorted.key()); hasMore = sorted.next()) {
          counts[sorted.tag()]++;
        }
        long both = Math.min(counts[OLD], counts[NEW]);
        same += both;
        onlyOld += counts[OLD] - both;
        onlyNew += counts[NEW] - both;
        varying += Math.abs(counts[OLD] - counts[OLD_AGAIN]);
        if (counts[OLD] > both && oldExamples.size() < EXAMPLES) {
          oldExamples.add("old: " + text);
        } else if (counts[NEW] > both && newExamples.size() < EXAMPLES) {
          newExamples.add("new: " + text);
        }
      }
    }
  }
}
