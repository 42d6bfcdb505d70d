package dev.strobe.validation.suite;

import dev.strobe.portable.server.JobServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.beam.runners.portability.PortableRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PortablePipelineOptions;

/**
 * Submits to a job server in this JVM with Beam's own client, and has Beam's harness run the Java
 * steps.
 */
public final class JobServerRunner extends PipelineRunner<PipelineResult> {
  private static final JobServer SERVER = start();

  private final PortablePipelineOptions options;

  private JobServerRunner(PortablePipelineOptions options) {
    this.options = options;
  }

  public static JobServerRunner fromOptions(PipelineOptions options) {
    return new JobServerRunner(options.as(PortablePipelineOptions.class));
  }

  private static JobServer start() {
    try {
      return new JobServer(JobServer.Settings.onFreePorts());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public PipelineResult run(Pipeline pipeline) {
    options.setJobEndpoint(SERVER.jobAddress());
    options.setDefaultEnvironmentType("EMBEDDED");
    // Any small file, in place of the whole classpath, which the server shares.
    options.setFilesToStage(List.of(System.getProperty("checkout") + "/LICENSE"));
    PipelineResult result = PortableRunner.fromOptions(options).run(pipeline);
    // The client's own wait looks only every few seconds.
    while (!result.getState().isTerminal()) {
      LockSupport.parkNanos(5_000_000);
    }
    result.waitUntilFinish();
    return result;
  }
}
