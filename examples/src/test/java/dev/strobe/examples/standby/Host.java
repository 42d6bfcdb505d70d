package dev.strobe.examples.standby;

import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.ConsoleApi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;

/** Runs the command lines of the files in {@code deploy}, in a folder and on loopback. */
final class Host implements AutoCloseable {
  static final Path FILES = Path.of("../deploy");

  /** A process of the job. */
  record Instance(VersionedJob version, ChildJvm jvm, ConsoleApi console) {
    boolean passes(String probe) {
      try {
        return console.send("GET", probe.substring(1), null).statusCode() == 200;
      } catch (CompletionException noAnswer) {
        return false;
      }
    }

    boolean isOwner() {
      return jvm.isAlive() && console.get("job").path("role").asText().equals("OWNER");
    }
  }

  private final Path folder;
  private final Ledger ledger;
  private final List<Instance> started = new ArrayList<>();

  Host(Path folder) throws IOException {
    this.folder = folder;
    this.ledger = Ledger.in(Files.createDirectory(folder.resolve("ledger")));
  }

  Ledger ledger() {
    return ledger;
  }

  /**
   * Starts a version with the job's options from one of the files.
   *
   * @param volume the folder that the file provides, which this host's own replaces
   */
  Instance start(VersionedJob version, List<String> options, String volume, String tokenVariable)
      throws IOException {
    ConsoleApi console = ConsoleApi.onFreePort();
    List<String> arguments = new ArrayList<>(List.of(version.name(), ledger.folder()));
    for (String option : options) {
      arguments.add(
          option
              .replace(volume, folder.toString())
              .replaceFirst("^--consoleHost=.*", "--consoleHost=127.0.0.1")
              .replaceFirst("^--consolePort=.*", "--consolePort=" + console.port()));
    }
    // One split keeps the numbers in order, and with this lease only a hand-over moves the job.
    arguments.addAll(List.of("--parallelism=1", "--maxRestarts=1", "--leaseMillis=600000"));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    ChildJvm jvm =
        ChildJvm.launch(
            List.of("env", tokenVariable + "=" + ConsoleApi.TOKEN, java),
            System.getProperty("java.class.path"),
            List.of(VersionedJob.class.getName()),
            arguments.toArray(String[]::new));
    Instance instance = new Instance(version, jvm, console);
    started.add(instance);
    return instance;
  }

  @Override
  public void close() {
    started.forEach(instance -> instance.jvm().close());
  }
}
