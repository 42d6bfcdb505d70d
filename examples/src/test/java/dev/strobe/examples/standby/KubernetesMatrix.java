package dev.strobe.examples.standby;

import static dev.strobe.examples.standby.VersionedJob.BROKEN;
import static dev.strobe.examples.standby.VersionedJob.MISFIT;
import static dev.strobe.examples.standby.VersionedJob.NEW;
import static dev.strobe.examples.standby.VersionedJob.OLD;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.strobe.examples.standby.Host.Instance;
import dev.strobe.execution.job.RunningJob;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plays the Deployment's controller and the kubelet, by the values in the manifest. */
class KubernetesMatrix {
  /** A pod's wait for {@code minReadySeconds} passes this many times faster than it would. */
  private static final int HASTE = 10;

  private final Host host;
  private final JsonNode deployment;
  private final JsonNode container;
  private final List<Instance> pods = new ArrayList<>();

  KubernetesMatrix(@TempDir Path folder) throws IOException {
    host = new Host(folder);
    deployment =
        new YAMLMapper().readTree(Host.FILES.resolve("kubernetes.yaml").toFile()).path("spec");
    container = deployment.at("/template/spec/containers/0");
  }

  @AfterEach
  void endProcesses() {
    host.close();
  }

  @Test
  void rollingUpdatesLoseAndRepeatNothing() throws Exception {
    assertThat(deployment.at("/template/spec/terminationGracePeriodSeconds").asLong())
        .isGreaterThan(RunningJob.STOP_TIMEOUT.toSeconds());
    assertThat(container.path("args").toString())
        .contains("--consolePort=" + container.at("/ports/0/containerPort"));
    assertThat(rollOut(OLD)).isTrue();
    host.ledger().awaitOutputOf(OLD);

    List<Instance> before = List.copyOf(pods);
    Instance owner = pods.stream().filter(Instance::isOwner).findAny().orElseThrow();
    String log = owner.jvm().output();
    assertThat(rollOut(MISFIT)).isFalse();
    assertThat(pods.get(pods.size() - 1).jvm().output()).contains("does not fit this pipeline");
    assertThat(pods).containsAll(before);
    assertThat(owner.isOwner()).isTrue();
    assertThat(owner.jvm().output()).isEqualTo(log);

    assertThat(rollOut(BROKEN)).isTrue();
    for (Instance pod : pods) {
      assertThat(pod.jvm().awaitExit()).isEqualTo(1);
      assertThat(pod.jvm().output()).contains("This version is broken");
    }
    assertThat(rollOut(OLD)).isTrue();
    assertThat(pods).anyMatch(pod -> pod.jvm().output().contains("Undoing the last upgrade"));
    host.ledger().awaitOutputOf(OLD);

    assertThat(rollOut(NEW)).isTrue();
    host.ledger().awaitOutputOf(NEW);
    assertThat(pods).anyMatch(pod -> pod.jvm().output().contains("converted to its new schema"));
    Instance standby = pods.stream().filter(pod -> !pod.isOwner()).findAny().orElseThrow();
    assertThat(standby.console().post("stop").path("error").asText()).contains("is a standby");
  }

  /**
   * Returns false if a new pod ends before it is available. Of the old pods the owner goes last,
   * which is the worse order: no old code is left when the new code first runs.
   */
  private boolean rollOut(VersionedJob version) throws Exception {
    int replicas = deployment.path("replicas").asInt();
    int most = replicas + deployment.at("/strategy/rollingUpdate/maxSurge").asInt();
    int least = replicas - deployment.at("/strategy/rollingUpdate/maxUnavailable").asInt();
    pods.removeIf(pod -> !pod.jvm().isAlive());
    List<Instance> old = new ArrayList<>(pods);
    old.sort(Comparator.comparing(Instance::isOwner));
    for (int made = 0; made < replicas || !old.isEmpty(); ) {
      if (!old.isEmpty() && pods.size() > least) {
        delete(old.remove(0));
        continue;
      }
      assertThat(pods).hasSizeLessThan(most);
      Instance pod = create(version);
      made++;
      if (!becomesAvailable(pod)) {
        return false;
      }
    }
    return true;
  }

  private Instance create(VersionedJob version) throws IOException {
    Instance pod =
        host.start(
            version,
            container.path("args").valueStream().map(JsonNode::asText).toList(),
            container.at("/volumeMounts/0/mountPath").asText(),
            container.at("/env/0/name").asText());
    pods.add(pod);
    return pod;
  }

  private boolean becomesAvailable(Instance pod) throws InterruptedException {
    JsonNode startup = container.path("startupProbe");
    long period = container.at("/readinessProbe/periodSeconds").asLong();
    int failures = 0;
    while (pod.jvm().isAlive() && !passes(pod, "startupProbe")) {
      assertThat(++failures).isLessThan(startup.path("failureThreshold").asInt());
      Thread.sleep(1000 * startup.path("periodSeconds").asLong());
    }
    long readyFor = -1;
    for (long waited = 0;
        pod.jvm().isAlive() && readyFor < deployment.path("minReadySeconds").asLong();
        waited += period) {
      assertThat(waited).isLessThan(deployment.path("progressDeadlineSeconds").asLong());
      boolean isReady = passes(pod, "readinessProbe");
      if (isReady) {
        assertThat(passes(pod, "livenessProbe")).isTrue();
      }
      readyFor = isReady ? Math.max(0, readyFor) + period : -1;
      Thread.sleep(1000 * period / HASTE);
    }
    return pod.jvm().isAlive();
  }

  private boolean passes(Instance pod, String probe) {
    JsonNode request = container.path(probe).path("httpGet");
    assertThat(request.path("port")).isEqualTo(container.at("/ports/0/name"));
    return pod.passes(request.path("path").asText());
  }

  /** A job that outlasts its own limit, which is within the grace period, exits with 1. */
  private void delete(Instance pod) {
    pod.jvm().interrupt();
    assertThat(pod.jvm().awaitExit()).isEqualTo(143);
    pods.remove(pod);
  }
}
