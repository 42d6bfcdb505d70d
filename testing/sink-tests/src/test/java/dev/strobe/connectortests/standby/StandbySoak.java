package dev.strobe.connectortests.standby;

import static dev.strobe.testing.SharedKafka.KAFKA;
import static dev.strobe.testing.Timeouts.await;
import static dev.strobe.testing.Timeouts.awaitProcesses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.connectortests.standby.Replicas.Replica;
import dev.strobe.localpostgres.LocalPostgres;
import dev.strobe.testing.DeltaRs;
import dev.strobe.testing.SharedPostgres;
import dev.strobe.testing.Topic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Run by {@code bin/soak standby}. While input flows, each round ends, pauses or rescales the owner
 * of a job with two standbys.
 */
class StandbySoak {
  private enum Fault {
    KILL,
    HAND_OVER,
    PAUSE,
    RESCALE
  }

  /** Counts kills and hand-overs. Pauses and rescales come on top. */
  private static final int KILLS = Integer.getInteger("strobe.kills", 1000);

  private static final long SEED = Long.getLong("strobe.crashSeed", 1);
  private static final int REPLICAS = 3;
  private static final int PARTITIONS = 3;
  private static final int ROUNDS_PER_DELTA_CHECK = 10;

  private final Random random = new Random(SEED);
  private final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
  private final AtomicInteger sent = new AtomicInteger();
  private final ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor();
  private int inDatabase;
  private int inDelta;

  @Test
  @Timeout(value = 12, unit = TimeUnit.HOURS)
  void nothingIsLostOrRepeated(@TempDir Path folder) throws Exception {
    assertThat(LocalPostgres.programs()).as("PostgreSQL's programs").isPresent();
    assertThat(DeltaRs.isAvailable()).as("Python's deltalake is installed").isTrue();
    Topic input = Topic.create(PARTITIONS);
    Topic output = Topic.create(PARTITIONS);
    Path table = folder.resolve("delta");
    List<String> arguments =
        List.of(
            KAFKA.bootstrapServers(),
            input.name(),
            output.name(),
            table.toString(),
            SharedPostgres.get().urlWithLogin(),
            "--runner=StrobeRunner",
            "--standby",
            "--parallelism=2",
            "--checkpointLocation=" + folder.resolve("checkpoint"));
    try (Replicas replicas = new Replicas(arguments);
        Ledger ledger = new Ledger(output, table)) {
      var unused = sender.scheduleWithFixedDelay(() -> send(input), 0, 50, TimeUnit.MILLISECONDS);
      for (int i = 0; i < REPLICAS; i++) {
        replicas.startOne();
      }
      awaitOutput(ledger);
      awaitProcesses().until(() -> Files.exists(table.resolve("_delta_log")));
      strikeAll(replicas, ledger);

      sender.shutdown();
      assertThat(sender.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
      awaitOutput(ledger);
      replicas.drain();
      assertThat(output.values().size()).as("Kafka's rows").isEqualTo(sent.get());
      assertThat(ledger.databaseHas(0, sent.get())).as("the database has every row").isTrue();
      assertThat(ledger.deltaHas(0, sent.get())).as("Delta has every row").isTrue();
      System.out.printf("Each sink has each of %d rows once, after %s%n", sent.get(), faults);
    } finally {
      sender.shutdownNow();
    }
  }

  private void send(Topic input) {
    int from = sent.get();
    input.sendAll(IntStream.range(from, from + PARTITIONS).mapToObj(String::valueOf).toList());
    sent.addAndGet(PARTITIONS);
  }

  private void strikeAll(Replicas replicas, Ledger ledger) throws Exception {
    long start = System.nanoTime();
    for (int round = 1; count(Fault.KILL) + count(Fault.HAND_OVER) < KILLS; round++) {
      int lot = random.nextInt(12);
      Fault fault =
          lot < 10
              ? (lot < 5 ? Fault.KILL : Fault.HAND_OVER)
              : (lot == 10 ? Fault.PAUSE : Fault.RESCALE);
      replicas.awaitStandby();
      Thread.sleep(random.nextInt(500));
      strike(fault, replicas);
      faults.merge(fault, 1, Integer::sum);
      // Otherwise the next fault comes while the new owner restores, connects or first commits.
      if (random.nextInt(3) > 0 || round % ROUNDS_PER_DELTA_CHECK == 0) {
        awaitOutput(ledger);
      }
      if (round % ROUNDS_PER_DELTA_CHECK == 0) {
        awaitProcesses().until(() -> ledger.deltaHas(inDelta, inDatabase));
        inDelta = inDatabase;
      }
      replicas.awaitExits();
      System.out.printf(
          "Round %d at %d s: %s, and %d rows so far%n",
          round, TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start), fault, inDatabase);
    }
  }

  private void strike(Fault fault, Replicas replicas) throws Exception {
    Replica owner = replicas.awaitOwner();
    switch (fault) {
      case KILL -> replicas.kill(owner);
      case HAND_OVER -> replicas.terminate(owner);
      case PAUSE -> {
        replicas.pause(owner);
        // It wakes at any time from before its lease runs out until its successor delivers.
        Thread.sleep(random.nextInt(1000, 6000));
        replicas.wake(owner);
      }
      case RESCALE -> rescale(owner);
    }
  }

  /** Makes the request of {@code strobe scale}, which is answered once it is committed. */
  private void rescale(Replica owner) {
    String parallelism = String.valueOf(random.nextInt(1, 5));
    String mode = random.nextInt(3) == 0 ? "micro-batch" : "real-time";
    JsonNode answer = owner.console().post("scale", "parallelism", parallelism, "mode", mode);
    // A busy machine may let the lease run out meanwhile.
    if (owner.role().equals("OWNER")) {
      assertThat(answer.path("to").path("parallelism").asText())
          .as("%s", answer)
          .isEqualTo(parallelism);
    }
  }

  /** Waits until Kafka and the database have all that has been sent so far. */
  private void awaitOutput(Ledger ledger) {
    int wanted = sent.get();
    await().atMost(3, TimeUnit.MINUTES).until(() -> ledger.readKafka() >= wanted);
    awaitProcesses().until(() -> ledger.databaseHas(inDatabase, wanted));
    inDatabase = wanted;
  }

  private int count(Fault fault) {
    return faults.getOrDefault(fault, 0);
  }
}
