package dev.strobe.operators.element;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.operators.harness.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ShardedKeyCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.values.ShardedKey;
import org.junit.jupiter.api.Test;

class KeyHasherTest {
  private static final Coder<ShardedKey<Integer>> FILE_SHARDS =
      ShardedKeyCoder.of(VarIntCoder.of());

  /** If one of these changes, every existing checkpoint has its keys in the wrong key groups. */
  @Test
  void hashesAndKeyGroupsNeverChange() {
    List<Integer> hashes =
        List.of(
            hash(VoidCoder.of(), null),
            hash(VarLongCoder.of(), 1L),
            hash(VarLongCoder.of(), -1L),
            hash(StringUtf8Coder.of(), "strobe"),
            hash(StringUtf8Coder.of(), "7 bytes"),
            hash(StringUtf8Coder.of(), "a key of more than two longs: é"),
            hash(FILE_SHARDS, ShardedKey.of(42, 3)),
            batchShardHash(new byte[] {0, 0, 0, 3}),
            batchShardHash(new byte[] {1, 2}));
    assertThat(hashes)
        .containsExactly(
            0x00000000,
            0x4158C059,
            0x96FF8FC1,
            0x08F48DDB,
            0xA50C5604,
            0x24503CCA,
            0x7263F460,
            0xC8F48DDB,
            0x9FDE4478);
    assertThat(hashes.stream().map(KeyHasher::keyGroupOf))
        .containsExactly(0, 1045, 2415, 143, 2640, 581, 1830, 3215, 2557);
  }

  @Test
  void aHashDependsOnlyOnTheKeysOwnBytes() {
    KeyHasher hasher = new KeyHasher(ByteArrayCoder.of());
    Seeds.forEach(
        200,
        random -> {
          byte[] buffer = Seeds.bytes(random, 64);
          int from = random.nextInt(32);
          int to = from + random.nextInt(32);
          assertThat(hasher.hash(buffer, from, to))
              .isEqualTo(hasher.hash(Arrays.copyOfRange(buffer, from, to), 0, to - from));
        });
  }

  @Test
  void consecutiveKeysSpreadEvenly() {
    int[] keys = new int[8];
    for (long key = 0; key < 8_000; key++) {
      keys[KeyHasher.partitionOf(hash(VarLongCoder.of(), key), keys.length)]++;
    }
    assertThat(Arrays.stream(keys)).allMatch(count -> count > 850 && count < 1_150);
  }

  @Test
  void asManyShardsAsTasksGiveEachTaskOne() {
    assertThat(
            IntStream.range(0, 8)
                .map(
                    shard -> KeyHasher.partitionOf(hash(FILE_SHARDS, ShardedKey.of(42, shard)), 8)))
        .doesNotHaveDuplicates();
    assertThat(
            IntStream.range(0, 8)
                .map(
                    shard ->
                        KeyHasher.partitionOf(
                            batchShardHash(new byte[] {0, 0, 0, (byte) shard}), 8)))
        .doesNotHaveDuplicates();
  }

  private static int batchShardHash(byte[] shard) {
    return hash(
        org.apache.beam.sdk.util.ShardedKey.Coder.of(StringUtf8Coder.of()),
        org.apache.beam.sdk.util.ShardedKey.of("strobe", shard));
  }

  private static <K> int hash(Coder<K> coder, K key) {
    return new KeyEncoder<>(coder).encode(key);
  }
}
