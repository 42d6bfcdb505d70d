package dev.strobe.examples.fraud.demo;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.examples.fraud.FraudOptions;
import dev.strobe.examples.fraud.FraudPipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/**
 * The main class for {@code strobe replay --example=fraud}, which needs the pipeline but no broker.
 */
public final class PipelineMain {
  private PipelineMain() {}

  public static void main(String[] arguments) {
    FraudOptions options = PipelineOptionsFactory.fromArgs(arguments).as(FraudOptions.class);
    // A replay stops the pipeline before it starts, so neither of these is ever used.
    options.setBootstrapServers(requireNonNullElse(options.getBootstrapServers(), "127.0.0.1:0"));
    options.setOutput(requireNonNullElse(options.getOutput(), "totals"));
    FraudPipeline.create(options).run();
  }
}
