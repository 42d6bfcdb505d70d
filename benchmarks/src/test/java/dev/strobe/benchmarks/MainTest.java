package dev.strobe.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class MainTest {
  @Test
  void namesTheValidChoices() {
    assertThat(refusal("nexmark", "--queries=6")).contains("[0, 1, 2, 3, 4, 5, 7, 8, 11, 12]");
    assertThat(refusal("nexmark", "--engines=storm")).contains("strobe-micro-batch");
    assertThat(refusal("startup", "--engines=flink")).contains("Choose from [strobe, direct]");
  }

  @Test
  void refusesSizesThatMeasureNothing() {
    assertThat(refusal("nexmark", "--events=0")).contains("not a positive whole number");
    assertThat(refusal("latency", "--repeats=-1")).contains("not a positive whole number");
  }

  private static String refusal(String... arguments) {
    var message = new StringWriter();
    int status = Main.commandLine().setErr(new PrintWriter(message)).execute(arguments);
    assertThat(status).isEqualTo(CommandLine.ExitCode.USAGE);
    return message.toString();
  }
}
