package dev.strobe.examples.kafkaonstrobe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.runner.inspect.CommittedState;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.repair.Erasure;
import dev.strobe.runner.upgrade.SavedJob;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.CheckpointStorage;
import dev.strobe.testing.CheckpointText;
import dev.strobe.testing.CrashingStorage;
import dev.strobe.testing.Job;
import dev.strobe.testing.Topic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErasureCrashMatrix {
  @TempDir private Path folder;

  @Test
  void aCrashAtAnyStepLeavesAllOrNothingAndASecondRunEndsIt() throws IOException {
    Path checkpoint = folder.resolve("checkpoint");
    Topic topic = Topic.create(1);
    Pipeline pipeline = Job.pipeline(ExecutionMode.REAL_TIME, "--checkpointLocation=" + checkpoint);
    Recorder counts =
        Recorder.of(
            KafkaReader.DEFAULT
                .read(pipeline, topic, read -> read)
                .apply(WithKeys.of((String name) -> name).withKeyType(TypeDescriptors.strings()))
                .apply("Count", ParDo.of(new RunningCount())));
    try (Job job = Job.start(pipeline)) {
      for (String name : List.of("alice", "bob", "carol")) {
        topic.sendAll(List.of(name));
        job.eventually(() -> assertThat(counts.committed()).contains(name + ",1"));
      }
    }
    Set<Set<String>> seen = new HashSet<>();
    boolean crashed = true;
    for (int steps = 0; crashed; steps++) {
      Path copy = CrashingStorage.copy(checkpoint, folder.resolve("copy" + steps));
      CrashingStorage storage = new CrashingStorage(copy, steps);
      Erasure.Report report = storage.survive(() -> erase(copy, storage));
      crashed = storage.hasCrashed();
      seen.add(keysIn(copy));
      if (report == null || !report.leftovers().isEmpty()) {
        assertThat(erase(copy, CheckpointStorage.inFolder(copy)).leftovers()).isEmpty();
      }
      assertThat(CheckpointText.of(copy)).contains("bob").doesNotContain("alice");
      assertThat(keysIn(copy)).containsExactlyInAnyOrder("bob", "carol");
    }
    assertThat(seen)
        .containsExactlyInAnyOrder(Set.of("alice", "bob", "carol"), Set.of("bob", "carol"));
  }

  private static Erasure.Report erase(Path location, CheckpointStorage storage) {
    try (CheckpointReader reader = CheckpointReader.open(location.toString())) {
      return new Erasure(
              reader, new Erasure.Request("alice", List.of(), false), Map.of(), WorkerDecoder.NONE)
          .apply(settings -> CheckpointFactory.open(storage, settings));
    }
  }

  private static Set<String> keysIn(Path location) {
    Set<String> keys = new HashSet<>();
    try (CheckpointReader reader = CheckpointReader.open(location.toString())) {
      SavedJob job = SavedJob.of(reader.find(null).commit());
      new CommittedState(reader, job, message -> {})
          .forEach(
              job.stepsOf("Count").get(0), null, null, entry -> keys.add(entry.key().asText()));
    }
    return keys;
  }
}
