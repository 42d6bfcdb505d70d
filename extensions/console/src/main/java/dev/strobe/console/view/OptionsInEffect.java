package dev.strobe.console.view;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.plan.Plan;
import dev.strobe.runner.monitor.MonitoredJob;
import java.util.Map;

/** Replaces the options that leave a choice to the runner by what it has chosen. */
public final class OptionsInEffect {
  private OptionsInEffect() {}

  public static JsonNode of(JsonNode given, MonitoredJob job) {
    JobSettings settings = job.engine().settings();
    boolean isStreaming = job.plan().kind() != Plan.Kind.BATCH;
    ObjectNode options = JsonNodeFactory.instance.objectNode();
    given.properties().forEach(option -> options.set(option.getKey(), option.getValue()));
    options
        .put("streaming", isStreaming)
        .put("parallelism", settings.parallelism())
        .put("memoryMegabytes", settings.memoryBytes() >> 20);
    if (isStreaming) {
      options.put("executionMode", settings.realTime() ? "REAL_TIME" : "MICRO_BATCH");
    }
    ObjectNode sorted = options.objectNode();
    options.properties().stream()
        .sorted(Map.Entry.comparingByKey())
        .forEach(option -> sorted.set(option.getKey(), option.getValue()));
    return sorted;
  }
}
