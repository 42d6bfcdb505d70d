package dev.strobe.examples.fraud.demo;

import dev.strobe.examples.cli.UsageException;
import dev.strobe.examples.fraud.FraudOptions;
import dev.strobe.localkafka.LocalKafka;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;

/** Sees to the job's three topics before it starts. KafkaIO would wait for a missing one. */
final class Topics {
  private static final int TIMEOUT_MILLIS = 10_000;

  private Topics() {}

  static void checkNames(FraudOptions options) {
    List<String> names = names(options);
    for (String name : names) {
      if (!name.matches("[A-Za-z0-9._-]{1,249}")) {
        throw new UsageException(
            "'%s' cannot name a topic. Use letters, digits, '.', '_' and '-'.", name);
      }
    }
    if (Set.copyOf(names).size() < names.size()) {
      throw new UsageException("payments, alerts and rejects each need a topic of their own.");
    }
  }

  /** Creates the topics that the demo's broker lacks, and says whether payments was among them. */
  static boolean createForDemo(LocalKafka kafka, FraudOptions options, int partitions) {
    try (Admin admin = kafka.admin()) {
      List<String> missing = missing(admin, options);
      missing.forEach(topic -> kafka.createTopic(topic, partitions));
      return missing.contains(options.getPaymentsTopic());
    }
  }

  /** Requires the payments topic of the user's Kafka, and creates the other two if need be. */
  static void prepare(FraudOptions options) {
    String servers = String.valueOf(options.getBootstrapServers());
    Map<String, Object> config =
        Map.of(
            AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, servers,
            AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS,
            AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
    try (Admin admin = Admin.create(config)) {
      List<String> missing = missing(admin, options);
      if (missing.contains(options.getPaymentsTopic())) {
        throw new UsageException(
            "Kafka at %s has no topic '%s'. Create it, or set --paymentsTopic.",
            servers, options.getPaymentsTopic());
      }
      for (String topic : missing) {
        var withBrokersDefaults = new NewTopic(topic, Optional.empty(), Optional.empty());
        await(admin.createTopics(List.of(withBrokersDefaults)).all());
      }
    } catch (KafkaException | CompletionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new UsageException(
          "cannot use Kafka at '%s': %s", servers, String.valueOf(cause.getMessage()));
    }
  }

  private static List<String> names(FraudOptions options) {
    return List.of(options.getPaymentsTopic(), options.getAlertsTopic(), options.getRejectsTopic());
  }

  private static List<String> missing(Admin admin, FraudOptions options) {
    Set<String> existing = await(admin.listTopics().names());
    return names(options).stream().filter(topic -> !existing.contains(topic)).toList();
  }

  private static <T> T await(KafkaFuture<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
