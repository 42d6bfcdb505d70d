package dev.strobe.architecture;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules that hold for the main code of every module. */
class ModuleRulesTest {
  private static final String API = "connectors/api";
  private static final String TABLES = "connectors/tables";
  private static final String LOCAL_KAFKA = "tools/local-kafka";
  private static final String BROKER = "tools/local-kafka/broker";

  /** For each module, the other modules that its main code may use. */
  private static final Map<String, List<String>> MAY_USE =
      Map.ofEntries(
          entry("state", List.of()),
          entry("execution", List.of(API, "state")),
          entry("operators", List.of(API, "state", "execution")),
          entry("translation", List.of(API, "state", "execution", "operators")),
          entry("runner", engineAnd()),

          // A connector knows only the API, as anyone else's would.
          entry(API, List.of()),
          entry(TABLES, List.of(API)),
          entry("connectors/kafka", List.of(API)),
          entry("connectors/kafka-source", List.of(API)),
          entry("connectors/kinesis-source", List.of(API)),
          entry("connectors/sqs-source", List.of(API)),
          entry("connectors/iceberg", List.of(API)),
          entry("connectors/debezium", List.of(API)),
          entry("connectors/pubsub", List.of(API)),
          entry("connectors/delta", List.of(API, TABLES)),
          entry("connectors/jdbc", List.of(API, TABLES)),
          entry("connectors/test-kit", List.of(API)),

          // An extension plugs into the engine, and knows no other extension.
          entry("extensions/s3", List.of("state")),
          entry("extensions/hadoop", List.of("state")),
          entry("extensions/spark", engineAnd()),
          entry("extensions/portable", engineAnd()),
          entry("extensions/console", engineAnd()),
          entry("extensions/flink-import", engineAnd()),

          // Programs.
          entry(BROKER, List.of()),
          entry(LOCAL_KAFKA, List.of(BROKER)),
          entry("tools/cli", engineAnd("extensions/console", "extensions/flink-import")),
          entry("tools/sql", engineAnd("tools/cli", "connectors/delta")),
          entry(
              "tools/job-server",
              engineAnd("extensions/portable", "tools/cli", "connectors/delta", "connectors/jdbc")),
          entry(
              "examples",
              List.of(API, "runner", "connectors/delta", "connectors/jdbc", LOCAL_KAFKA)),
          entry(
              "benchmarks",
              engineAnd(
                  "connectors/kafka",
                  "connectors/delta",
                  "connectors/jdbc",
                  "extensions/portable",
                  LOCAL_KAFKA,
                  "testing/local-postgres")),

          // What tests share.
          entry("testing/local-postgres", List.of()),
          entry("testing/spark-reader", List.of()),
          entry(
              "testing/support",
              List.of("state", "runner", LOCAL_KAFKA, BROKER, "testing/local-postgres")));

  @Test
  void everyModuleHasARule() {
    assertThat(MAY_USE.keySet())
        .as("MAY_USE needs one entry for each module that has main code")
        .containsExactlyInAnyOrderElementsOf(Modules.ALL);
  }

  @Test
  void aModuleUsesOnlyWhatItsRuleAllows() {
    List<String> forbidden = new ArrayList<>();
    for (JavaClass type : Modules.CLASSES) {
      String module = Modules.of(type).orElseThrow();
      for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
        String used = Modules.of(dependency.getTargetClass().getBaseComponentType()).orElse(module);
        if (!used.equals(module) && !MAY_USE.getOrDefault(module, List.of()).contains(used)) {
          forbidden.add(
              "%s may not use %s: %s".formatted(module, used, dependency.getDescription()));
        }
      }
    }
    assertThat(forbidden).isEmpty();
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.strobe.(**)").should().beFreeOfCycles().check(Modules.CLASSES);
  }

  @Test
  void everyModuleIsBuiltBeforeTheseTests() {
    Set<String> built = new HashSet<>();
    addDependencies("testing/architecture-tests", built);
    assertThat(built)
        .as("Add a dependency on each missing module to this module's POM")
        .containsAll(Modules.ALL);
    assertThat(Modules.CLASSES.stream().flatMap(type -> Modules.of(type).stream()).distinct())
        .as("The modules that are compiled. Run Maven with --also-make")
        .containsAll(Modules.ALL);
  }

  private static void addDependencies(String module, Set<String> found) {
    List<String> artifacts =
        Modules.inPom(
            module, "<dependency>\\s*<groupId>dev.strobe</groupId>\\s*<artifactId>(.*?)<");
    for (String other : Modules.ALL) {
      String artifact = Modules.inPom(other, "</parent>\\s*<artifactId>(.*?)<").get(0);
      if (artifacts.contains(artifact) && found.add(other)) {
        addDependencies(other, found);
      }
    }
  }

  private static List<String> engineAnd(String... more) {
    return Stream.concat(
            Stream.of(API, "state", "execution", "operators", "translation", "runner"),
            Stream.of(more))
        .toList();
  }
}
