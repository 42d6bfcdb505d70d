package dev.strobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.cli.support.BaseCommand;
import java.net.URLEncoder;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "scale",
    description =
        "Changes a running job's parallelism or mode, and waits until that is committed. The change lasts through restarts, until the job's options give other values.",
    footer = {"%nExample:", "  strobe scale 4040 --parallelism=8"})
final class ScaleJob extends BaseCommand {
  @Mixin private ConsoleClient console = new ConsoleClient();

  @Option(names = "--parallelism", paramLabel = "N", description = "From 1 to 4096.")
  private @Nullable Integer parallelism;

  @Option(
      names = {"--mode", "--executionMode"},
      paramLabel = "MODE",
      description = "real-time or micro-batch.")
  private @Nullable String mode;

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description =
          "Default: STROBE_CONSOLE_TOKEN, or the one that a job of yours on this machine has made up.")
  private @Nullable String token;

  @Override
  public Integer call() throws InterruptedException {
    String query = query();
    // Ask for the job first, so that a missing job is not reported as a missing token.
    JsonNode unused = console.get("job");
    JsonNode done = console.post("scale?" + query, token);
    String to = describe(done.path("to"));
    print(
        done.path("from").equals(done.path("to"))
            ? "The job has %s already.".formatted(to)
            : "Changed from %s to %s. Preparing took %,d ms, and the job paused for %,d ms."
                .formatted(
                    describe(done.path("from")),
                    to,
                    done.path("preparingMillis").asLong(),
                    done.path("pauseMillis").asLong()));
    return ExitCode.OK;
  }

  private String query() {
    StringJoiner query = new StringJoiner("&");
    if (parallelism != null) {
      query.add("parallelism=" + parallelism);
    }
    if (mode != null) {
      query.add("mode=" + URLEncoder.encode(mode, UTF_8));
    }
    if (query.length() == 0) {
      throw new IllegalArgumentException("Give --parallelism, --mode, or both.");
    }
    return query.toString();
  }

  static String describe(JsonNode settings) {
    return "parallelism %d in %s mode"
        .formatted(settings.path("parallelism").asInt(), settings.path("mode").asText());
  }
}
