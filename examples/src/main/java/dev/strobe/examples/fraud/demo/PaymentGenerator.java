package dev.strobe.examples.fraud.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.strobe.examples.fraud.FraudOptions;
import dev.strobe.examples.fraud.Payment;
import dev.strobe.examples.fraud.PaymentJson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.joda.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends demo payments: honest ones, a stolen card each second, and one malformed record. */
final class PaymentGenerator implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PaymentGenerator.class);
  private static final List<String> MERCHANTS =
      List.of(
          "Anchor Books",
          "Blue Door Bakery",
          "Corner Pharmacy",
          "Dune Outfitters",
          "Ember Pizza",
          "Ferry Tickets",
          "Gadget Barn",
          "Hilltop Fuel");
  private static final int SHOPPERS = 50_000;
  private static final int FASTEST_HISTORY_PER_SECOND = 200;
  private static final int LARGEST_BURST = 1000;
  private static final long THIEFS_PAUSE_MILLIS = 250;
  private static final int THIEFS_STEPS_PER_CARD = 4;
  private static final int GARBLE_AT_STEP = 10;

  private final KafkaProducer<String, String> producer;
  private final String topic;
  private final int perSecond;
  private final Random random = new Random();
  private final Repeater sender = new Repeater("payment-generator", this::sendWhatIsDue);
  private final Set<String> frauds = ConcurrentHashMap.newKeySet();

  private long startMillis;
  private long purchases;
  private long thiefsSteps;
  private String stolenCard = "";

  PaymentGenerator(FraudOptions options) {
    Map<String, Object> config =
        Map.of(
            ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, String.valueOf(options.getBootstrapServers()));
    producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    topic = options.getPaymentsTopic();
    perSecond = options.getPaymentsPerSecond();
  }

  /** Sends the honest payments of the time just past. */
  void sendHistory(Duration span) {
    Instant start = Instant.ofEpochMilli(System.currentTimeMillis() - span.toMillis());
    long count = span.toSeconds() * Math.min(perSecond, FASTEST_HISTORY_PER_SECOND);
    for (long i = 0; i < count; i++) {
      sendPurchase(Instant.ofEpochMilli(start.getMillis() + i * span.toMillis() / count));
    }
    producer.flush();
  }

  /** Sends a stolen card's payments, at a merchant whose name has only one word. */
  void sendPoison() {
    for (long cents : List.of(1_00L, 1_10L, 1_20L, 999_00L)) {
      Payment payment =
          new Payment("poison-" + cents, "card-poison", "Zephyr", cents, Instant.now());
      send(payment.card(), PaymentJson.format(payment), payment.time());
    }
  }

  void start() {
    startMillis = System.currentTimeMillis();
    sender.start();
  }

  void stop() {
    sender.stop();
    producer.flush();
  }

  /** The ids of the payments that should raise an alert. */
  Set<String> frauds() {
    return frauds;
  }

  private void sendWhatIsDue() {
    long elapsedMillis = System.currentTimeMillis() - startMillis;
    long due = Math.min(elapsedMillis * perSecond / 1000, purchases + LARGEST_BURST);
    for (; purchases < due; purchases++) {
      sendPurchase(Instant.now());
    }
    if (thiefsSteps < elapsedMillis / THIEFS_PAUSE_MILLIS) {
      steal((int) (thiefsSteps % THIEFS_STEPS_PER_CARD));
      if (++thiefsSteps == GARBLE_AT_STEP) {
        send("broken-till", "{\"id\":\"", Instant.now());
      }
    }
    LockSupport.parkNanos(MILLISECONDS.toNanos(2));
  }

  private void sendPurchase(Instant time) {
    // Honest shoppers make tiny and large payments too, but hardly ever in the thief's pattern.
    long cents =
        switch (random.nextInt(100)) {
          case 0 -> random.nextLong(50, 2_00);
          case 1 -> random.nextLong(500_00, 900_00);
          default -> random.nextLong(2_00, 80_00);
        };
    pay("card-%05d".formatted(random.nextInt(SHOPPERS)), cents, time);
  }

  private void steal(int step) {
    if (step == 0) {
      stolenCard = "card-%05d".formatted(SHOPPERS + random.nextInt(SHOPPERS));
    }
    if (step < THIEFS_STEPS_PER_CARD - 1) {
      pay(stolenCard, random.nextLong(50, 2_00), Instant.now());
    } else {
      frauds.add(pay(stolenCard, random.nextLong(500_00, 3000_00), Instant.now()).id());
    }
  }

  private Payment pay(String card, long cents, Instant time) {
    String id = new UUID(random.nextLong(), random.nextLong()).toString();
    String merchant = MERCHANTS.get(random.nextInt(MERCHANTS.size()));
    Payment payment = new Payment(id, card, merchant, cents, time);
    send(card, PaymentJson.format(payment), time);
    return payment;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback reports a failure.
  private void send(String key, String value, Instant time) {
    producer.send(
        new ProducerRecord<>(topic, null, time.getMillis(), key, value),
        (sent, failure) -> {
          if (failure != null) {
            LOG.warn("A payment did not reach Kafka: {}", failure.toString());
          }
        });
  }

  @Override
  public void close() {
    try (producer) {
      sender.stop();
    }
  }
}
