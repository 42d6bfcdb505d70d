package dev.strobe.spark;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.job.ExecutionBackend;
import dev.strobe.execution.job.JobSettings;
import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.runner.StrobeOptions;
import dev.strobe.runner.spi.Cluster;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.adapter.SparkSettings;
import dev.strobe.spark.driver.SparkBackend;
import java.util.Optional;
import java.util.ServiceLoader;

/** Runs jobs on Spark. The runner finds this class through {@link ServiceLoader}. */
public final class SparkCluster implements Cluster {
  @Override
  public boolean hasSubmittedThisProcess() {
    return SparkSettings.isSubmitted();
  }

  @Override
  public ExecutionBackend connect(BeamResources resources, Plan plan, JobSettings settings)
      throws InterruptedException {
    Optional<String> problem = SparkLibraries.problemOnCluster(SparkCluster.class.getClassLoader());
    if (problem.isPresent()) {
      throw new IllegalStateException(problem.get());
    }
    StrobeOptions options = resources.options().as(StrobeOptions.class);
    String master =
        requireNonNullElse(options.getCluster(), System.getProperty("spark.master", ""));
    if (!master.startsWith("local")) {
      var unused = Staging.givenFiles(options);
    }
    if (options.getAutoscale() != null && !settings.policyFor(plan).endsEpochsByClock()) {
      throw new IllegalArgumentException(
          "--autoscale is for streaming jobs. Leave it out for a batch job.");
    }
    if (options.getAutoscale() != null && master.matches("local(\\[.*)?")) {
      throw new IllegalArgumentException(
          "--autoscale needs a cluster that can add executors, and the master %s cannot. Give a master such as spark://HOST:7077, or leave the option out."
              .formatted(master));
    }
    boolean repeatable = settings.policyFor(plan).hasOneLongEpoch();
    SparkLease spark =
        new SparkLease(
            new SparkSettings(
                options.getCluster(),
                options.getJobName(),
                repeatable ? options.getTaskRetries() : 0,
                repeatable && options.isSpeculation()));
    return new SparkBackend(spark, resources, plan, settings, () -> Staging.stage(spark, options));
  }
}
