package dev.strobe.cli;

import dev.strobe.cli.RehearseVersion.Client;
import dev.strobe.cli.RehearseVersion.Request;
import dev.strobe.cli.support.BaseCommand;
import dev.strobe.cli.support.JobJars;
import dev.strobe.runner.inspect.Savepoints;
import dev.strobe.runner.rehearse.Comparison;
import dev.strobe.runner.rehearse.Recording;
import dev.strobe.runner.rehearse.Renames;
import dev.strobe.runner.rehearse.Take;
import dev.strobe.runner.rehearse.Version;
import dev.strobe.runner.rehearse.Version.Briefing;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.PinnedCommit;
import dev.strobe.state.scratch.ScratchFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rehearse",
    description =
        "Runs a job's old and new code from one commit over the same input, and prints how each step's output differs. It is safe beside the running job, with sinks and acknowledgements switched off. But whatever the job's own DoFns do to the outside world really happens, unless you --cut them.",
    exitCodeList = {
      "0:The output is the same",
      "1:The checkpoint is damaged, or storage failed",
      "2:A wrong argument, or a job that cannot be rehearsed",
      "3:A version does not fit the checkpoint",
      "6:The output differs",
      "7:No verdict: there was no output, or it differs only where the old code's varies",
      "8:A version fails"
    },
    footer = {
      "%nExamples:",
      "  strobe rehearse /var/lib/job --old-jar=job-1.jar --jar=job-2.jar --cut=Notify -- --topic=orders",
      "  strobe rehearse /var/lib/job --old-python=v1/job.py --python=v2/job.py -- --streaming"
    })
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class Rehearse extends BaseCommand {
  private static final int DOES_NOT_FIT = 3;
  private static final int FAILS = 8;
  private static final Set<String> MAPPING =
      Set.of("--transformNameMapping", "--transform_name_mapping");

  /** Kafka's readers print stack traces for the interrupt that ends a recording. */
  private static final String[] QUIET = {
    "-Dorg.slf4j.simpleLogger.log.org.apache.beam.sdk.io.kafka.KafkaUnboundedReader=error",
    "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients.consumer.internals.ClassicKafkaConsumer=off"
  };

  private static final Set<String> CLUSTER = Set.of("--cluster");

  @Parameters(
      index = "0",
      paramLabel = "CHECKPOINT",
      description = "A job's --checkpointLocation, or a savepoint.")
  private String location;

  @Parameters(
      index = "1..*",
      paramLabel = "JOB_OPTION",
      description =
          "The job's own arguments, after --. The old code gets them without --transformNameMapping.")
  private List<String> arguments = new ArrayList<>();

  @Option(
      names = "--jar",
      paramLabel = "JAR",
      description = "The new code's jar, or a folder of its classes. Repeat it for its libraries.")
  private List<Path> jars = new ArrayList<>();

  @Option(names = "--old-jar", paramLabel = "JAR", description = "The old code's, likewise.")
  private List<Path> oldJars = new ArrayList<>();

  @Option(
      names = "--main",
      paramLabel = "CLASS",
      description = "The main class. Default: the first that a jar's manifest names.")
  private @Nullable String main;

  @Option(
      names = "--old-main",
      paramLabel = "CLASS",
      description = "The old code's, if it differs.")
  private @Nullable String oldMain;

  @Option(
      names = "--python",
      paramLabel = "FILE",
      description = "The new Python script, or its module.")
  private @Nullable String python;

  @Option(names = "--old-python", paramLabel = "FILE", description = "The old one.")
  private @Nullable String oldPython;

  @Option(names = "--yaml", paramLabel = "FILE", description = "The new Beam YAML file.")
  private @Nullable String yaml;

  @Option(names = "--old-yaml", paramLabel = "FILE", description = "The old one.")
  private @Nullable String oldYaml;

  @Option(
      names = "--old-arg",
      paramLabel = "OPTION",
      description =
          "An argument for the old code only. It replaces one of the same name. Repeatable.")
  private List<String> oldArguments = new ArrayList<>();

  @Option(
      names = "--cut",
      paramLabel = "TRANSFORM",
      description = "Switch this transform off in both versions. Repeatable.")
  private List<String> cuts = new ArrayList<>();

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long to record input. Default: 30.")
  private int seconds = 30;

  @Option(
      names = "--records",
      paramLabel = "N",
      description = "The most records to record. Default: 100000.")
  private long records = 100_000;

  @Option(
      names = "--dry-run",
      description = "Only print what would be switched off, and what would run.")
  private boolean dryRun;

  @Option(
      names = "--commit",
      paramLabel = "NAME",
      description =
          "A retained commit's name or epoch, as inspect lists them. Default: the newest.")
  private @Nullable String commit;

  private final List<AutoCloseable> open = new CopyOnWriteArrayList<>();
  private ScratchFolder scratch;

  @Override
  public Integer call() throws IOException {
    if (seconds < 1 || records < 1) {
      throw new IllegalArgumentException("--seconds and --records must be 1 or more.");
    }
    if (oldJars.isEmpty()
        && oldArguments.isEmpty()
        && oldMain == null
        && oldPython == null
        && oldYaml == null) {
      throw new IllegalArgumentException(
          "Name the code that runs now, with --old-jar, --old-python or --old-yaml. To try only other options, give the old ones with --old-arg.");
    }
    scratch = ScratchFolder.create();
    open.add(scratch);
    Runtime.getRuntime().addShutdownHook(new Thread(this::cleanUp));
    try {
      return rehearse(copyCommit());
    } catch (Version.FailedException e) {
      print(String.valueOf(e.getMessage()));
      return FAILS;
    } finally {
      cleanUp();
    }
  }

  /** This is all that touches the job's checkpoint. */
  private Savepoints.Made copyCommit() {
    try (CheckpointReader checkpoint = CheckpointReader.open(location);
        PinnedCommit pinned = checkpoint.pin(commit)) {
      open.add(0, pinned);
      String folder = scratch.newPath("savepoint").toString();
      Savepoints.Made made = Savepoints.copy(checkpoint, pinned, folder, (bytes, total) -> {});
      open.remove(pinned);
      return made;
    }
  }

  private int rehearse(Savepoints.Made copy) throws IOException {
    Client old = start(copy, true);
    Client fresh = start(copy, false);
    RehearsalReport report = new RehearsalReport(out());
    Briefing uncut = brief(fresh, List.of());
    Renames renames = uncut.renames();
    List<String> oldNames = brief(old, List.of()).names();
    refuseUnknownCuts(oldNames, uncut.names());
    // Either of a renamed transform's names cuts it off in both versions.
    List<String> oldCuts =
        oldNames.stream()
            .filter(name -> cuts.contains(name) || cuts.contains(renames.ofTransform(name)))
            .toList();
    List<String> newCuts =
        Stream.concat(cuts.stream(), oldCuts.stream().map(renames::ofTransform)).toList();
    Briefing before = brief(old, oldCuts);
    Briefing after = brief(fresh, newCuts);
    if (report.printProblems("old", before) || report.printProblems("new", after)) {
      return DOES_NOT_FIT;
    }
    RehearsalReport.refuseReads(before, after);
    report.printBriefing(copy.commit(), before, after);
    if (dryRun) {
      return 0;
    }

    warn("Recording input for %d s, or %,d records".formatted(seconds, records));
    Recording.Limit limit = new Recording.Limit(seconds * 1000L, records);
    Recording recording =
        old.ask(new Request(oldCuts, newFolder(), limit, null, Renames.NONE), Recording.class);
    print("Recorded %,d records.".formatted(recording.records()));
    out().flush();
    Take first = play(old, oldCuts, recording, Renames.NONE);
    Take second = play(fresh, newCuts, recording, renames);
    List<Comparison.Row> rows = Comparison.of(first, second, null, renames);
    if (rows.stream().anyMatch(row -> row.verdict() == Comparison.Verdict.DIFFERS)) {
      // In a new process, since hash codes and static fields are among the things that vary.
      Take again = play(start(copy, true), oldCuts, recording, Renames.NONE);
      rows = Comparison.of(first, second, again, renames);
    }
    return report.printRows(rows);
  }

  private void refuseUnknownCuts(List<String> oldNames, List<String> newNames) {
    List<String> names = Stream.concat(newNames.stream(), oldNames.stream()).distinct().toList();
    for (String cut : cuts) {
      if (!names.contains(cut)) {
        throw new IllegalArgumentException(
            "--cut=%s names no transform. The job has:\n  %s"
                .formatted(cut, String.join("\n  ", names)));
      }
    }
  }

  private static Briefing brief(Client version, List<String> cuts) throws IOException {
    return version.ask(new Request(cuts, "", null, null, Renames.NONE), Briefing.class);
  }

  private Take play(Client version, List<String> cut, Recording recording, Renames renames)
      throws IOException {
    warn("Running the %s code".formatted(version.version()));
    try (version) {
      return version.ask(new Request(cut, newFolder(), null, recording, renames), Take.class);
    }
  }

  private String newFolder() {
    return scratch.newFolder("run").toString();
  }

  private Client start(Savepoints.Made copy, boolean isOld) throws IOException {
    List<Path> own = isOld && !oldJars.isEmpty() ? oldJars : jars;
    List<String> line = JobJars.javaCommand(command, own, List.of(), QUIET);
    // Behind the inherited flags, so that a killed process leaves no files elsewhere.
    line.add(line.indexOf("-cp"), "-Djava.io.tmpdir=" + newFolder());
    line.addAll(List.of(RehearseVersion.NAME, copy.savepoint()));
    own.forEach(jar -> line.add("--jar=" + jar));
    boolean hasOldProgram = isOld && (oldPython != null || oldYaml != null);
    addIfGiven(line, "--main", isOld && oldMain != null ? oldMain : main);
    addIfGiven(line, "--python", hasOldProgram ? oldPython : python);
    addIfGiven(line, "--yaml", hasOldProgram ? oldYaml : yaml);
    line.add("--");
    List<String> given = without(CLUSTER, arguments);
    if (isOld) {
      given =
          without(oldArguments.stream().map(Rehearse::nameOf).toList(), without(MAPPING, given));
      given.addAll(oldArguments);
    }
    line.addAll(given);
    Process process =
        new ProcessBuilder(line).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    Client client = new Client(isOld ? "old" : "new", process);
    open.add(0, client);
    return client;
  }

  private static void addIfGiven(List<String> line, String option, @Nullable String value) {
    if (value != null) {
      line.add(option + "=" + value);
    }
  }

  /** Python also takes an option's value as the next argument. */
  private static List<String> without(Collection<String> options, List<String> arguments) {
    List<String> kept = new ArrayList<>();
    boolean dropping = false;
    for (String argument : arguments) {
      dropping = argument.startsWith("--") ? options.contains(nameOf(argument)) : dropping;
      if (!dropping) {
        kept.add(argument);
      }
      dropping &= argument.startsWith("--") && !argument.contains("=");
    }
    return kept;
  }

  private static String nameOf(String option) {
    return option.split("=", 2)[0];
  }

  private synchronized void cleanUp() {
    for (AutoCloseable each : open) {
      try {
        each.close();
      } catch (Exception e) {
        warn("Could not clean up: " + e);
      }
    }
    open.clear();
  }
}
