package dev.strobe.console;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Starts a headless browser that can reach only this machine. */
final class Chromium {
  private Chromium() {}

  static ChromeDriver start(Path folder) {
    String driver = requireNonNullElse(System.getenv("CHROMEDRIVER"), "");
    Assumptions.assumeTrue(
        !driver.isEmpty() || "true".equals(System.getenv("CI")),
        "CHROMEDRIVER names Chromium's WebDriver");
    ChromeOptions options =
        new ChromeOptions()
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1360,1500",
                "--user-data-dir=" + folder.resolve("profile"));
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
    // The certificate of TlsProxy signs itself.
    options.setAcceptInsecureCerts(true);
    return new ChromeDriver(
        new ChromeDriverService.Builder().usingDriverExecutable(new File(driver)).build(), options);
  }
}
