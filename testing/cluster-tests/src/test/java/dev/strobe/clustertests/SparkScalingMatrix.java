package dev.strobe.clustertests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.ConsoleApi;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Standbys, rescales and autoscaling on Spark. No driver may restart its job. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class SparkScalingMatrix {
  private static final String ON_SPARK = "--cluster=" + StandaloneCluster.URL;

  @TempDir Path folder;
  private ConsoleApi console;
  private CountingDrivers job;

  @BeforeEach
  void startTraffic() throws IOException {
    console = ConsoleApi.onFreePort();
    job = new CountingDrivers(folder);
  }

  @AfterEach
  void stopTraffic() {
    job.close();
  }

  @Test
  void aLocalDriverIsScaledAndHandsOver() throws Exception {
    String[] options = {"--cluster=local[12]", "--parallelism=2", "--standby"};
    try (ChildJvm owner = job.start(console.options(options))) {
      job.awaitNewOutput(owner);
      scale(owner, 3, "micro-batch");
      scale(owner, 2, "real-time");
      scale(owner, 1, "real-time");
      scale(owner, 4, "micro-batch");
      ConsoleApi second = ConsoleApi.onFreePort();
      try (ChildJvm standby = job.start(second.options(options))) {
        awaitWarm(standby, second);
        owner.signal("TERM");
        owner.awaitExit();
        job.awaitNewOutput(standby);
        assertThat(second.get("job").path("parallelism").asInt()).isEqualTo(4);
        job.assertNothingWasProcessedTwice(standby);
      }
    }
  }

  @Test
  void standbysTakeOverWithAndWithoutExecutors() throws Exception {
    StandaloneCluster.start();
    try (ChildJvm owner = job.start(ON_SPARK, "--parallelism=2")) {
      job.awaitNewOutput(owner);
      try (ChildJvm starved =
          job.start(
              console.options(
                  ON_SPARK, "--standby", "spark.cores.max=4", "spark.executor.cores=4"))) {
        awaitWarm(starved, console);
        owner.signal("TERM");
        owner.awaitExit();
        job.awaitNewOutput(starved);
        assertThat(console.get("job").path("parallelism").asInt()).as("the owner's").isEqualTo(2);
        try (ChildJvm warm = job.start(ON_SPARK, "--standby")) {
          warm.eventually(() -> assertThat(job.warmStores()).hasSize(2));
          Set<Path> copies = job.warmStores();
          starved.kill();
          job.awaitNewOutput(warm);
          job.assertExact(warm);
          assertThat(job.warmStores()).as("the copies that tasks have kept").isEqualTo(copies);
        }
      }
    }
  }

  @Test
  void executorsFollowTheLoad() throws Exception {
    StandaloneCluster.start();
    try (ChildJvm driver =
        job.start(console.options(ON_SPARK, "--autoscale=1:2", "spark.executor.cores=1"))) {
      assertThat(job.awaitNewOutput(driver)).hasSize(1);
      job.setDelay(15);
      driver.eventually(
          () -> assertThat(console.get("job").path("parallelism").asInt()).isEqualTo(2));
      job.setDelay(0);
      assertThat(job.awaitNewOutput(driver)).hasSize(2);
      driver.eventually(
          () -> assertThat(console.get("job").path("parallelism").asInt()).isEqualTo(1));
      assertThat(job.awaitNewOutput(driver)).hasSize(1);
      driver.eventually(() -> assertThat(StandaloneCluster.executors()).hasSize(1));
      assertThat(console.get("job").at("/scaling/autoscale/decisions").asInt()).isEqualTo(2);
      job.assertNothingWasProcessedTwice(driver);
    }
  }

  private void scale(ChildJvm driver, int parallelism, String mode) {
    assertThat(
            console
                .post("scale", "parallelism", "" + parallelism, "mode", mode)
                .at("/to/mode")
                .asText())
        .isEqualTo(mode);
    job.awaitNewOutput(driver);
  }

  private static void awaitWarm(ChildJvm standby, ConsoleApi api) {
    standby.eventually(() -> assertThat(Network.isListening(api.port())).isTrue());
    standby.eventually(
        () -> assertThat(api.get("job").at("/health/condition").asText()).isEqualTo("STANDBY"));
  }
}
