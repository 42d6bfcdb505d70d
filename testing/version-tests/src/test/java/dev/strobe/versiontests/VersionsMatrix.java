package dev.strobe.versiontests;

import static dev.strobe.runner.compat.BeamVersions.NEWEST;
import static dev.strobe.runner.compat.BeamVersions.SUPPORTED;
import static dev.strobe.versiontests.BeamProject.OLDEST;
import static dev.strobe.versiontests.VersionsTest.ON_STROBE;
import static dev.strobe.versiontests.VersionsTest.TOTAL;
import static dev.strobe.versiontests.VersionsTest.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.InstalledStrobe;
import dev.strobe.testing.UserProject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every supported Beam, and the refusals in each form of a job. */
class VersionsMatrix {
  private static final List<String> OF_THE_MODEL =
      Stream.of("TimerTest", "WindowTest", "DrainFlagTest", "MetricsTest", "TestStreamTest")
          .map(name -> "dev.strobe.validation.model." + name)
          .toList();

  /** The build itself runs these tests on the newest. */
  static List<String> olderBeams() {
    return SUPPORTED.subList(0, SUPPORTED.size() - 1);
  }

  @ParameterizedTest
  @MethodSource("olderBeams")
  void theTestsOfInternalsAndOfTheModelPass(String version) throws Exception {
    ModuleTests.assertPass(
        version, Stream.concat(ModuleTests.OF_INTERNALS.stream(), OF_THE_MODEL.stream()).toList());
  }

  @Test
  void jobsMoveFromFlinkOnTheOldest() throws Exception {
    ModuleTests.assertPass(
        OLDEST,
        Stream.of("UserStateTest", "GroupingsTest", "RareStepsTest")
            .map(name -> "dev.strobe.flinktests." + name)
            .toList(),
        "extensions/flink-import/target/classes",
        "tools/local-kafka/broker/target/classes",
        "testing/flink-tests/target/test-classes");
  }

  @Test
  void aCheckpointOfEachBeamResumesOnTheNext(@TempDir Path folder) throws Exception {
    ResumeChain.run(SUPPORTED, folder);
  }

  @Test
  void theCommandsUseTheJobsOwnBeam() throws Exception {
    try (ChildJvm explain = explain(BeamProject.on(OLDEST))) {
      assertThat(explain.awaitExit()).as(explain::output).isZero();
      assertThat(explain.output()).contains("A batch job.");
    }
    assertThat(refusalOf(explain(BeamProject.on(BeamProject.TOO_OLD))))
        .contains("this job has Beam " + BeamProject.TOO_OLD, "beam-sdks-java-bom");
  }

  private static ChildJvm explain(BeamProject job) throws IOException {
    Path cli = InstalledStrobe.CHECKOUT.resolve("tools/cli/target");
    List<Path> classPath = new ArrayList<>(List.of(cli.resolve("classes")));
    for (String jar :
        Files.readString(cli.resolve("classpath.txt")).split(File.pathSeparator, -1)) {
      classPath.add(Path.of(jar));
    }
    return BeamProject.start(
        classPath,
        List.of("dev.strobe.cli.Main", "explain", "--main=" + TOTAL),
        job.classPath().stream().map(entry -> "--jar=" + entry).toArray(String[]::new));
  }

  @Test
  void anExperimentOfALaterBeamIsRefused() throws Exception {
    String experiment = "--experiments=unstable_not_update_compatible_new_window_optimization";

    assertThat(refusalOf(BeamProject.on(OLDEST).start(TOTAL, ON_STROBE, experiment)))
        .contains("needs Beam 2.75.0, and this job has Beam " + OLDEST);
  }

  @Test
  void aLaterBeamThatIsStillTooOldKeepsItsDirectRunnerAndIsRefused(@TempDir Path folder)
      throws Exception {
    BeamProject job =
        BeamProject.create("2.70.0", folder).with("beam-runners-direct-java", "2.70.0");
    BeamProject.build(job.project(), "compile");

    VersionsTest.assertOnlyStrobeRefuses(job);
  }

  @Test
  void aMixIsRefusedInEachKindOfJarUntilThePomHasTheLines(@TempDir Path folder) throws Exception {
    BeamProject job = BeamProject.create(NEWEST, folder).with("beam-sdks-java-core", OLDEST);
    UserProject project = job.project();
    BeamProject.build(project, "--activate-profiles=jars", "package");

    for (String jar : List.of("target/shaded.jar", "target/job-1-boot.jar")) {
      List<String> program = List.of("-jar", project.file(jar).toString());
      assertThat(refusalOf(BeamProject.start(List.of(), program, ON_STROBE)))
          .contains("Beam jars of several versions", OLDEST + ": beam-sdks-java-core")
          .containsPattern(NEWEST + ": .*beam-sdks-java-io-kafka");
    }

    String refusal = refusalOf(job.start(TOTAL, ON_STROBE));
    project.edit(
        "pom.xml",
        BeamProject.MORE_VERSIONS,
        refusal.substring(refusal.indexOf("<dependency>"), refusal.indexOf("</dependencies>")));
    project.edit("pom.xml", "<version>${beam.version}</version>", "");
    BeamProject.build(project, "compile");
    VersionsTest.assertPrintsTheTotal(job.start(TOTAL, ON_STROBE));
  }
}
