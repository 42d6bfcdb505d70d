package dev.strobe.runner;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.strobe.runner.state.StateIO;
import dev.strobe.state.ByteStore;
import dev.strobe.state.KeyGroupRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Collectors;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules about which module may use what. */
class ArchitectureTest {
  /** Each may use only those before it. */
  private static final List<String> MODULES =
      List.of("state", "execution", "operators", "translation", "runner");

  private static final JavaClasses ENGINE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.strobe");

  @Test
  void aModuleUsesOnlyItselfAndThoseBeforeIt() {
    for (int i = 0; i < MODULES.size(); i++) {
      String[] allowed =
          MODULES.subList(0, i + 1).stream()
              .map(ArchitectureTest::packagesOf)
              .toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(allowed[i])
          .should()
          .dependOnClassesThat(
              resideInAPackage("dev.strobe..").and(resideOutsideOfPackages(allowed)))
          .check(ENGINE);
    }
  }

  @Test
  void stateAndExecutionKnowNothingOfBeam() {
    noClasses()
        .that()
        .resideInAnyPackage(packagesOf("state"), packagesOf("execution"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.beam..", "com.google.protobuf..")
        .check(ENGINE);
  }

  @Test
  void operatorsAndTranslationStartNoThreads() {
    noClasses()
        .that()
        .resideInAnyPackage(packagesOf("operators"), packagesOf("translation"))
        .should()
        .callMethod(Thread.class, "start")
        .orShould()
        .dependOnClassesThat(
            assignableTo(ExecutorService.class)
                .or(belongToAnyOf(Executors.class, ThreadFactory.class, java.util.Timer.class)))
        .check(ENGINE);
  }

  @Test
  void operatorsReachStorageOnlyThroughTheirByteStore() {
    noClasses()
        .that()
        .resideInAPackage(packagesOf("operators"))
        .should()
        .dependOnClassesThat(
            resideInAPackage(packagesOf("state"))
                .and(not(belongToAnyOf(ByteStore.class, KeyGroupRange.class))))
        .orShould()
        .dependOnClassesThat()
        .resideInAnyPackage("java.nio.file..", "org.rocksdb..")
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching("java\\.io\\.(File|RandomAccessFile).*")
        .check(ENGINE);
  }

  @Test
  void operatorsAndTranslationCannotRunAJobOrTellItsMode() {
    noClasses()
        .that()
        .resideInAnyPackage(packagesOf("operators"), packagesOf("translation"))
        .should()
        .dependOnClassesThat(
            resideInAPackage(packagesOf("execution"))
                .and(
                    resideOutsideOfPackages(
                        "dev.strobe.execution.operator", "dev.strobe.execution.plan")))
        .orShould()
        .callMethod(Pipeline.class, "run")
        .orShould()
        .callMethod(Pipeline.class, "run", PipelineOptions.class)
        .check(ENGINE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "org/apache/spark",
        "org/apache/kafka",
        "org/apache/hadoop",
        "org/eclipse/jetty",
        "io/javalin",
        "io/undertow",
        "org/apache/catalina"
      })
  void theRunnerPullsInNoClusterOrServerLibrary(String library) {
    assertThat(getClass().getClassLoader().getResource(library)).isNull();
  }

  @Test
  void theEngineDoesNotUseTheJdksWebServer() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.sun.net.httpserver..")
        .check(ENGINE);
  }

  @Test
  void everyPackageButThePublicOnesSaysThatItIsInternal() throws IOException {
    Set<String> packages =
        ENGINE.stream()
            .map(JavaClass::getPackageName)
            .collect(Collectors.toCollection(TreeSet::new));
    assertThat(packages.remove(StrobeRunner.class.getPackageName())).isTrue();
    assertThat(packages.remove(StateIO.class.getPackageName())).isTrue();
    for (String name : packages) {
      String[] parts = name.split("\\.", -1);
      Path source =
          Path.of("..", parts[2], "src/main/java", String.join("/", parts), "package-info.java");
      assertThat(Files.readString(source)).as(name).containsIgnoringCase("internal");
    }
  }

  private static String packagesOf(String module) {
    return "dev.strobe." + module + "..";
  }
}
