package dev.strobe.flinktests;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Finds a scenario by the name of its class, and builds its pipeline. */
public final class Scenarios {
  private static final Set<String> OWN_OPTIONS =
      Set.of("--scenario", "--seed", "--stop", "--runFolder", "--filesFolder", "--argument");

  private Scenarios() {}

  /** A name without a package is looked up in {@code scenarios}. */
  static Scenario named(String name) {
    try {
      var constructor =
          Class.forName(name.contains(".") ? name : "dev.strobe.flinktests.scenarios." + name)
              .asSubclass(Scenario.class)
              .getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("There is no scenario " + name, e);
    }
  }

  /**
   * Builds the pipeline that a command line describes. Of a repeated option, the last counts, and
   * an empty {@code --savepointPath} is left out.
   */
  public static Pipeline pipeline(String[] args) {
    Map<String, String> byName = new HashMap<>();
    Arrays.stream(args).forEach(each -> byName.put(each.split("=", 2)[0], each));
    byName.remove("--savepointPath", "--savepointPath=");
    // ScenarioOptions is not registered, as Flink's JVM loads it anew for each job.
    Map<String, String> own = new HashMap<>();
    for (String name : OWN_OPTIONS) {
      own.put(name, byName.remove(name).split("=", 2)[1]);
    }
    ScenarioOptions options =
        PipelineOptionsFactory.fromArgs(byName.values().toArray(String[]::new))
            .create()
            .as(ScenarioOptions.class);
    options.setScenario(own.get("--scenario"));
    options.setSeed(Long.parseLong(own.get("--seed")));
    options.setStop(ScenarioOptions.Stop.valueOf(own.get("--stop")));
    options.setRunFolder(own.get("--runFolder"));
    options.setFilesFolder(own.get("--filesFolder"));
    options.setArgument(own.get("--argument"));
    // The default name holds the user's, which a fixture should not.
    options.setJobName("scenario");
    Pipeline pipeline = Pipeline.create(options);
    named(options.getScenario()).build(pipeline, options);
    return pipeline;
  }
}
