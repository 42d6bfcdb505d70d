package dev.strobe.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.util.ShardedKey;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyReadsTest {
  private static final String SEARCHED = "was searched";
  private static final Schema ACCOUNT =
      Schema.builder().addStringField("bank").addInt64Field("number").build();
  private static final Semaphore TURN = new Semaphore(1);

  @TempDir Path folder;

  @Test
  void readsKeysOfAnyShapeInPlaceWhileTheirTasksAreStuck() throws IOException {
    ConsoleApi api = ConsoleApi.onFreePort();
    Pipeline pipeline =
        Job.pipeline(ExecutionMode.REAL_TIME, api.options("--checkpointLocation=" + folder));
    PCollection<Long> numbers =
        pipeline.apply(GenerateSequence.from(0).withRate(100, Duration.standardSeconds(1)));
    keep(numbers, "Text", StringUtf8Coder.of(), n -> n == 1 ? "spaced " : "key " + n);
    keep(numbers, "Long", VarLongCoder.of(), n -> Long.MAX_VALUE - n);
    keep(numbers, "Pair", KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of()), n -> KV.of("p", n));
    keep(
        numbers,
        "Row",
        RowCoder.of(ACCOUNT),
        n -> Row.withSchema(ACCOUNT).addValues("b", n).build());
    keep(
        numbers,
        "Sharded",
        ShardedKey.Coder.of(VarLongCoder.of()),
        n -> ShardedKey.of(n, new byte[] {1}));
    keep(numbers, "Bytes", ByteArrayCoder.of(), n -> new byte[] {n.byteValue()});
    try (Job job = Job.start(pipeline)) {
      List<String> names = List.of("Text", "Long", "Pair", "Row", "Sharded", "Bytes");
      job.eventually(
          () -> assertThat(names).allSatisfy(name -> assertThat(largest(api, name)).hasSize(4)));
      TURN.acquireUninterruptibly();
      try {
        job.eventually(() -> assertThat(TURN.hasQueuedThreads()).isTrue());
        for (String name : names) {
          for (JsonNode listed : largest(api, name)) {
            JsonNode found = lookUp(api, name, listed.path("keyText").asText());
            assertThat(found.path("remarks").toString()).as(name).doesNotContain(SEARCHED);
            assertThat(found.path("entries").findValue("key"))
                .as(name)
                .isEqualTo(listed.path("key"));
          }
        }
        assertThat(lookUp(api, "Row", "{\"number\": 2, \"bank\": \"b\"}").path("entries"))
            .isNotEmpty();
        assertThat(lookUp(api, "Long", "seven").path("remarks").toString())
            .contains("is written like 92233");
        assertThat(lookUp(api, "Text", "spaced ").path("key").asText()).isEqualTo("spaced ");
        JsonNode stripped = lookUp(api, "Text", "key 2 ");
        assertThat(stripped.path("entries")).isNotEmpty();
        assertThat(stripped.path("remarks").toString()).contains("without them");
        assertThat(lookUp(api, "Text", "gone").path("remarks").toString())
            .contains("windows expire");
        JsonNode huge = lookUp(api, "Text", "key 0");
        assertThat(huge.path("entries")).hasSize(1000);
        assertThat(huge.path("truncated").asBoolean()).isTrue();
      } finally {
        TURN.release();
      }
    }
  }

  private static JsonNode lookUp(ConsoleApi api, String transform, String key) {
    return api.get("state", "transform", transform, "key", key);
  }

  private static JsonNode largest(ConsoleApi api, String transform) {
    return api.get("state/largest", "transform", transform).path("keys");
  }

  private static <K> void keep(
      PCollection<Long> numbers, String name, Coder<K> coder, SerializableFunction<Long, K> keys) {
    numbers
        .apply("Key " + name, WithKeys.of((Long number) -> keys.apply(number % 4)))
        .setCoder(KvCoder.of(coder, VarLongCoder.of()))
        .apply(name, ParDo.of(new KeepFn<>()));
  }

  private static final class KeepFn<K> extends DoFn<KV<K, Long>, Void> {
    @StateId("seen")
    final StateSpec<BagState<Long>> seenSpec = StateSpecs.bag(VarLongCoder.of());

    @ProcessElement
    public void process(@Element KV<K, Long> pair, @StateId("seen") BagState<Long> seen) {
      TURN.acquireUninterruptibly();
      TURN.release();
      LongStream.range(0, pair.getValue() == 0 ? 5000 : 1).forEach(seen::add);
    }
  }
}
