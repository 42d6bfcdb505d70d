package dev.strobe.examples.kafkaonstrobe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Types the commands of the manual's walk-through into a shell, in their order. */
class PoisonWalkMatrix {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  @TempDir Path folder;

  @Test
  @Timeout(600)
  void aPoisonRecordGoesFromFailureToReplayToFeedingBack() throws Exception {
    String page = Files.readString(ROOT.resolve("docs/dead-letters.md"));
    Iterator<String> commands =
        page.substring(page.indexOf("## Try it"))
            .lines()
            .filter(line -> line.startsWith("bin/strobe "))
            .iterator();

    assertThat(type(commands.next(), 1))
        .containsPattern("\"Format alerts.* failed .* on an element with the timestamp")
        .containsPattern("run: strobe replay \\S+\\.failure --example=fraud -- --poison")
        .doesNotContain("Zephyr");
    assertThat(type(commands.next(), 1))
        .contains("merchant=Zephyr", "It fails:\njava.lang.ArrayIndexOutOfBoundsException");
    assertThat(type(commands.next(), 0)).contains("It returns, with 1 output(s)");
    assertThat(type(commands.next(), 0))
        .containsPattern("Caught ([1-9]) of \\1 stolen cards")
        .doesNotContain("card-poison");
    assertThat(type(commands.next(), 0))
        .contains("Format alerts", "card-poison", "1 dead letter(s).");
    assertThat(type(commands.next(), 0)).contains("Marked 1");
    assertThat(type(commands.next(), 0)).containsOnlyOnce("ALERT   card-poison");
    assertThat(type(commands.next(), 0)).contains("0 dead letter(s).");
    assertThat(commands.hasNext()).isFalse();
  }

  private String type(String command, int status) throws IOException, InterruptedException {
    Process shell =
        new ProcessBuilder(
                "bash", "-c", command.replace("/tmp/poison", folder.resolve("poison").toString()))
            .directory(ROOT.toFile())
            .redirectErrorStream(true)
            .start();
    try {
      String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
      assertThat(shell.waitFor()).as(command + "\n" + output).isEqualTo(status);
      return output;
    } finally {
      shell.destroy();
    }
  }
}
