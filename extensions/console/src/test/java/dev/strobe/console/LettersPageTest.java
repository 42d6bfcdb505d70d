package dev.strobe.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;

/** The panel of dead letters in headless Chromium. It leaves pictures in {@code target}. */
class LettersPageTest extends InBrowser {
  @Test
  void anyoneSeesCountsAndTheTokenShowsFeedsBackAndDiscardsLetters() throws IOException {
    ConsoleApi api = ConsoleApi.onFreePort();
    Pipeline pipeline =
        Job.pipeline(
            ExecutionMode.REAL_TIME,
            api.options(
                "--checkpointLocation=" + folder.resolve("checkpoint"),
                "--maxDeadLetters=5",
                "--epochMillis=100",
                "--parallelism=1"));
    pipeline
        .apply(GenerateSequence.from(0).withRate(500, Duration.standardSeconds(1)))
        .apply(WithKeys.of(Pipelines.HOSTILE_KEY))
        .apply("Check", ParDo.of(new PickyFn()));
    try (Job job = Job.start(pipeline)) {
      browser.get(api.url());
      awaitText(job, "letters", "Check 2");
      awaitText(job, "letters", "Their contents need the token.");
      assertThat(browser.getPageSource()).doesNotContain("svg onload");
      job.eventually(
          () ->
              assertThat(api.send("GET", "metrics", null).body())
                  .containsPattern("strobe_dead_letters\\{.*transform=\"Check\"} 2"));
      assertThat(api.send("GET", "api/v1/dead-letters", null).statusCode()).isEqualTo(401);
      assertThat(api.send("POST", "api/v1/dead-letters/discard?all=true", null).statusCode())
          .isEqualTo(401);
      assertThat(api.post("dead-letters/discard").path("error").asText()).contains("all=true");

      byId("token").sendKeys(ConsoleApi.TOKEN);
      awaitText(job, "letters", "Check: NumberFormatException");
      awaitText(job, "errors", "Restarted");
      click("#errors summary");
      awaitText(job, "errors", "<svg onload=");
      click("#letters summary");
      awaitText(job, "letters", "<svg onload=");
      awaitText(job, "letters", "<b>Not</b> a number");
      assertThat(browser.findElements(By.cssSelector("#letters b, [onload]"))).isEmpty();
      for (int width : new int[] {400, 1360}) {
        browser.executeCdpCommand(
            "Emulation.setDeviceMetricsOverride",
            Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        assertThat((Long) browser.executeScript("return document.documentElement.scrollWidth"))
            .isLessThanOrEqualTo(width);
        browser.executeScript("document.getElementById('letters').parentNode.scrollIntoView()");
        Files.write(
            Path.of("target", "letters-" + width + ".png"),
            browser.getScreenshotAs(OutputType.BYTES));
      }

      click("#letters details .discard");
      browser.switchTo().alert().accept();
      awaitText(job, "letters", "Check 1");
      PickyFn.IS_MENDED.set(true);
      click("#letters .feed-back");
      browser.switchTo().alert().accept();
      awaitText(job, "letters", "None.");
      assertThat(PickyFn.FED_BACK).hasSize(1);
    }
  }

  static final class PickyFn extends DoFn<KV<String, Long>, Void> {
    static final AtomicBoolean IS_MENDED = new AtomicBoolean();
    static final Queue<Long> FED_BACK = new ConcurrentLinkedQueue<>();

    @ProcessElement
    public void process(@Element KV<String, Long> pair) {
      if (pair.getValue() == 3 || pair.getValue() == 7) {
        if (!IS_MENDED.get()) {
          throw new NumberFormatException("<b>Not</b> a number");
        }
        FED_BACK.add(pair.getValue());
      }
    }
  }

  private void click(String selector) {
    browser.findElement(By.cssSelector(selector)).click();
  }
}
