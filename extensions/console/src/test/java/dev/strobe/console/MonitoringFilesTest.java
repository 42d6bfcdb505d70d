package dev.strobe.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.beam.sdk.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the dashboard and the alert rules against a real job's scrape. */
class MonitoringFilesTest {
  private static final Path FILES = Path.of("../../monitoring");
  private static final Pattern SELECTOR = Pattern.compile("(strobe_\\w+)(?:\\{([^}]*)})?");
  private static final Pattern MATCHER = Pattern.compile("(\\w+)=~?\"([^\"]*)\"");
  private static final Pattern LABELS_IN_USE =
      Pattern.compile(
          "(?:by |on |label_values)\\((?:strobe_\\w+, )?([^)]*)\\)|\\{\\{(?: \\$labels\\.)?(\\w+)");

  @Test
  void eachMetricAndLabelIsInAScrape(@TempDir Path folder) throws IOException {
    List<String> queries = new ArrayList<>(alertRules());
    JsonNode dashboard = new JsonMapper().readTree(FILES.resolve("dashboard.json").toFile());
    for (JsonNode target : dashboard.findParents("expr")) {
      queries.add(target.path("expr").asText() + " " + target.path("legendFormat").asText());
    }
    queries.add(dashboard.path("templating").path("list").path(1).path("query").asText());
    assertThat(queries).hasSizeGreaterThan(20);

    ConsoleApi api = ConsoleApi.onFreePort();
    Pipeline pipeline =
        Job.pipeline(ExecutionMode.REAL_TIME, api.options("--checkpointLocation=" + folder));
    Pipelines.addCollecting(pipeline);
    try (Job job = Job.start(pipeline)) {
      // A metric appears only once it has a value.
      job.eventually(
          () -> {
            String scrape = scrape(api);
            assertThat(scrape).contains("strobe_user_metric");
            queries.forEach(query -> check(query, scrape));
          });
    }
  }

  private static List<String> alertRules() throws IOException {
    List<String> parts = List.of(Files.readString(FILES.resolve("alerts.yml")).split("- alert:"));
    return parts.subList(1, parts.size());
  }

  private static void check(String query, String scrape) {
    List<MatchResult> selectors = SELECTOR.matcher(query).results().toList();
    assertThat(selectors).as(query).isNotEmpty();
    for (MatchResult selector : selectors) {
      List<String> series =
          scrape.lines().filter(line -> line.startsWith(selector.group(1) + "{")).toList();
      assertThat(series).as(selector.group(1)).isNotEmpty();
      for (String label : labelsOf(query, String.valueOf(selector.group(2)))) {
        assertThat(series).as(query).anyMatch(line -> line.matches(".*[{,]" + label + ".*"));
      }
    }
  }

  /** Returns the start of each label as a scrape writes it, with its value if that is fixed. */
  private static List<String> labelsOf(String query, String matchers) {
    List<String> labels = new ArrayList<>();
    for (MatchResult use : LABELS_IN_USE.matcher(query).results().toList()) {
      for (String name : (use.group(1) == null ? use.group(2) : use.group(1)).split(", ", -1)) {
        labels.add(name + "=");
      }
    }
    for (MatchResult matcher : MATCHER.matcher(matchers).results().toList()) {
      for (String value : matcher.group(2).split("\\|", -1)) {
        labels.add(matcher.group(1) + (value.startsWith("$") ? "=" : "=\"" + value + "\""));
      }
    }
    return labels;
  }

  private static String scrape(ConsoleApi api) {
    return api.send("GET", "metrics", null).body();
  }
}
