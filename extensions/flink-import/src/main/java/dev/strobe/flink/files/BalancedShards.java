package dev.strobe.flink.files;

import dev.strobe.connector.FieldAccess;
import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedKeys;
import dev.strobe.flink.beam.SavedTimers;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.grouping.SavedBuffers;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.grouping.GroupingWriter;
import dev.strobe.operators.grouping.WindowState;
import dev.strobe.operators.pardo.DoFnSpec;
import dev.strobe.runner.migration.GivenOptions;
import dev.strobe.translation.primitives.InFlightSteps;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ShardedKeyCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.io.ShardingFunction;
import org.apache.beam.sdk.io.WriteFiles;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.ShardedKey;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hashing;

/**
 * Undoes Flink's auto-balanced sharding, which salts the destination's hash in each shard's key.
 * New records get the plain hash, and two keys of one shard would give two files the same name.
 */
final class BalancedShards<T, D> {
  private static final String OPTION = "autoBalanceWriteFilesShardingEnabled";
  private static final Coder<ShardedKey<Integer>> KEYS = ShardedKeyCoder.of(VarIntCoder.of());

  private final FileWrite<T, D> write;
  private final Move.Keyed move;
  private final Coder<D> destinations;
  private final Codec<ShardedKey<Integer>> keyCodec = Codec.of(KEYS);

  private BalancedShards(FileWrite<T, D> write, Move.Keyed move, Coder<D> destinations) {
    this.write = write;
    this.move = move;
    this.destinations = destinations;
  }

  static <T, D> void map(FileWrite<T, D> write) {
    if (!hasBeamsSharding(write)) {
      return;
    }
    Optional<Step> grouping = write.step(FileWrite.SHARDS);
    write
        .plan()
        .moves()
        .replaceAll(
            move ->
                move instanceof Move.Keyed keyed
                        && grouping
                            .filter(step -> step.name().equals(keyed.to().name()))
                            .isPresent()
                    ? new BalancedShards<>(write, keyed, destinationsOf(write)).withPlainKeys()
                    : move);
  }

  /** Flink leaves a write alone that has a sharding function of its own. */
  private static boolean hasBeamsSharding(FileWrite<?, ?> write) {
    return write
        .step(FileWrite.SHARDED + "/ApplyShardingKey")
        .flatMap(InFlightSteps::doFnOf)
        .stream()
        .flatMap(spec -> FieldAccess.DEFAULT.valuesOf(spec.deserialize().getDoFn()))
        .anyMatch(
            value ->
                value instanceof ShardingFunction
                    && value.getClass().getEnclosingClass() == WriteFiles.class);
  }

  @SuppressWarnings("unchecked") // That step emits each destination with a file's name.
  private static <D> Coder<D> destinationsOf(FileWrite<?, D> write) {
    DoFnSpec<?> finalize = InFlightSteps.doFnOf(write.finalizing()).orElseThrow();
    return ((KvCoder<D, String>) finalize.outputs().get(0).coder()).getKeyCoder();
  }

  private Move withPlainKeys() {
    Map<ShardedKey<Integer>, Optional<Integer>> hashes = plainHashes();
    Map<ByteBuffer, byte[]> newKeys = new HashMap<>();
    Set<ShardedKey<Integer>> taken = new HashSet<>();
    boolean clash = false;
    for (var each : hashes.entrySet()) {
      ShardedKey<Integer> key = each.getKey();
      ShardedKey<Integer> plain =
          ShardedKey.of(each.getValue().orElse(key.getKey()), key.getShardNumber());
      clash |= !taken.add(plain);
      if (!plain.equals(key)) {
        newKeys.put(ByteBuffer.wrap(keyCodec.toBytes(key)), keyCodec.toBytes(plain));
      }
    }
    boolean balanced =
        !newKeys.isEmpty()
            || GivenOptions.of(write.plan().options())
                .foreign(OPTION)
                .filter("true"::equals)
                .isPresent();
    if (balanced && (clash || hashes.containsValue(Optional.empty()))) {
      write
          .plan()
          .refuse(
              move.to(),
              "Flink has balanced its shards, and the savepoint does not say which files each has written, so they could be overwritten. Take the savepoint when its windows have not fired yet. Or close them with flink stop --drain, and start without a savepoint.");
    }
    return newKeys.isEmpty()
        ? move
        : new Move.Keyed(
            move.from(),
            move.states(),
            move.to(),
            move.converters().andThen(converter -> new Rekeying(converter, newKeys)));
  }

  /** The hash that Beam's sharding gives each key's destination, if that can be told. */
  @SuppressWarnings("unchecked") // The step groups the write's records.
  private Map<ShardedKey<Integer>, Optional<Integer>> plainHashes() {
    Coder<T> coder =
        (Coder<T>) GroupingWriter.specOf(move.to().factory()).orElseThrow().reducer().recordCoder();
    SavedBuffers buffers = SavedBuffers.ofValues(write.plan(), move.from(), move.to(), coder);
    SavedKeys<ShardedKey<Integer>> keys = new SavedKeys<>(KEYS);
    Map<ShardedKey<Integer>, Optional<Integer>> hashes = new HashMap<>();
    boolean single = destinations instanceof VoidCoder;
    for (SavedKeyGroup group : move.from().keyGroups()) {
      group.read(
          state ->
              SavedKeyGroup.PENDING_TIMERS.equals(state.name())
                  || (!single && WindowState.BUFFER.equals(state.name())),
          entry -> {
            ShardedKey<Integer> key = keys.check(entry.key());
            Optional<Integer> hash =
                single
                    ? Optional.of(hashOf(new byte[0]))
                    : hashes.getOrDefault(key, Optional.empty());
            if (hash.isEmpty() && !SavedTimers.isTimer(entry)) {
              List<byte[]> first = new ArrayList<>();
              buffers
                  .read(Objects.requireNonNull(entry.value()))
                  .forEach(
                      record -> {
                        if (first.isEmpty()) {
                          first.add(record);
                        }
                      });
              hash = hashOfDestination(Codec.of(coder).fromBytes(first.get(0)));
            }
            hashes.put(key, hash);
          });
    }
    return hashes;
  }

  private Optional<Integer> hashOfDestination(T record) {
    try {
      D destination = write.sink().getDynamicDestinations().getDestination(record);
      return Optional.of(hashOf(CoderUtils.encodeToByteArray(destinations, destination)));
    } catch (IOException | RuntimeException needsSideInputs) {
      return Optional.empty();
    }
  }

  private static int hashOf(byte[] destination) {
    return Hashing.murmur3_32_fixed().hashBytes(destination).asInt();
  }

  private record Rekeying(KeyedConverter converter, Map<ByteBuffer, byte[]> newKeys)
      implements KeyedConverter {
    @Override
    public void convert(byte[] key, Iterator<KeyedEntry> entries) throws IOException {
      converter.convert(newKeys.getOrDefault(ByteBuffer.wrap(key), key), entries);
    }

    @Override
    public void finish() throws IOException {
      converter.finish();
    }
  }
}
