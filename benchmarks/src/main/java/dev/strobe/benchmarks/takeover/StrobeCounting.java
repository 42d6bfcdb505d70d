package dev.strobe.benchmarks.takeover;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.strobe.benchmarks.harness.ChildJvm;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.JobMain;
import dev.strobe.connector.FieldAccess;
import dev.strobe.execution.job.RunningJob;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/**
 * Runs {@link Counting} on Strobe with exactly-once output, until its JVM is ended.
 *
 * @param seed the folder of a {@link Seed}, which is copied if the location is empty
 * @param options any beyond the defaults
 * @param properties system properties, such as the address of an S3 server
 */
public record StrobeCounting(
    Counting job,
    String seed,
    String location,
    List<String> options,
    Map<String, String> properties)
    implements Job<String> {
  private static final String STATUS_FILE = "status";
  private static final long REPORT_MILLIS = 200;

  /** The requests are those to a {@link MeteredStorage}, by kind. */
  record Status(boolean ready, long firstCallMillis, Map<String, Long> requests)
      implements Serializable {}

  @Override
  public String run(Path folder) throws IOException, InterruptedException {
    properties.forEach(System::setProperty);
    Stream<String> usual =
        Stream.of(
            "--runner=StrobeRunner",
            "--blockOnRun=false",
            "--kafkaDelivery=EXACTLY_ONCE",
            "--checkpointLocation=" + location,
            "--fromSavepoint=" + seed,
            "--dropState=Read(Numbers)");
    Pipeline pipeline =
        Pipeline.create(
            PipelineOptionsFactory.fromArgs(
                    Stream.concat(usual, options.stream()).toArray(String[]::new))
                .create());
    job.countAndWrite(job.read(pipeline));
    PipelineResult result = pipeline.run();
    // Users learn the role from the console, which is not among the default settings.
    RunningJob running =
        FieldAccess.DEFAULT
            .valuesOf(result)
            .filter(RunningJob.class::isInstance)
            .map(RunningJob.class::cast)
            .findAny()
            .orElseThrow();
    while (!result.getState().isTerminal()) {
      Path next = folder.resolve(STATUS_FILE + ".next");
      JobMain.write(
          next,
          new Status(
              running.role().ready(), Counting.firstCallMillis.get(), MeteredStorage.requests()));
      Files.move(next, folder.resolve(STATUS_FILE), ATOMIC_MOVE);
      Thread.sleep(REPORT_MILLIS);
    }
    return result.waitUntilFinish().toString();
  }

  static void requireRunning(PipelineResult result) {
    if (result.getState().isTerminal()) {
      throw new IllegalStateException("The pipeline ended as " + result.waitUntilFinish());
    }
  }

  static Status statusOf(ChildJvm<?> process) throws IOException {
    process.requireRunning();
    Path file = process.folder().resolve(STATUS_FILE);
    return Files.exists(file) ? (Status) JobMain.read(file) : new Status(false, 0, Map.of());
  }

  static long awaitFirstCall(ChildJvm<?> process) throws IOException, InterruptedException {
    while (statusOf(process).firstCallMillis() == 0) {
      Thread.sleep(REPORT_MILLIS);
    }
    return statusOf(process).firstCallMillis();
  }

  /** Waits until the process runs the job, or is a standby that a readiness probe would pass. */
  public static void awaitReady(ChildJvm<?> process) throws IOException, InterruptedException {
    while (!statusOf(process).ready()) {
      Thread.sleep(REPORT_MILLIS);
    }
  }
}
