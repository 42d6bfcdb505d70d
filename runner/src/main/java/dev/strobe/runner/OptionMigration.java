package dev.strobe.runner;

import static dev.strobe.runner.ExecutionMode.MICRO_BATCH;
import static java.lang.Math.toIntExact;
import static java.util.Objects.requireNonNullElse;

import dev.strobe.runner.migration.GivenOptions;
import dev.strobe.runner.migration.SharedFolder;
import dev.strobe.runner.spi.Cluster;
import dev.strobe.state.CheckpointReader;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Maps other runners' options to Strobe's, names those that it ignores, and refuses those that
 * would lose state.
 */
final class OptionMigration {
  private static final Logger LOG = LoggerFactory.getLogger(StrobeRunner.class);
  private static final Pattern LOCAL_MASTER =
      Pattern.compile("local(?:\\[(\\d+|\\*)(?:,\\s*\\d+)?])?");

  /** The name that Beam generates without --jobName. It differs from run to run. */
  private static final Pattern GENERATED_NAME = Pattern.compile(".*-\\d{10}-[0-9a-f]{1,8}");

  /** The default of several numeric options, both Strobe's and Flink's. */
  private static final String UNSET = "-1";

  private static final String HOW_TO_MOVE =
      "Drain the old job and start this one from its committed offsets, or write its state with StateIO and pass --fromSavepoint. docs/migration.md has the steps.";

  private final StrobeOptions options;
  private final GivenOptions given;
  private final Set<String> handled =
      new HashSet<>(
          Set.of(
              "update",
              "savepointPath",
              "allowNonRestoredState",
              "createFromSnapshot",
              "templateLocation"));

  private OptionMigration(StrobeOptions options) {
    this.options = options;
    this.given = GivenOptions.of(options);
  }

  /** Sets each Strobe option that was not given from another runner's equivalent, if given. */
  static void adopt(StrobeOptions options, RunnerApi.Pipeline pipeline) {
    OptionMigration migration = new OptionMigration(options);
    migration.mapPlacement();
    // A batch job would be refused for its own finished checkpoint when it runs again.
    if (pipeline.getComponents().getPcollectionsMap().values().stream()
        .anyMatch(collection -> collection.getIsBounded() == RunnerApi.IsBounded.Enum.UNBOUNDED)) {
      migration.mapCheckpointing(pipeline);
    }
    migration.warnOfIgnoredOptions();
  }

  /**
   * Checks the options before the job touches anything.
   *
   * @throws IllegalArgumentException if an option promises state, or a template, that Strobe cannot
   *     give
   */
  static void refuseLossOfState(StrobeOptions options) {
    GivenOptions given = GivenOptions.of(options);
    if (given.foreign("createFromSnapshot").isPresent()) {
      throw new IllegalArgumentException(
          "--createFromSnapshot names a snapshot of Dataflow's, which Strobe cannot read, so the job would start without its state. Leave the option out, which starts afresh. To keep the state too: "
              + HOW_TO_MOVE);
    }
    if (given.foreign("templateLocation").isPresent()) {
      throw new IllegalArgumentException(
          "--templateLocation asks for a template, but Strobe would run the job. Leave the option out.");
    }
    if (given.foreign("update").filter("true"::equals).isPresent()
        && !namesSavepoint(options)
        && !hasCommits(options.getCheckpointLocation())) {
      throw new IllegalArgumentException(
          "--update carries on a job's state, but there is none: Strobe has it only in a --checkpointLocation that holds a commit. To start afresh, leave --update out. To move from Dataflow: "
              + HOW_TO_MOVE);
    }
  }

  private static boolean namesSavepoint(StrobeOptions options) {
    return options.getFromSavepoint() != null || FlinkStart.of(options).isPresent();
  }

  private void mapPlacement() {
    mapNumber("targetParallelism", 1, "parallelism", n -> options.setParallelism(toIntExact(n)));
    String master = given.foreign("sparkMaster").orElse("");
    Matcher local = LOCAL_MASTER.matcher(master);
    if (local.matches()) {
      int threads = Integer.parseInt(requireNonNullElse(local.group(1), "1").replace("*", "-1"));
      map("sparkMaster", "parallelism", unused -> threads, options::setParallelism);
    } else if (!master.isEmpty() && ServiceLoader.load(Cluster.class).findFirst().isEmpty()) {
      handled.add("sparkMaster");
      LOG.warn(
          "--sparkMaster is ignored, and the job runs in this JVM. Add dev.strobe:strobe-spark to run it there.");
    } else {
      map("sparkMaster", "cluster", url -> url, options::setCluster);
    }
  }

