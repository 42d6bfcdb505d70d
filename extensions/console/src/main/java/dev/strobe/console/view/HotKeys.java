package dev.strobe.console.view;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.execution.inspect.KeyCounts;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.inspect.ElementProbe;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Layout;
import dev.strobe.runner.inspect.ShownValue;
import dev.strobe.runner.monitor.MonitoredJob;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Merges the tasks' counts of keys, for each keyed step. */
public final class HotKeys {
  private static final int MOST_KEYS = 10;

  /** The tasks' counts cannot tell rarer keys apart. */
  private static final double LEAST_SHARE = 0.02;

  /** One keyed step. Its skew is that of its {@link Stats}. */
  public record OfStep(
      String step,
      String label,
      String transform,
      @Nullable Double skew,
      boolean showsKeys,
      List<HotKey> keys) {}

  /**
   * A frequent key.
   *
   * @param key null for a client without the token
   * @param share of the step's elements, before any combine
   * @param task the one that owns it, if that is running
   */
  public record HotKey(@Nullable JsonNode key, double share, @Nullable Integer task) {}

  private final Map<String, ElementProbe.Keys> keyed = new HashMap<>();
  private final Map<String, Encoding> encodings = new HashMap<>();

  public HotKeys(MonitoredJob job) {
    job.plan().stages().stream()
        .flatMap(stage -> stage.probes().values().stream())
        .map(probe -> ((ElementProbe) probe).keys())
        .filter(Objects::nonNull)
        .forEach(keys -> keyed.put(keys.step(), keys));
    for (String step : keyed.keySet()) {
      String layout = requireNonNull(job.transformGraph().part(step).step().stateLayout());
      encodings.put(step, requireNonNull(Layout.parse(layout).asShown().keys()));
    }
  }

  public List<OfStep> in(JobStatus status, boolean withKeys) {
    return status.steps().stream()
        .filter(step -> keyed.containsKey(step.name()))
        .map(
            step ->
                new OfStep(
                    step.name(),
                    step.label(),
                    step.transform(),
                    step.figures().skew(),
                    withKeys,
                    keysOf(step.name(), status, withKeys)))
        .toList();
  }

  private List<HotKey> keysOf(String step, JobStatus status, boolean withKeys) {
    List<KeyCounts> counted =
        status.tasks().values().stream()
            .flatMap(List::stream)
            .map(each -> each.step().keys())
            .filter(counts -> counts != null && counts.keyedStep().equals(step))
            .toList();
    double total = counted.stream().mapToDouble(KeyCounts::total).sum();
    Map<ByteBuffer, Double> shares = new HashMap<>();
    counted.stream()
        .flatMap(counts -> counts.keys().stream())
        .forEach(
            each ->
                shares.merge(ByteBuffer.wrap(each.key()), each.elements() / total, Double::sum));
    return shares.entrySet().stream()
        .filter(entry -> total > 0 && entry.getValue() >= LEAST_SHARE)
        .sorted(Map.Entry.<ByteBuffer, Double>comparingByValue().reversed())
        .limit(MOST_KEYS)
        .map(
            entry -> {
              byte[] key = entry.getKey().array();
              return new HotKey(
                  withKeys ? ShownValue.of(requireNonNull(encodings.get(step)), key).json() : null,
                  entry.getValue(),
                  ownerOf(key, step, status));
            })
        .toList();
  }

  private @Nullable Integer ownerOf(byte[] key, String step, JobStatus status) {
    KeyHasher hasher = new KeyHasher(requireNonNull(keyed.get(step)).coder());
    int keyGroup = KeyHasher.keyGroupOf(hasher.hash(key, 0, key.length));
    return status.tasks().getOrDefault(step, List.of()).stream()
        .filter(each -> each.step().progress().keyGroups().contains(keyGroup))
        .map(each -> each.task().id().partition())
        .findFirst()
        .orElse(null);
  }
}
