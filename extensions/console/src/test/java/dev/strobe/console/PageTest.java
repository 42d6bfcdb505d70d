package dev.strobe.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.Departure;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import dev.strobe.testing.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.ParDo;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;

/** The page in headless Chromium. It leaves pictures in {@code target}, for a look. */
class PageTest extends InBrowser {
  @Test
  void showsHostileNamesAsTextUpdatesItselfAndDrainsWithTheToken() throws IOException {
    ConsoleApi api = ConsoleApi.onFreePort();
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.REAL_TIME,
            api.options(
                "--checkpointLocation=" + folder.resolve("checkpoint"),
                "--jobName=" + Pipelines.HOSTILE_KEY));
    Pipelines.addCollecting(pipeline).apply("Check", ParDo.of(new Pipelines.FailOnceFn()));
    try (Job job = Job.start(pipeline)) {
      browser.get(api.url());
      awaitText(job, "chosen", Pipelines.HOSTILE_NAME);
      awaitText(job, "cause", "held by split");
      awaitText(job, "metrics", "<b>test</b>: collected");
      Pipelines.FailOnceFn.ARMED.set(true);
      awaitText(job, "errors", "Restarts: 1.");
      awaitText(job, "errors", "~/.strobe/console-PORT.token");
      awaitText(job, "options", "~/.strobe/console-PORT.token");
      assertThat(browser.getPageSource()).doesNotContain("way into", "checkpointLocation");
      assertThat(browser.manage().logs().get("browser").getAll()).isEmpty();

      byId("largest").click();
      awaitText(job, "entries", "token is missing or wrong");
      byId("token").sendKeys("wrong");
      awaitText(job, "options", "token is missing or wrong");
      job.eventually(() -> assertThat(byId("state").getText()).isIn("RUNNING", "FAILING"));
      byId("token").clear();
      byId("token").sendKeys(ConsoleApi.TOKEN);
      awaitText(job, "errors", "<i>No</i> way");
      awaitText(job, "options", "checkpointLocation");
      byId("largest").click();
      awaitText(job, "entries", Pipelines.HOSTILE_KEY);
      byId("entries").findElement(By.tagName("button")).click();
      awaitText(job, "entries", "seen");
      browser.findElements(By.className("node")).get(0).click();
      awaitText(job, "steps", "reads an unbounded source");

      byId("parallelism").sendKeys("7");
      job.eventually(() -> assertThat(byId("rescale").isEnabled()).isTrue());
      byId("rescale").click();
      awaitText(job, "scale", "Changed to parallelism 7 in real-time mode, with a pause of");
      awaitText(job, "facts", "parallelism 7");

      assertThat(browser.getTitle()).isEqualTo(Pipelines.HOSTILE_KEY + " · Strobe");
      assertThat(browser.findElements(By.cssSelector("img, b, i, [onload], [onerror]"))).isEmpty();
      assertThat(
              (List<?>)
                  browser.executeScript(
                      "return performance.getEntriesByType('resource').map(each => each.name)"))
          .allMatch(url -> url.toString().startsWith(api.url()));
      assertThat(lookAt("light")).isNotEqualTo(lookAt("dark"));

      byId("drain").click();
      browser.switchTo().alert().accept();
      Timeouts.await()
          .untilAsserted(
              () ->
                  assertThat(byId("health").getText())
                      .isEqualTo(
                          "The job has ended as DRAINED, and cannot be resumed. These figures are final."));
      job.drain();
    }
  }

  @Test
  void aStandbyShowsItsRoleAndThenTakesOver() throws IOException {
    Path checkpoint = folder.resolve("checkpoint");
    ConsoleApi api = ConsoleApi.onFreePort();
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.REAL_TIME,
            api.options("--checkpointLocation=" + checkpoint, "--standby"));
    Pipelines.addCollecting(pipeline);
    try (Checkpoint owner =
            CheckpointFactory.openForJob(
                checkpoint.toString(), CheckpointSettings.defaults(), null, Duration.ofHours(1));
        Job job = Job.start(pipeline)) {
      browser.get(api.url());
      awaitText(job, "health", "ready to take over. Another process runs the job.");
      awaitText(job, "cause", "A standby has no watermarks");
      assertThat(byId("state").getText()).isEqualTo("STANDBY");
      assertThat(byId("totals").getText()).contains("Standby", "Commits behind");
      assertThat(byId("stop").isEnabled()).isFalse();
      assertThat(browser.manage().logs().get("browser").getAll()).isEmpty();
      Files.write(
          Path.of("target", "console-standby.png"), browser.getScreenshotAs(OutputType.BYTES));
      assertThat(api.send("GET", "readyz", null).statusCode()).isEqualTo(200);
      assertThat(api.send("GET", "metrics", null).body())
          .containsPattern("strobe_owner\\{.*} 0.0")
          .containsPattern("strobe_standby_lag_commits\\{.*} 0.0");
      assertThat(api.post("flame").path("error").asText()).contains("is a standby");

      owner.lease().orElseThrow().leave(Departure.HANDED_OVER);

      awaitText(job, "state", "RUNNING");
      assertThat(byId("stop").isEnabled()).isTrue();
      assertThat(api.get("job").path("role").asText()).isEqualTo("OWNER");
    }
  }

  /** Returns the page's colour. */
  private String lookAt(String scheme) throws IOException {
    browser.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    Files.write(
        Path.of("target", "console-" + scheme + ".png"), browser.getScreenshotAs(OutputType.BYTES));
    return browser.findElement(By.tagName("body")).getCssValue("background-color");
  }
}
