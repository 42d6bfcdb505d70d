package dev.strobe.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import dev.strobe.testing.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.ParDo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Alert;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;

/** A job's bad day, watched in Chromium through a TLS proxy and under a path prefix. */
@Tag("slow")
class HealthPageTest extends InBrowser {
  @Test
  void neverShowsASickJobAsWell() throws Exception {
    ConsoleApi api = ConsoleApi.onFreePort();
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.REAL_TIME,
            api.options("--checkpointLocation=" + folder.resolve("job"), "--maxRestarts=100"));
    Pipelines.addCollecting(pipeline).apply("Check", ParDo.of(new TroubleFn()));
    try (TlsProxy proxy = new TlsProxy(api.port(), folder);
        Job unused = Job.start(pipeline)) {
      try {
        browser.get(proxy.url());
        awaitGreen();
        figuresAreReadable();
        aPausedJobHasOldFigures(proxy);
        anActionWithoutTheTokenSaysWhereItIs();
        aCrashLoopHasItsCauseAndCount();
        aSavepointGoesWhereThePageSays();
        aSlowStopShowsProgressAndThenFinalFigures();
      } finally {
        TroubleFn.recover();
      }
    }
  }

  private void figuresAreReadable() {
    awaitText("cause", "Watermark lag: ");
    assertThat(byId("cause").findElement(By.tagName("div")).getCssValue("color"))
        .isEqualTo(byId("name").getCssValue("color"));
    awaitText("commits", " UTC");
    assertThat(
            browser.executeAsyncScript(
                """
                import("./charts.js").then(({ drawChart }) => {
                  const points = [9000, 80, 90, 100, 90, 80].map((rate, at) => ({ at, rate }));
                  const chart = document.createElement("div");
                  drawChart(chart, points, String, [{ title: "Rate", field: "rate" }]);
                  arguments[0]([...chart.querySelectorAll(".axis, span")].map((each) => each.textContent));
                });"""))
        .isEqualTo(List.of("0", "100", "200", "Rate: 80 (peak 9000)"));

    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 400, "height", 1800, "deviceScaleFactor", 1, "mobile", false));
    List<WebElement> cells = byId("steps").findElements(By.tagName("td"));
    assertThat(cells.get(0).getRect().getWidth()).isGreaterThan(150);
    assertThat(cells.get(4).getCssValue("white-space")).isEqualTo("nowrap");
  }

  private void aPausedJobHasOldFigures(TlsProxy proxy) throws IOException {
    proxy.pause();
    awaitText("health", "These figures are old");
    assertThat(byId("state").getText()).isEqualTo("NO ANSWER");
    assertThat(byId("state").getDomAttribute("class")).contains("bad");
    assertThat(browser.executeScript("return document.documentElement.scrollWidth <= 400"))
        .isEqualTo(true);
    photograph("paused");
    browser.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    proxy.resume();
    awaitGreen();
  }

  private void anActionWithoutTheTokenSaysWhereItIs() {
    byId("token").sendKeys("from-before-a-restart");
    byId("stop").click();
    browser.switchTo().alert().accept();
    awaitText("notice", "~/.strobe/console-PORT.token");
    assertThat(browser.switchTo().activeElement()).isEqualTo(byId("token"));
  }

  private void aCrashLoopHasItsCauseAndCount() throws IOException {
    TroubleFn.throwing = true;
    awaitText("health", " times, last after IllegalStateException in \"Check\"");
    TroubleFn.throwing = false;
    assertThat(byId("state").getText()).isEqualTo("FAILING");
    assertThat(browser.getPageSource()).doesNotContain("Private");
    byId("token").clear();
    byId("token").sendKeys(ConsoleApi.TOKEN);
    awaitText("health", "<i>Private</i> trouble");
    awaitText("options", "streaming true");
    photograph("failing");
  }

  private void aSavepointGoesWhereThePageSays() {
    saveIn("~/saved");
    awaitText("notice", "Give its full path");
    saveIn(" " + folder.resolve("saved"));
    awaitText("notice", "of state, in " + folder.resolve("saved"));
    assertThat(folder.resolve("saved")).isNotEmptyDirectory();
    saveIn(folder.resolve("proxy.p12/saved").toString());
    awaitText("notice", "is a file. Give a new or empty folder");
  }

  private void aSlowStopShowsProgressAndThenFinalFigures() throws IOException {
    CountDownLatch call = new CountDownLatch(1);
    TroubleFn.call = call;
    awaitText("cause", "Its task is in");
    byId("stop").click();
    browser.switchTo().alert().accept();
    awaitText("notice", "Stopping");
    awaitText("notice", "So far: 2 s");
    call.countDown();
    awaitText("health", "These figures are final");
    assertThat(byId("health").getText()).contains("CANCELLED, and can be resumed");
    assertThat(byId("state").getText()).isEqualTo("CANCELLED");
    assertThat(byId("stop").isEnabled()).isFalse();
    photograph("ended");
  }

  private void saveIn(String path) {
    byId("savepoint").click();
    Alert prompt = browser.switchTo().alert();
    prompt.sendKeys(path);
    prompt.accept();
  }

  private void awaitGreen() {
    Timeouts.await()
        .untilAsserted(() -> assertThat(byId("state").getDomAttribute("class")).contains("good"));
    assertThat(byId("health").isDisplayed()).isFalse();
  }

  private void awaitText(String id, String text) {
    Timeouts.await().untilAsserted(() -> assertThat(byId(id).getText()).contains(text));
  }

  private void photograph(String name) throws IOException {
    Files.write(
        Path.of("target", "console-" + name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
  }
}
