package dev.strobe.connectortests.standby;

import static dev.strobe.testing.Timeouts.awaitProcesses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.ConsoleApi;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;

/** Processes of {@link TotalsJob} with one command line. A new one replaces each that is ended. */
final class Replicas implements AutoCloseable {
  record Replica(ChildJvm jvm, ConsoleApi console) {
    /** Empty while it starts. */
    String role() {
      try {
        return console.get("job").path("role").asText();
      } catch (CompletionException notListening) {
        jvm.eventually(() -> {});
        return "";
      }
    }
  }

  private static final int TERMINATED = 143;

  private final List<String> arguments;
  private final List<Replica> running = new ArrayList<>();
  private final List<Replica> paused = new ArrayList<>();
  private final List<Replica> leaving = new ArrayList<>();

  Replicas(List<String> arguments) {
    this.arguments = arguments;
  }

  void startOne() throws IOException {
    ConsoleApi console = ConsoleApi.onFreePort();
    List<String> all = new ArrayList<>(arguments);
    all.addAll(List.of(console.options()));
    ChildJvm jvm =
        ChildJvm.launch(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()),
            System.getProperty("java.class.path"),
            // Most of the soak's time goes into loading classes.
            List.of(
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                TotalsJob.class.getName()),
            all.toArray(String[]::new));
    running.add(new Replica(jvm, console));
  }

  /** Waits until just one replica runs the job. It fails if any has ended by itself. */
  Replica awaitOwner() {
    return awaitProcesses()
        .until(
            () -> {
              List<Replica> owners = withRole("OWNER");
              return owners.size() == 1 ? owners.get(0) : null;
            },
            Objects::nonNull);
  }

  void awaitStandby() {
    awaitProcesses().until(() -> !withRole("STANDBY").isEmpty());
  }

  private List<Replica> withRole(String role) {
    return running.stream().filter(replica -> replica.role().equals(role)).toList();
  }

  void kill(Replica replica) throws IOException {
    replica.jvm().kill();
    running.remove(replica);
    replica.jvm().close();
    startOne();
  }

  void terminate(Replica replica) throws IOException {
    replica.jvm().interrupt();
    running.remove(replica);
    leaving.add(replica);
    startOne();
  }

  void pause(Replica replica) throws IOException, InterruptedException {
    replica.jvm().signal("STOP");
    running.remove(replica);
    paused.add(replica);
  }

  void wake(Replica replica) throws IOException, InterruptedException {
    replica.jvm().signal("CONT");
    paused.remove(replica);
    running.add(replica);
  }

  /** Waits for the replicas that got SIGTERM. */
  void awaitExits() {
    for (Replica replica : leaving) {
      assertThat(replica.jvm().awaitExit()).as(replica.jvm()::output).isEqualTo(TERMINATED);
      replica.jvm().close();
    }
    leaving.clear();
  }

  /** Drains the job, which must end every replica. */
  void drain() {
    awaitOwner().console().post("drain");
    for (Replica replica : running) {
      assertThat(replica.jvm().awaitExit()).as(replica.jvm()::output).isZero();
    }
  }

  @Override
  public void close() {
    List.of(running, paused, leaving).forEach(all -> all.forEach(each -> each.jvm().close()));
  }
}
