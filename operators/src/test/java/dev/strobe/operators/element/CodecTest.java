package dev.strobe.operators.element;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.operators.harness.Seeds;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;

/** A codec's shortcuts must give the bytes that its Beam coder would. */
class CodecTest {
  private static final List<String> CHARACTERS = List.of("a", "\0", "é", "語", "😀");

  @Test
  void longs() {
    assertSameBytes(VarLongCoder.of(), CodecTest::anyLong);
  }

  @Test
  void integers() {
    assertSameBytes(VarIntCoder.of(), random -> random.nextInt() >> random.nextInt(32));
  }

  @Test
  void strings() {
    assertSameBytes(StringUtf8Coder.of(), CodecTest::anyString);
  }

  @Test
  void byteArrays() {
    assertSameBytes(ByteArrayCoder.of(), random -> Seeds.bytes(random, anyLength(random)));
  }

  @Test
  void intervalWindows() {
    assertSameBytes(
        IntervalWindow.getCoder(),
        random ->
            new IntervalWindow(
                Instant.ofEpochMilli(anyLong(random) / 4_000),
                Duration.millis(random.nextInt(1 << 30))));
  }

  @Test
  void nestedPairsAndOtherCoders() {
    assertSameBytes(
        KvCoder.of(
            KvCoder.of(StringUtf8Coder.of(), ListCoder.of(VarLongCoder.of())),
            NullableCoder.of(StringUtf8Coder.of())),
        random ->
            KV.of(
                KV.of(anyString(random), List.of(anyLong(random))),
                random.nextBoolean() ? null : anyString(random)));
  }

  @Test
  void aNullIsRefusedAsTheCoderWouldRefuseIt() {
    for (Coder<?> coder :
        List.of(
            VarLongCoder.of(),
            VarIntCoder.of(),
            StringUtf8Coder.of(),
            ByteArrayCoder.of(),
            KvCoder.of(VoidCoder.of(), VoidCoder.of()))) {
      assertThatThrownBy(() -> Codec.of(coder).toBytes(null))
          .hasCauseInstanceOf(CoderException.class);
    }
  }

  private static <T> void assertSameBytes(Coder<T> coder, Function<Random, T> values) {
    Codec<T> codec = Codec.of(coder);
    Seeds.forEach(
        300,
        random -> {
          T value = values.apply(random);
          ByteArrayOutputStream expected = new ByteArrayOutputStream();
          coder.encode(value, expected);
          assertThat(codec.toBytes(value)).isEqualTo(expected.toByteArray());
          assertThat(codec.fromBytes(expected.toByteArray())).isEqualTo(value);

          ByteSink sized = new ByteSink(1);
          codec.writeSized(value, sized);
          codec.writeSized(value, sized);
          ByteSource in = new ByteSource(sized.toByteArray());
          assertThat(codec.readSized(in)).isEqualTo(value);
          assertThat(in.readSized()).isEqualTo(expected.toByteArray());
          assertThat(in.hasMore()).isFalse();
        });
  }

  private static long anyLong(Random random) {
    return random.nextLong() >> random.nextInt(64);
  }

  /** Mostly near the points at which a length takes another byte. */
  private static int anyLength(Random random) {
    return Seeds.pick(random, List.of(0, 124, 16_379)) + random.nextInt(6);
  }

  private static String anyString(Random random) {
    return Seeds.pick(random, CHARACTERS).repeat(anyLength(random));
  }
}
