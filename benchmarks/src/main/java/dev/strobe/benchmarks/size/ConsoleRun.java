package dev.strobe.benchmarks.size;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import dev.strobe.benchmarks.job.Recorder;
import dev.strobe.benchmarks.job.Run;
import dev.strobe.runner.StrobeOptions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;

/**
 * Runs a streaming sum after a warm-up, with or without a console. Each gets a JVM of its own,
 * since a console changes the code that the JIT compiler sees.
 *
 * @param maps how many trivial steps precede the sum. Each adds to what a console always records.
 */
record ConsoleRun(long events, int maps, boolean watched) implements Job<Run> {
  /** All that an open page asks for each second, and a scrape. */
  private static final List<String> PATHS =
      List.of(
          "api/v1/job",
          "api/v1/steps",
          "api/v1/history",
          "api/v1/commits",
          "api/v1/metrics",
          "api/v1/time",
          "api/v1/hot-keys",
          "api/v1/watermark?step=" + URLEncoder.encode("Combine.perKey(SumLong)", UTF_8),
          "metrics");

  @Override
  public Run run(Path folder) throws IOException {
    Run unused = runOnce(folder.resolve("warm-up"));
    return runOnce(folder.resolve("measured"));
  }

  private Run runOnce(Path folder) throws IOException {
    Pipeline pipeline = Pipelines.create(Engine.STROBE, /* streaming= */ true, folder);
    StrobeOptions options = pipeline.getOptions().as(StrobeOptions.class);
    int port = freePort();
    options.setBlockOnRun(false);
    options.setConsolePort(watched ? port : null);
    options.setConsoleToken("unused");
    new StreamingSum().addTo(pipeline, events, maps);
    Recorder.reset();
    System.gc();
    PipelineResult result = pipeline.run();
    while (result.waitUntilFinish(org.joda.time.Duration.standardSeconds(1)) == null) {
      if (watched) {
        visit(port, result);
      }
    }
    return Recorder.run();
  }

  private static void visit(int port, PipelineResult result) throws IOException {
    for (String path : PATHS) {
      try (InputStream in =
          URI.create("http://127.0.0.1:" + port + "/" + path).toURL().openStream()) {
        in.transferTo(OutputStream.nullOutputStream());
      } catch (IOException e) {
        if (result.waitUntilFinish(org.joda.time.Duration.standardSeconds(1)) == null) {
          throw e;
        }
        return;
      }
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
