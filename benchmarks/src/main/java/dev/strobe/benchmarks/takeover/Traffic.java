package dev.strobe.benchmarks.takeover;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.strobe.benchmarks.harness.ChildJvm;
import dev.strobe.localkafka.LocalKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;

/** Sends a steady stream through a {@link Counting} job, and reads its committed output. */
public final class Traffic implements AutoCloseable {
  private static final int PARTITIONS = 2;
  private static final long TICK_NANOS = MILLISECONDS.toNanos(5);
  private static final long NANOS_UNTIL_LOST = SECONDS.toNanos(300);

  /**
   * What a consumer saw since {@link #watch}.
   *
   * @param longestWaitSeconds of any record, from when it was due to be sent until its result came
   * @param longestSilenceSeconds between two results in a row
   * @param processedTwice the records for which the DoFn was called more than once
   */
  public record Window(
      double longestWaitSeconds, double longestSilenceSeconds, long processedTwice) {}

  private final Counting job;
  private final Ledger ledger;
  private final CallTally tally;
  private final int perSecond;
  private final Thread sender = new Thread(this::send, "sender");
  private final Thread receiver = new Thread(this::receive, "receiver");
  private final Map<Long, Long> firstResultAt = new ConcurrentHashMap<>();
  private final AtomicLong longestWaitNanos = new AtomicLong();
  private final AtomicLong longestSilenceNanos = new AtomicLong();
  private volatile long startedAt;
  private volatile int sent;
  private volatile boolean sending = true;
  private volatile boolean receiving = true;
  private int watchedFrom;

  /** Creates the topics. The job's state must have been filled with so many keys. */
  public Traffic(LocalKafka kafka, long keys, int perSecond) throws IOException {
    String name = UUID.randomUUID().toString();
    Path calls = Files.createTempFile("calls", "");
    this.job = new Counting(kafka.bootstrapServers(), name + "-in", name + "-out", "" + calls);
    this.ledger = new Ledger(keys);
    this.tally = new CallTally(calls);
    this.perSecond = perSecond;
    kafka.createTopic(job.input(), PARTITIONS);
    kafka.createTopic(job.output(), PARTITIONS);
  }

  public Counting job() {
    return job;
  }

  /** Begins to send, and returns when the job keeps up. */
  public void start(ChildJvm<?> owner) throws InterruptedException {
    startedAt = System.nanoTime();
    sender.start();
    receiver.start();
    awaitCaughtUp(owner);
    awaitCaughtUp(owner);
  }

  /** Begins a window, and returns the time. */
  public long watch() {
    longestWaitNanos.set(0);
    longestSilenceNanos.set(0);
    return System.nanoTime();
  }

  /** Returns the {@link System#nanoTime} at which the first result that this process made came. */
  public long awaitResultOf(ChildJvm<?> process) throws InterruptedException {
    await(process, () -> firstResultAt.containsKey(process.pid()));
    return firstResultAt.getOrDefault(process.pid(), 0L);
  }

  /** Waits for the results of all that was sent so far, and throws if any is wrong. */
  public Window awaitCaughtUp(ChildJvm<?> owner) throws InterruptedException {
    await(owner, () -> sent > 0);
    int end = sent;
    await(owner, () -> ledger.hasAllBefore(end));
    Optional<String> fault = ledger.findFault(end);
    if (fault.isPresent()) {
      throw owner.failure(fault.get());
    }
    long twice = tally.repeatedBetween(watchedFrom, end);
    watchedFrom = end;
    return new Window(longestWaitNanos.get() / 1e9, longestSilenceNanos.get() / 1e9, twice);
  }

  /** Stops sending, and checks all output. */
  public void finish(ChildJvm<?> owner) throws InterruptedException {
    sending = false;
    sender.join();
    awaitCaughtUp(owner);
  }

  private void await(ChildJvm<?> process, BooleanSupplier condition) throws InterruptedException {
    long giveUp = System.nanoTime() + NANOS_UNTIL_LOST;
    while (!condition.getAsBoolean()) {
      process.requireRunning();
      if (System.nanoTime() - giveUp > 0) {
        throw process.failure(ledger.findFault(sent).orElse("gave no output"));
      }
      Thread.sleep(20);
    }
  }

  private long dueAt(int serial) {
    return startedAt + SECONDS.toNanos(serial) / perSecond;
  }

  private void send() {
    try (var producer =
        new KafkaProducer<>(
            Map.<String, Object>of("bootstrap.servers", job.bootstrapServers()),
            new LongSerializer(),
            new LongSerializer())) {
      for (int serial = 0; sending && serial < CallTally.MOST_RECORDS; sent = ++serial) {
        while (dueAt(serial) - System.nanoTime() > 0) {
          LockSupport.parkNanos(TICK_NANOS);
        }
        // A failed send shows as a lost record.
        var unused =
            producer.send(new ProducerRecord<>(job.input(), ledger.keyOf(serial), (long) serial));
      }
    }
  }

  private void receive() {
    try (var consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers", job.bootstrapServers(), "isolation.level", "read_committed"),
            new LongDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(
          IntStream.range(0, PARTITIONS)
              .mapToObj(partition -> new TopicPartition(job.output(), partition))
              .toList());
      consumer.seekToBeginning(consumer.assignment());
      long lastResultAt = System.nanoTime();
      while (receiving) {
        var batch = consumer.poll(Duration.ofMillis(200));
        long now = System.nanoTime();
        for (var record : batch) {
          Counting.Result result = Counting.Result.decode(record.value());
          longestSilenceNanos.accumulateAndGet(now - lastResultAt, Math::max);
          lastResultAt = now;
          firstResultAt.putIfAbsent(result.process(), now);
          longestWaitNanos.accumulateAndGet(now - dueAt(result.serial()), Math::max);
          ledger.add(result.serial(), result.count());
        }
      }
    }
  }

  @Override
  public void close() throws IOException, InterruptedException {
    sending = false;
    receiving = false;
    sender.join();
    receiver.join();
    Files.delete(Path.of(job.calls()));
  }
}
