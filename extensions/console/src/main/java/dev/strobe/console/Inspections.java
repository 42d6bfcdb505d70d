package dev.strobe.console;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.console.http.Query;
import dev.strobe.console.view.TimeStats;
import dev.strobe.execution.inspect.FoldedStack;
import dev.strobe.execution.inspect.Inspection;
import dev.strobe.execution.operator.Timestamps;
import dev.strobe.operators.inspect.ElementCopy;
import dev.strobe.operators.inspect.ElementProbe;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.runner.inspect.ShownValue;
import dev.strobe.runner.monitor.MonitoredJob;
import dev.strobe.runner.monitor.TransformGraph;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Answers the requests for a flame graph or a sample, by asking the tasks for a few seconds. */
final class Inspections {
  private static final int MOST_AT_ONCE = 4;
  private static final int MOST_SECONDS = 60;
  private static final int MOST_ELEMENTS = 100;
  private static final int MOST_STACKS = 5000;
  private static final long POLL_MILLIS = 100;
  private static final String IN_WORKER = "[In a worker, whose stacks Strobe cannot see]";

  /** A stack of a transform's code, outermost frame first, and how often it was seen. */
  record Stack(String transform, List<String> frames, int samples) {}

  /** An element that has left a step through the output with this index. */
  record Sample(
      String step,
      int task,
      int output,
      @Nullable JsonNode value,
      String timestamp,
      List<JsonNode> windows,
      ElementCopy.Pane pane,
      List<String> notes) {}

  private record Path(String transform, List<String> frames) {}

  private final MonitoredJob job;
  private final Semaphore running = new Semaphore(MOST_AT_ONCE);
  private final AtomicLong ids = new AtomicLong();

  Inspections(MonitoredJob job) {
    this.job = job;
  }

  List<Stack> flame(Query query) throws InterruptedIOException {
    Map<Path, Integer> counts = new HashMap<>();
    ask(
        new Inspection.Stacks(ids.incrementAndGet()),
        number(query, "seconds", 3, MOST_SECONDS),
        found -> {
          found
              .stacks()
              .forEach((stack, count) -> counts.merge(pathOf(stack), count, Integer::sum));
          return false;
        });
    return counts.entrySet().stream()
        .map(each -> new Stack(each.getKey().transform(), each.getKey().frames(), each.getValue()))
        .sorted(Comparator.comparingInt(Stack::samples).reversed())
        .limit(MOST_STACKS)
        .toList();
  }

  private Path pathOf(FoldedStack stack) {
    TransformGraph.Part part = job.transformGraph().part(stack.step());
    return new Path(
        part.transform(),
        TimeStats.runsInWorker(part.step()) ? List.of(IN_WORKER) : stack.frames());
  }

  List<Sample> sample(Query query) throws InterruptedIOException {
    TransformGraph.Part part = partToSample(query.required("step"));
    int count = number(query, "count", 10, MOST_ELEMENTS);
    List<Inspection.Sampled> sampled = new ArrayList<>();
    ask(
        new Inspection.Elements(ids.incrementAndGet(), part.step().name(), count),
        number(query, "seconds", 5, MOST_SECONDS),
        found -> {
          sampled.addAll(found.elements());
          return sampled.size() >= count;
        });
    return sampled.stream().limit(count).map(each -> decode(part, each)).toList();
  }

  /** A transform stands for the last of its steps that emits elements. */
  private TransformGraph.Part partToSample(String name) {
    TransformGraph graph = job.transformGraph();
    List<TransformGraph.Part> named =
        graph.byTransform().containsKey(name)
            ? requireNonNull(graph.byTransform().get(name))
            : graph.parts().values().stream()
                .filter(
                    each ->
                        each.step().name().equals(name) || each.step().path().label().equals(name))
                .toList();
    if (named.isEmpty()) {
      throw new IllegalArgumentException(
          "No transform or step is named \"%s\". The steps that a worker runs together, as in Python, go by the name of the first. The transforms are %s."
              .formatted(name, graph.byTransform().keySet()));
    }
    return named.stream()
        .filter(each -> !outputsOf(each).isEmpty())
        .reduce((first, last) -> last)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "\"%s\" emits nothing, or only the engine's own records. Sample the step before it."
                        .formatted(name)));
  }

  private Map<Integer, ElementProbe.Output> outputsOf(TransformGraph.Part part) {
    return job.plan().stages().get(part.stage()).probes().get(part.step().name())
            instanceof ElementProbe probe
        ? probe.outputs()
        : Map.of();
  }

  private Sample decode(TransformGraph.Part part, Inspection.Sampled sampled) {
    ElementCopy copy = (ElementCopy) sampled.copy();
    ElementProbe.Output output = requireNonNull(outputsOf(part).get(sampled.port()));
    List<String> notes = new ArrayList<>(copy.notes());
    ShownValue value = copy.value() == null ? null : ShownValue.of(output.encoding(), copy.value());
    if (value != null && !value.isComplete()) {
      notes.add("What Java cannot decode, such as a value in Python's own coders, is in Base64.");
    }
    if (TimeStats.runsInWorker(part.step())) {
      notes.add("It has left the last of the steps that the worker runs together.");
    }
    Encoding windows = Encodings.of(output.type().windowCoder());
    return new Sample(
        part.step().path().label(),
        sampled.task(),
        sampled.port(),
        value == null ? null : value.json(),
        Timestamps.describe(copy.timestamp()),
        copy.windows().stream().map(window -> ShownValue.of(windows, window).json()).toList(),
        copy.pane(),
        notes);
  }

  /** Hands over the tasks' findings until the taker has enough, or the time is up. */
  private void ask(Inspection request, int seconds, Predicate<Inspection.Findings> takeAndSayIfFull)
      throws InterruptedIOException {
    if (job.engine().role().isStandby()) {
      throw new IllegalArgumentException(
          "This process is a standby, and has no tasks. Ask the process that runs the job.");
    }
    if (!running.tryAcquire()) {
      throw new IllegalArgumentException(
          "%d flame graphs or samples are being taken. Try again when one has ended."
              .formatted(MOST_AT_ONCE));
    }
    try {
      long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
      while (job.engine().inspect(request).stream().noneMatch(takeAndSayIfFull)
          && end - System.nanoTime() > 0
          && !job.engine().outcome().isDone()) {
        Thread.sleep(POLL_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The console is closing");
    } finally {
      running.release();
    }
  }

  private static int number(Query query, String name, int byDefault, int most) {
    String text = query.optional(name, Integer.toString(byDefault));
    int value = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
    if (value < 1 || value > most) {
      throw new IllegalArgumentException(
          "%s=%s is not valid. Give a number from 1 to %d.".formatted(name, text, most));
    }
    return value;
  }
}
