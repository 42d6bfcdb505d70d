package dev.strobe.examples.standby;

import static dev.strobe.testing.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.examples.standby.TallyJob.Call;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.Stops;
import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.ConsoleApi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replicas of one command line, in processes that get real signals. It prints each gap. */
class StandbyMatrix {
  private static final String WAITS = "Another process runs the job";

  private record Replica(String name, ChildJvm jvm, ConsoleApi console) {}

  private final Path checkpoint;
  private final Path calls;
  private final Map<String, Replica> replicas = new LinkedHashMap<>();

  StandbyMatrix(@TempDir Path folder) throws IOException {
    this.checkpoint = folder.resolve("checkpoint");
    this.calls = Files.createFile(folder.resolve("calls"));
  }

  @AfterEach
  void endProcesses() {
    replicas.values().forEach(replica -> replica.jvm().close());
  }

  @Test
  void threeStandbysOutliveAKillAPauseAndAHandOver() throws Exception {
    for (int i = 0; i < 4; i++) {
      start("--standby");
    }
    Replica first = nextOwner(0);
    for (Replica replica : replicas.values()) {
      if (!replica.equals(first)) {
        awaitOutput(replica, WAITS);
        assertThat(replica.jvm().output()).doesNotContain(TallyJob.SET_UP);
      }
    }

    first.jvm().kill();
    Replica second = successorOf(first, "kill -9");

    second.jvm().signal("STOP");
    Replica third = successorOf(second, "SIGSTOP");
    second.jvm().signal("CONT");
    awaitOutput(second, "stands by again");

    third.jvm().interrupt();
    Replica fourth = successorOf(third, "SIGTERM");
    assertThat(third.jvm().awaitExit()).isEqualTo(143);

    fourth.jvm().interrupt();
    Replica last = successorOf(fourth, "SIGTERM");
    last.jvm().interrupt();
    last.jvm().awaitExit();
    assertThat(List.of(fourth, last)).contains(second);
    List<Call> all = calls();
    assertThat(all.get(all.size() - 1).count())
        .as("each number is in the state once")
        .isEqualTo(all.stream().map(Call::number).distinct().count());
  }

  @Test
  void aHandOverRepeatsNothingAndAStopHoldsUntilItIsLifted() throws Exception {
    // A wrong guess on a busy machine would repeat calls.
    String lease = "--leaseMillis=600000";
    Replica plain = start(lease);
    assertThat(nextOwner(0)).isEqualTo(plain);
    Replica second = start("--standby", lease);
    awaitOutput(second, WAITS);
    await().until(() -> second.console().get("job").has("state"));
    assertThat(second.console().post("stop").toString()).contains("is a standby");

    plain.jvm().interrupt();
    assertThat(successorOf(plain, "SIGTERM")).isEqualTo(second);

    Replica third = start("--standby", lease);
    awaitOutput(third, WAITS);
    second.console().post("stop");
    assertThat(second.jvm().awaitExit()).isZero();
    awaitOutput(third, "stopped on purpose");
    Replica restarted = start("--standby", lease);
    awaitOutput(restarted, "stopped on purpose");
    third.jvm().interrupt();
    assertThat(third.jvm().awaitExit()).isEqualTo(143);
    assertThat(third.jvm().temporaryFolder()).isEmptyDirectory();
    assertThat(third.jvm().output() + restarted.jvm().output()).doesNotContain(TallyJob.SET_UP);

    int before = calls().size();
    try (CheckpointReader reader = CheckpointReader.open(checkpoint.toString())) {
      assertThat(Stops.lift(reader)).isTrue();
    }
    assertThat(nextOwner(before)).isEqualTo(restarted);
    restarted.console().post("drain");
    assertThat(restarted.jvm().awaitExit()).isZero();

    Replica late = start("--standby");
    assertThat(late.jvm().awaitExit()).isZero();
    assertThat(late.jvm().output()).contains("Ended as DRAINED").doesNotContain(TallyJob.SET_UP);
    List<Call> all = calls();
    assertThat(all).map(Call::number).doesNotHaveDuplicates();
    assertThat(all.get(all.size() - 1).count()).isEqualTo(all.size());
  }

  private Replica start(String... options) throws IOException {
    String name = "replica-" + replicas.size();
    ConsoleApi console = ConsoleApi.onFreePort();
    List<String> arguments = new ArrayList<>(List.of(calls.toString(), name));
    arguments.addAll(List.of("--runner=StrobeRunner", "--checkpointLocation=" + checkpoint));
    arguments.addAll(List.of(console.options(options)));
    Replica replica =
        new Replica(
            name, ChildJvm.start(TallyJob.class, arguments.toArray(String[]::new)), console);
    replicas.put(name, replica);
    return replica;
  }

  private static void awaitOutput(Replica replica, String text) {
    replica.jvm().eventually(() -> assertThat(replica.jvm().output()).contains(text));
  }

  /** Waits for calls after the given number of them, and for a commit of some. */
  private Replica nextOwner(int callsBefore) throws IOException {
    await().until(() -> calls().size() > callsBefore + 400);
    List<Call> all = calls();
    return replicas.get(all.get(all.size() - 1).process());
  }

  private Replica successorOf(Replica old, String signal) throws IOException {
    long sentAt = System.currentTimeMillis();
    int before = calls().size();
    await().until(() -> !othersCalls(old, before).isEmpty());
    System.out.printf(
        "Output resumed %d ms after %s%n",
        othersCalls(old, before).get(0).millis() - sentAt, signal);
    return nextOwner(calls().size());
  }

  private List<Call> othersCalls(Replica old, int from) throws IOException {
    return calls().stream().skip(from).filter(call -> !call.process().equals(old.name())).toList();
  }

  private List<Call> calls() throws IOException {
    String text = Files.readString(calls);
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(Call::parse).toList();
  }
}
