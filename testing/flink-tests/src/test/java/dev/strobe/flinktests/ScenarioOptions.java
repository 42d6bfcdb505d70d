package dev.strobe.flinktests;

import org.apache.beam.sdk.options.PipelineOptions;

/** What a scenario learns of its run. */
public interface ScenarioOptions extends PipelineOptions {
  /** What a script does at its stop point. */
  enum Stop {
    /** It reads on to its end. */
    NEVER,
    /** It waits there, so that the savepoint is taken at exactly that point. */
    PAUSED,
    /** It reads on slowly, so that the savepoint falls within a bundle. */
    FLOWING
  }

  String getScenario();

  void setScenario(String name);

  long getSeed();

  void setSeed(long seed);

  Stop getStop();

  void setStop(Stop stop);

  /** The folder of one run, for its results and signals. */
  String getRunFolder();

  void setRunFolder(String folder);

  /** Where a scenario writes files. It is the same before and after the move. */
  String getFilesFolder();

  void setFilesFolder(String folder);

  /** Free text for the scenario, such as a broker's address. */
  String getArgument();

  void setArgument(String argument);
}
