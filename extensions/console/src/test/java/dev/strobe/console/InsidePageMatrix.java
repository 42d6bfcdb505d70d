package dev.strobe.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;

/** Time, stacks, hot keys, late elements and samples, in headless Chromium. */
class InsidePageMatrix {
  private static ConsoleApi api;
  private static Job job;

  @BeforeAll
  static void startTheJob() throws IOException {
    api = ConsoleApi.onFreePort();
    Pipeline pipeline = Job.pipeline(ExecutionMode.REAL_TIME, api.options("--parallelism=2"));
    BusyJob.addTo(pipeline);
    job = Job.start(pipeline);
  }

  @AfterAll
  static void endTheJob() throws IOException {
    job.close();
  }

  @Test
  void thePanelsShowAllOfItAsText(@TempDir Path folder) throws IOException {
    ChromeDriver browser = Chromium.start(folder);
    try {
      browser.get(api.url());
      awaitText(browser, "time", BusyJob.SLOW);
      awaitText(browser, "hot-keys", "Needs the token");
      awaitText(browser, "late", "Group");
      assertThat(browser.manage().logs().get("browser").getAll()).isEmpty();
      find(browser, "#samples button").click();
      awaitText(browser, "samples", "token is missing or wrong");

      find(browser, "#token").sendKeys(ConsoleApi.TOKEN);
      find(browser, "#flame button").click();
      awaitText(browser, "hot-keys", Pipelines.HOSTILE_KEY);
      find(browser, "#samples button").click();
      awaitText(browser, "samples", "Timestamp");
      awaitText(browser, "flame", "SlowFn.callAService");
      lookAt(browser, 1360);
      find(browser, "#flame [title*=callAService]").click();
      assertThat(find(browser, "#flame [title*=callAService]").getSize().getWidth())
          .isEqualTo(find(browser, "#flame [title^=All]").getSize().getWidth());
      assertThat(browser.findElements(By.cssSelector("#flame .transform"))).hasSize(1);
      assertThat(browser.findElements(By.cssSelector("img, [onload], [onerror]"))).isEmpty();
      lookAt(browser, 400);
    } finally {
      browser.quit();
    }
  }

  /** Leaves a picture in {@code target}. */
  private static void lookAt(ChromeDriver browser, int width) throws IOException {
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 1700, "deviceScaleFactor", 1, "mobile", false));
    browser.executeScript("document.getElementById('time').parentNode.scrollIntoView()");
    Files.write(
        Path.of("target", "inside-" + width + ".png"), browser.getScreenshotAs(OutputType.BYTES));
    assertThat((Long) browser.executeScript("return document.documentElement.scrollWidth"))
        .isLessThanOrEqualTo(width);
  }

  private static void awaitText(ChromeDriver browser, String id, String text) {
    job.eventually(() -> assertThat(find(browser, "#" + id).getText()).contains(text));
  }

  private static WebElement find(ChromeDriver browser, String selector) {
    return browser.findElement(By.cssSelector(selector));
  }
}
