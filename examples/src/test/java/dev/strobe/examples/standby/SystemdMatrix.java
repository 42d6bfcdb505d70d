package dev.strobe.examples.standby;

import static dev.strobe.examples.standby.VersionedJob.BROKEN;
import static dev.strobe.examples.standby.VersionedJob.MISFIT;
import static dev.strobe.examples.standby.VersionedJob.NEW;
import static dev.strobe.examples.standby.VersionedJob.OLD;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.examples.standby.Host.Instance;
import dev.strobe.execution.job.RunningJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the manual's steps for a deployment, and plays systemd by the values in the unit. */
class SystemdMatrix {
  private final Host host;
  private final Properties unit = new Properties();

  SystemdMatrix(@TempDir Path folder) throws IOException {
    host = new Host(folder);
    try (var text = Files.newBufferedReader(Host.FILES.resolve("strobe-job@.service"))) {
      unit.load(text);
    }
  }

  @AfterEach
  void endProcesses() {
    host.close();
  }

  @Test
  void theOldVersionStandsByUntilTheNewOneHasCommitted() throws Exception {
    assertThat(number("TimeoutStopSec")).isGreaterThan(RunningJob.STOP_TIMEOUT.toSeconds());
    Instance old = start(OLD, true);
    host.ledger().awaitOutputOf(OLD);

    assertThat(start(MISFIT, false).jvm().output()).contains("does not fit this pipeline");
    assertThat(old.isOwner()).isTrue();

    Instance broken = start(BROKEN, true);
    stop(old);
    old = start(OLD, true);
    assertThat(broken.jvm().awaitExit()).isEqualTo(1);
    assertThat(broken.jvm().output()).contains("converted to its new schema");
    host.ledger().awaitOutputOf(OLD);

    start(NEW, true);
    stop(old);
    host.ledger().awaitOutputOf(NEW);
    assertThat(start(OLD, false).jvm().output()).contains("does not fit this pipeline");
    host.ledger().awaitOutputOf(NEW);
  }

  private Instance start(VersionedJob version, boolean succeeds) throws Exception {
    List<String> options =
        Stream.of(unit.getProperty("ExecStart").split(" "))
            .filter(word -> word.startsWith("--"))
            .toList();
    Instance instance =
        host.start(
            version,
            options,
            "/var/lib/" + unit.getProperty("StateDirectory"),
            "STROBE_CONSOLE_TOKEN");
    String[] command = unit.getProperty("ExecStartPost").split(" ", 3);
    String script =
        command[2]
            .replace("'", "")
            .replace("${CONSOLE_PORT}", Integer.toString(instance.console().port()))
            .replace("${MAINPID}", Long.toString(instance.jvm().pid()));
    Process post = new ProcessBuilder(command[0], command[1], script).start();
    try {
      assertThat(post.waitFor(number("TimeoutStartSec"), SECONDS)).isTrue();
      assertThat(post.exitValue()).as(instance.jvm()::output).isEqualTo(succeeds ? 0 : 1);
    } finally {
      post.destroyForcibly();
    }
    return instance;
  }

  private void stop(Instance instance) {
    instance.jvm().interrupt();
    assertThat(instance.jvm().awaitExit()).isEqualTo(number("SuccessExitStatus"));
  }

  private long number(String setting) {
    return Long.parseLong(unit.getProperty(setting));
  }
}
