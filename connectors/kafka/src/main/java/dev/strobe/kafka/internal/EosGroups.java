package dev.strobe.kafka.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListConsumerGroupsOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads the progress of KafkaIO's {@code withEOS}. That write keeps each shard's writer id and last
 * number in a consumer group, as JSON in the metadata of the partition with the shard's number.
 */
record EosGroups(Clients clients, String topic) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LIST_TIMEOUT_MILLIS = 10_000;

  /** Finds the group by a writer's id, since its name has left the job with {@code withEOS}. */
  Map<Integer, Long> lastWritten(Map<Integer, String> writerIds)
      throws IOException, InterruptedException {
    Admin admin = null;
    try {
      admin = clients.newAdmin();
      Map<String, ListConsumerGroupOffsetsSpec> groups = new HashMap<>();
      var options = new ListConsumerGroupsOptions().timeoutMs(LIST_TIMEOUT_MILLIS);
      for (ConsumerGroupListing group : admin.listConsumerGroups(options).all().get()) {
        // No consumer ever joins it.
        if (group.isSimpleConsumerGroup()) {
          groups.put(group.groupId(), new ListConsumerGroupOffsetsSpec());
        }
      }
      return groups.isEmpty() ? Map.of() : find(admin, groups, writerIds);
    } catch (KafkaException | ExecutionException e) {
      throw new IOException(clients + " does not list its consumer groups: " + e.getMessage(), e);
    } finally {
      if (admin != null) {
        admin.close(Duration.ZERO);
      }
    }
  }

  private Map<Integer, Long> find(
      Admin admin, Map<String, ListConsumerGroupOffsetsSpec> groups, Map<Integer, String> writerIds)
      throws InterruptedException {
    ListConsumerGroupOffsetsResult offsets = admin.listConsumerGroupOffsets(groups);
    for (String group : groups.keySet()) {
      Map<Integer, Long> numbers = new HashMap<>();
      boolean isOurs = false;
      for (var offset : offsetsOf(group, offsets).entrySet()) {
        JsonNode note = noteOf(offset.getValue());
        if (offset.getKey().topic().equals(topic) && note.path("seq").isIntegralNumber()) {
          int shard = offset.getKey().partition();
          numbers.put(shard, note.path("seq").asLong());
          isOurs |= note.path("id").asText().equals(writerIds.get(shard));
        }
      }
      if (isOurs) {
        return numbers;
      }
    }
    return Map.of();
  }

  /** Somebody else's group may be closed to this user, or gone by now. */
  private static Map<TopicPartition, OffsetAndMetadata> offsetsOf(
      String group, ListConsumerGroupOffsetsResult offsets) throws InterruptedException {
    try {
      Map<TopicPartition, OffsetAndMetadata> found =
          new HashMap<>(offsets.partitionsToOffsetAndMetadata(group).get());
      found.values().removeIf(offset -> offset == null);
      return found;
    } catch (ExecutionException e) {
      return Map.of();
    }
  }

  private static JsonNode noteOf(OffsetAndMetadata offset) {
    try {
      return JSON.readTree(offset.metadata());
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }
}
