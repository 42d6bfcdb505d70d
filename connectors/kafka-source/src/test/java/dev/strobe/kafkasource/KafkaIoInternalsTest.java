package dev.strobe.kafkasource;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.kafkasource.KafkaIoInternals.PrivateClass;
import dev.strobe.kafkasource.KafkaIoInternals.PrivateField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.kafka.KafkaCheckpointMark;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.testing.CrashingRunner;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks what Strobe assumes of KafkaIO against the Beam on the class path. */
class KafkaIoInternalsTest {
  @ParameterizedTest
  @EnumSource
  void eachClassExists(PrivateClass type) throws Exception {
    assertThat(classOf(type).getName()).isEqualTo(type.className);
  }

  @ParameterizedTest
  @EnumSource
  void eachFieldExists(PrivateField field) throws Exception {
    for (PrivateClass owner : field.owners) {
      assertThat(field.in(classOf(owner))).isNotNull();
    }
  }

  @Test
  void aSourceCanBeMadeForSomeOfItsPartitions() throws Exception {
    KafkaIO.Read<?, ?> settings = KafkaIO.readBytes().withTopic("orders");
    var constructor = classOf(PrivateClass.SOURCE).getConstructor(KafkaIO.Read.class, int.class);
    constructor.setAccessible(true);
    List<TopicPartition> partitions = List.of(new TopicPartition("orders", 1));

    Object split =
        KafkaIoInternals.splitOf(constructor.newInstance(settings, -1), settings, partitions, 0);

    assertThat(KafkaInput.of((UnboundedSource<?, ?>) split).settings().getTopicPartitions())
        .isEqualTo(partitions);
  }

  @Test
  void theReadersHaveTheirNames() {
    KafkaReaderPair pair = new KafkaReaderPair("Read/");

    assertThat(transformsOf()).contains(pair.sourceName());
    assertThat(transformsOf("--experiments=use_sdf_read"))
        .contains(pair.splittableName())
        .containsAll(pair.companionNames());
  }

  @Test
  void aMarkBecomesRestrictionsAndBack() {
    KafkaReaderPair pair = new KafkaReaderPair("");
    KafkaCheckpointMark mark =
        new KafkaCheckpointMark(
            List.of(new KafkaCheckpointMark.PartitionMark("orders", 2, 40, 1234)),
            Optional.empty());

    var position = pair.positionsIn(mark).get(0);

    assertThat(position.restriction()).isEqualTo(new OffsetRange(40, Long.MAX_VALUE));
    assertThat(position.watermark()).isEqualTo(1234);
    assertThat(pair.markAt(position)).hasToString(mark.toString());
  }

  private static List<String> transformsOf(String... args) {
    PipelineOptions options = PipelineOptionsFactory.fromArgs(args).create();
    options.setRunner(CrashingRunner.class);
    Pipeline pipeline = Pipeline.create(options);
    pipeline.apply(
        "Read",
        KafkaIO.readBytes()
            .withBootstrapServers("127.0.0.1:1")
            .withTopic("orders")
            .withConsumerConfigUpdates(Map.of("group.id", "job"))
            .commitOffsetsInFinalize());
    List<String> names = new ArrayList<>();
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public void leaveCompositeTransform(TransformHierarchy.Node node) {
            names.add(node.getFullName());
          }

          @Override
          public void visitPrimitiveTransform(TransformHierarchy.Node node) {
            names.add(node.getFullName());
          }
        });
    return names;
  }

  private static Class<?> classOf(PrivateClass type) throws ClassNotFoundException {
    return Class.forName(type.className, false, KafkaIO.class.getClassLoader());
  }
}
