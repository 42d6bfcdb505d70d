package dev.strobe.clustertests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ChildJvm;
import dev.strobe.testing.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.joda.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whoever sends SIGTERM can tell by the status whether the job committed what it had read. */
class ExitStatusTest {
  private static final int TERMINATED = 128 + 15;
  private static final String READY = "Ready for the signal";

  @TempDir Path folder;

  enum Behaviour {
    WORKS,
    WORKS_ON_SPARK,
    BLOCKS,
    THROWS
  }

  @Test
  void aCleanStopKeepsTheSignalsStatus() throws IOException {
    try (ChildJvm job = terminate(Behaviour.WORKS)) {
      assertThat(job.awaitExit()).isEqualTo(TERMINATED);
    }
  }

  @Test
  @Tag("slow")
  void aLocalSparkMasterKeepsItsExecutorForTheLastCommit() throws IOException {
    Network.requireLoopbackOnly();
    try (ChildJvm job = terminate(Behaviour.WORKS_ON_SPARK)) {
      assertThat(job.awaitExit()).isEqualTo(TERMINATED);
    }
  }

  @Test
  void aStopThatGivesUpFailsAndNamesTheDoFn() throws IOException {
    try (ChildJvm job = terminate(Behaviour.BLOCKS)) {
      assertThat(job.awaitExit()).isEqualTo(1);
      assertThat(job.output()).contains("did not stop within 2 seconds", "BehavingFn.process");
    }
  }

  @Test
  void aStopOfAJobThatKeepsFailingFailsWithTheCause() throws IOException {
    try (ChildJvm job = terminate(Behaviour.THROWS)) {
      assertThat(job.awaitExit()).isEqualTo(1);
      assertThat(job.output()).containsPattern("ERROR.*\\R.*A bug in the DoFn");
    }
  }

  private ChildJvm terminate(Behaviour behaviour) throws IOException {
    ChildJvm job = ChildJvm.start(Main.class, behaviour.name(), folder.toString());
    job.eventually(() -> assertThat(job.output()).contains(READY));
    job.interrupt();
    return job;
  }

  static final class Main {
    private static final Semaphore CALLS = new Semaphore(0);

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
      Behaviour behaviour = Behaviour.valueOf(arguments[0]);
      if (behaviour == Behaviour.BLOCKS) {
        System.setProperty("strobe.stopSeconds", "2");
      }
      String location = "--checkpointLocation=" + arguments[1];
      Pipeline pipeline =
          behaviour == Behaviour.WORKS_ON_SPARK
              ? Job.pipeline(ExecutionMode.MICRO_BATCH, "--cluster=local[2]", location)
              : Job.pipeline(ExecutionMode.REAL_TIME, "--parallelism=1", location);
      pipeline
          .apply(GenerateSequence.from(0).withRate(1, Duration.millis(50)))
          .apply(ParDo.of(new BehavingFn(behaviour)));
      pipeline.run();
      CALLS.acquire();
      System.out.println(READY);
    }
  }

  static final class BehavingFn extends DoFn<Long, Void> {
    private final Behaviour behaviour;

    BehavingFn(Behaviour behaviour) {
      this.behaviour = behaviour;
    }

    @Setup
    public void setUp() {
      if (behaviour == Behaviour.THROWS) {
        Main.CALLS.release();
        throw new IllegalStateException("A bug in the DoFn");
      }
    }

    @ProcessElement
    public void process() {
      Main.CALLS.release();
      if (behaviour == Behaviour.BLOCKS) {
        new Semaphore(0).acquireUninterruptibly();
      }
    }
  }
}
