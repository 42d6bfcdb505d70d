package dev.strobe.flink.beam;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.operators.element.Codec;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.util.ShardedKey;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.Test;
import org.xerial.snappy.SnappyOutputStream;

class CoderChangeTest {
  private static final Schema AB = Schema.builder().addStringField("a").addStringField("b").build();
  private static final Schema BA = Schema.builder().addStringField("b").addStringField("a").build();

  private static final class Visit implements Serializable {
    private static final long serialVersionUID = 7;

    @SuppressWarnings("unused") // Java serializes it.
    int clicks;
  }

  private static final class ScaledCoder extends CustomCoder<Long> {
    private final long scale;

    ScaledCoder(long scale) {
      this.scale = scale;
    }

    @Override
    public void encode(Long value, OutputStream out) throws IOException {
      VarLongCoder.of().encode(value * scale, out);
    }

    @Override
    public Long decode(InputStream in) throws IOException {
      return VarLongCoder.of().decode(in) / scale;
    }
  }

  private static final class Identity implements SerializableFunction<Row, Row> {
    @Override
    public Row apply(Row row) {
      return row;
    }
  }

  @Test
  void takesAnUnchangedCoderWhoseClassesHaveOtherVersions() throws Exception {
    Coder<?> coder = KvCoder.of(RowCoder.of(AB), ListCoder.of(new ScaledCoder(10)));
    byte[] saved = serialize(coder);
    for (Class<?> type : List.of(KvCoder.class, Schema.class, ScaledCoder.class)) {
      saved = withVersion(saved, type, 42);
    }

    CoderChange<?> change = change(saved, coder);

    assertThat(change.problems()).isEmpty();
    assertThat(change.doubts()).isEmpty();
    assertThat(change.reader("state").changesBytes()).isFalse();
  }

  @Test
  void reordersFieldsEvenInsideACoderThatCannotEvolve() throws Exception {
    Coder<ShardedKey<Row>> old = ShardedKey.Coder.of(RowCoder.of(AB));
    Coder<ShardedKey<Row>> now = ShardedKey.Coder.of(RowCoder.of(BA));
    byte[] saved = Codec.of(old).toBytes(ShardedKey.of(row(AB), new byte[] {1}));

    Row moved = change(serialize(old), now).reader("state").decode(saved).getKey();

    assertThat(moved).isEqualTo(row(BA));
  }

  @Test
  void readsASchemaWhoseClassAndLambdaAreGone() throws Exception {
    byte[] coder = replace(serialize(objectsOf(AB)), "$Identity", "$Vanished");
    coder = replace(coder, "lambda$objectsOf", "lambda$nowHidden");
    byte[] saved = Codec.of(RowCoder.of(AB)).toBytes(row(AB));

    assertThat(change(coder, RowCoder.of(BA)).reader("state").decode(saved)).isEqualTo(row(BA));
  }

  @Test
  void refusesAnotherCoder() throws Exception {
    assertThat(change(serialize(VarLongCoder.of()), StringUtf8Coder.of()).problems())
        .containsExactly("the coder was Long, and is now String");
  }

  @Test
  void doubtsACoderWithOtherSettings() throws Exception {
    assertThat(change(serialize(new ScaledCoder(10)), new ScaledCoder(100)).doubts())
        .singleElement()
        .asString()
        .contains("has changed in [scale]");
  }

  @Test
  void findsChangesInASerializableClass() throws Exception {
    Coder<Visit> coder = SerializableCoder.of(Visit.class);

    assertThat(change(withVersion(serialize(coder), Visit.class, 6), coder).problems())
        .singleElement()
        .asString()
        .contains("Declare serialVersionUID = 6L");
    assertThat(change(replace(serialize(coder), "clicks", "clacks"), coder).doubts())
        .singleElement()
        .asString()
        .contains("loses the saved [clacks], and leaves the new [clicks] empty");
  }

  @Test
  void rejectsDamagedBytesWithoutAllocatingWhatTheyAskFor() throws Exception {
    byte[] whole = serialize(ListCoder.of(VarLongCoder.of()));
    byte[] array = serialize(new long[0]);
    ByteBuffer.wrap(array).putInt(array.length - Integer.BYTES, Integer.MAX_VALUE - 16);

    assertThatThrownBy(() -> load(Arrays.copyOf(whole, whole.length / 2)))
        .isInstanceOf(EOFException.class);
    assertThatThrownBy(() -> load(array)).isInstanceOf(StreamCorruptedException.class);
    assertThatThrownBy(() -> CoderStream.load(whole)).isInstanceOf(StreamCorruptedException.class);
  }

  private static Coder<Row> objectsOf(Schema schema) {
    return SchemaCoder.of(schema, TypeDescriptors.rows(), row -> row, new Identity());
  }

  private static Row row(Schema schema) {
    return Row.withSchema(schema).withFieldValues(Map.of("a", "first", "b", "second")).build();
  }

  private static <T> CoderChange<T> change(byte[] bytes, Coder<T> coder) throws Exception {
    CoderStream.Saved saved = load(bytes);
    return new CoderChange<>(saved, whole -> whole, coder, false, Map.of());
  }

  private static CoderStream.Saved load(byte[] serialized) throws Exception {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream out = new SnappyOutputStream(compressed)) {
      out.write(serialized);
    }
    return CoderStream.load(compressed.toByteArray());
  }

  private static byte[] serialize(Object object) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return bytes.toByteArray();
  }

  private static byte[] withVersion(byte[] bytes, Class<?> type, long version) {
    String name = (char) type.getName().length() + type.getName();
    int at = new String(bytes, ISO_8859_1).indexOf(name);
    assertThat(at).isPositive();
    return ByteBuffer.wrap(bytes.clone()).putLong(at + name.length(), version).array();
  }

  private static byte[] replace(byte[] bytes, String old, String replacement) {
    return new String(bytes, ISO_8859_1).replace(old, replacement).getBytes(ISO_8859_1);
  }
}
