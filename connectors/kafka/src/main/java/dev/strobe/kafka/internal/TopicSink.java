package dev.strobe.kafka.internal;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.connector.Preloader;
import dev.strobe.connector.sink.ShardedWriteSuccessor;
import dev.strobe.connector.sink.Sink;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Kafka as a {@link Sink}.
 *
 * @param topic null if only the records name theirs
 * @param resendsUnconfirmed whether stored output is sent if Kafka cannot tell that it has it
 */
record TopicSink(Clients clients, @Nullable String topic, boolean resendsUnconfirmed)
    implements Sink<ProducerRecord<byte[], byte[]>>, ShardedWriteSuccessor {
  private static final Logger LOG = LoggerFactory.getLogger(TopicSink.class);
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
  private static final String CLASSES_OF_TRANSACTIONS =
      "dev/strobe/kafka/|org/apache/kafka/(?:clients/producer/|common/(?:record|compress)/"
          + "|common/(?:requests|message)/(?:InitProducerId|Produce|Add\\w+ToTxn|TxnOffsetCommit|EndTxn))";

  @Override
  public boolean isParallel() {
    return true;
  }

  @Override
  public boolean opensEarly() {
    return true;
  }

  @Override
  public void initialize() throws IOException, InterruptedException {
    Admin admin = null;
    try {
      admin = clients.newAdmin();
      admin
          .describeCluster(new DescribeClusterOptions().timeoutMs(CONNECT_TIMEOUT_MILLIS))
          .clusterId()
          .get();
      warnIfTopicIsMissing(admin);
    } catch (KafkaException | ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      throw new IOException(
          "Cannot reach %s. Check the address and the producer's settings. (%s)"
              .formatted(clients, cause.getMessage()),
          cause);
    } finally {
      if (admin != null) {
        admin.close(Duration.ZERO);
      }
    }
  }

  /** This sink creates no topic, so its initialization only reads. */
  @Override
  public boolean check() throws IOException, InterruptedException {
    initialize();
    return true;
  }

  /** Only a warning, since the broker may create topics on their first use. */
  private void warnIfTopicIsMissing(Admin admin) throws ExecutionException, InterruptedException {
    try {
      if (topic != null) {
        admin.describeTopics(List.of(topic)).allTopicNames().get();
      }
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
      LOG.warn(
          "{} has no topic \"{}\". Create it, unless the broker does so by itself.",
          clients,
          topic);
    }
  }

  /** Sends nothing, and makes no transactional producer. */
  @Override
  public void warmUp() throws IOException, InterruptedException {
    var unused = new Preloader(CLASSES_OF_TRANSACTIONS).loadFrom(TopicSink.class);
    clients.newIdleProducer().close(Duration.ZERO);
    var unusedEpoch = new EpochGroup(clients, clients.transactionalId("standby")).read();
  }

  @Override
  public void register(String writer, long lastEpoch, ProducerRecord<byte[], byte[]> next)
      throws IOException, InterruptedException {
    new EpochGroup(clients, clients.transactionalId(writer)).write(next.topic(), lastEpoch);
  }

  @Override
  public Session<ProducerRecord<byte[], byte[]>> open(String writer) {
    return new Transactions(clients, clients.transactionalId(writer), () -> 0);
  }

  @Override
  public Session<ProducerRecord<byte[], byte[]>> openRegistered(String writer) {
    String id = clients.transactionalId(writer);
    return new Transactions(clients, id, () -> epochOfLostGroup(id));
  }

  @Override
  public @Nullable String destination() {
    return topic;
  }

  @Override
  public Map<Integer, Long> lastWritten(Map<Integer, String> writerIds)
      throws IOException, InterruptedException {
    return topic == null ? Map.of() : new EosGroups(clients, topic).lastWritten(writerIds);
  }

  private long epochOfLostGroup(String id) {
    String problem =
        "The checkpoint holds records that %s may have already, but it has no consumer group \"%s\" to tell."
            .formatted(clients, id);
    if (!resendsUnconfirmed) {
      throw new NonRetryableException(
          problem
              + " If you changed transactional.id or the cluster, change that back until a run has been stopped by SIGTERM."
              + " Otherwise the group has outlived offsets.retention.minutes, or it or its topic was deleted."
              + " Then start once with --resendUnconfirmedOutput, which may repeat those records, or start this transform afresh with --transformNameMapping, which may lose them.");
    }
    LOG.warn("{} They are sent, as --resendUnconfirmedOutput says.", problem);
    return 0;
  }
}
