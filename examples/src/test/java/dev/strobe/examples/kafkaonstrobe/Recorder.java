package dev.strobe.examples.kafkaonstrobe;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** Shows a test the elements of a running job: as they pass, and once they are committed. */
final class Recorder extends DoFn<String, Void> {
  // A runner works on copies of a DoFn, so they share their records by id.
  private static final Map<String, List<String>> RECORDS = new ConcurrentHashMap<>();

  private final String id = UUID.randomUUID().toString();

  private Recorder() {}

  static Recorder of(PCollection<String> elements) {
    return of(elements, "Record");
  }

  static Recorder of(PCollection<String> elements, String name) {
    Recorder recorder = new Recorder();
    elements.apply(name, ParDo.of(recorder));
    return recorder;
  }

  List<String> seen() {
    return List.copyOf(records("seen"));
  }

  List<String> committed() {
    return List.copyOf(records("committed"));
  }

  @ProcessElement
  public void process(@Element String element, BundleFinalizer finalizer) {
    records("seen").add(element);
    finalizer.afterBundleCommit(
        Instant.now().plus(Duration.standardHours(1)), () -> records("committed").add(element));
  }

  private List<String> records(String kind) {
    return RECORDS.computeIfAbsent(id + kind, key -> new CopyOnWriteArrayList<>());
  }
}
