package dev.strobe.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.testing.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;

/** Gives each test of a page its own {@link Chromium}. */
abstract class InBrowser {
  @TempDir Path folder;
  ChromeDriver browser;

  @BeforeEach
  final void startBrowser() {
    browser = Chromium.start(folder);
  }

  @AfterEach
  final void stopBrowser() {
    if (browser != null) {
      browser.quit();
    }
  }

  final WebElement byId(String id) {
    return browser.findElement(By.id(id));
  }

  final void awaitText(Job job, String id, String text) {
    job.eventually(() -> assertThat(byId(id).getText()).contains(text));
  }
}