  private void mapCheckpointing(RunnerApi.Pipeline pipeline) {
    if (options.getExecutionMode() != MICRO_BATCH) {
      mapNumber("checkpointingInterval", 1, "epochMillis", options::setEpochMillis);
    }
    mapNumber("batchIntervalMillis", 1, "epochMillis", options::setEpochMillis);
    map("batchIntervalMillis", "executionMode", unused -> MICRO_BATCH, options::setExecutionMode);
    mapNumber(
        "numberOfExecutionRetries", 0, "maxRestarts", n -> options.setMaxRestarts(toIntExact(n)));
    Consumer<String> setLocation = options::setCheckpointLocation;
    map(
        "stateBackendStoragePath",
        "checkpointLocation",
        in -> locationInFlinkFolder(in, pipeline),
        setLocation);
    map("checkpointDir", "checkpointLocation", this::locationInSparkFolder, setLocation);
  }

  /** Flink jobs share one folder, so each job's checkpoint goes under the job's name. */
  private String locationInFlinkFolder(String folder, RunnerApi.Pipeline pipeline) {
    String job =
        GENERATED_NAME.matcher(options.getJobName()).matches()
            ? options.getAppName()
            : options.getJobName();
    String location = ownFolderIn(folder) + "/" + job.replaceAll("[^\\w-]", "_");
    if (startsAfresh(location)) {
      Map<String, String> renames = requireNonNullElse(options.getTransformNameMapping(), Map.of());
      List<String> earlier =
          SharedFolder.checkpointsOf(pipeline, renames.keySet(), ownFolderIn(folder));
      if (!earlier.isEmpty()) {
        throw new IllegalArgumentException(
            "--stateBackendStoragePath has no checkpoint under the job's name, %s, so it would start without state. But %s has state of its transforms. If the job's name or main class has changed, pass that as --checkpointLocation. If it is another job, pass --checkpointLocation=%s"
                .formatted(job, String.join(" or ", earlier), location));
      }
      LOG.info("The job starts without state, in {}", location);
    }
    return location;
  }

  /** Spark resumes from its folder whatever the job's name. */
  private String locationInSparkFolder(String folder) {
    String location = ownFolderIn(folder);
    try (CheckpointReader reader = CheckpointReader.open(folder)) {
      if (reader.names().contains("spark-checkpoint") && startsAfresh(location)) {
        throw new IllegalArgumentException(
            "--checkpointDir holds a checkpoint of Spark's, which Strobe cannot read, so the job would start without its state. To start afresh, pass --checkpointLocation. Otherwise: "
                + HOW_TO_MOVE);
      }
    }
    return location;
  }

  private static String ownFolderIn(String folder) {
    return folder.replaceFirst("/+$", "") + "/strobe";
  }

  private boolean startsAfresh(String location) {
    return !namesSavepoint(options) && !hasCommits(location);
  }

  /** Sets Strobe's option from the other runner's, unless the user gave Strobe's too. */
  private <T> void map(
      String foreign, String own, Function<String, T> convert, Consumer<T> setter) {
    Optional<String> text = given.foreign(foreign);
    if (text.isPresent() && given.values().getOrDefault(own, UNSET).equals(UNSET)) {
      T value = convert.apply(text.get());
      setter.accept(value);
      handled.add(foreign);
      LOG.info("--{} is taken as --{}={}", foreign, own, value);
    }
  }

  /** A number below {@code least} means "off" or "default" to the other runner. */
  private void mapNumber(String foreign, long least, String own, Consumer<Long> setter) {
    if (given.foreign(foreign).filter(text -> Long.parseLong(text) >= least).isPresent()) {
      map(foreign, own, Long::valueOf, setter);
    }
  }

  private void warnOfIgnoredOptions() {
    List<String> ignored =
        given.values().keySet().stream()
            .filter(name -> !handled.contains(name))
            .filter(name -> !given.foreign(name).orElse(UNSET).equals(UNSET))
            .map(name -> "--" + name)
            .toList();
    if (!ignored.isEmpty()) {
      LOG.warn("Strobe ignores these options of other runners: {}", String.join(" ", ignored));
    }
  }

  private static boolean hasCommits(@Nullable String location) {
    if (location == null) {
      return false;
    }
    try (CheckpointReader reader = CheckpointReader.open(location)) {
      return reader.hasCommits();
    }
  }
}
