package dev.strobe.flink.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.io.CountingSource;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.junit.jupiter.api.Test;

class SerialOutlineTest {
  /** Writes its own data in place of its fields. */
  private static final class WithoutFields implements Serializable {
    private static final long serialVersionUID = 1;

    @SuppressWarnings("unused") // The stream declares it.
    private final String text = "declared";

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.writeUTF("written");
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Holder(Object parts, long stride, byte[] zLast) implements Serializable {}

  private static byte[] serialize(Object object) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return bytes.toByteArray();
  }

  @SuppressWarnings("deprecation") // Only its bytes matter.
  private static byte[] sample() throws IOException {
    SerializableFunction<Long, Long> lambda = number -> number + 1;
    List<Object> parts =
        List.of(
            new WithoutFields(),
            lambda,
            TimeUnit.DAYS,
            String.class,
            new int[][] {{1}, {}},
            new TreeMap<>(Map.of("a", 1.5)),
            java.time.Instant.EPOCH,
            CountingSource.unbounded());
    return serialize(new Holder(new ArrayList<>(parts), 7, new byte[] {1, 2}));
  }

  @Test
  void readsTheFieldsAfterObjectsOfEveryKind() throws IOException {
    byte[] bytes = sample();

    SerialOutline outline = new SerialOutline(Arrays.copyOf(bytes, bytes.length + 5));

    assertThat(outline.length()).isEqualTo(bytes.length);
    assertThat(outline.root().className).isEqualTo(Holder.class.getName());
    assertThat(outline.root().fields)
        .containsEntry("stride", 7L)
        .containsEntry("zLast", new byte[] {1, 2});
  }

  @Test
  void refusesEveryTruncation() throws IOException {
    byte[] bytes = sample();
    for (int length = 0; length < bytes.length; length += 3) {
      byte[] cut = Arrays.copyOf(bytes, length);
      assertThatThrownBy(() -> new SerialOutline(cut)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void alteredBytesAreReadOrRefused() throws IOException {
    byte[] bytes = sample();
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 3000; i++) {
      byte[] altered = bytes.clone();
      altered[random.nextInt(altered.length)] = (byte) random.nextInt();
      try {
        assertThat(new SerialOutline(altered).length()).isPositive();
      } catch (IOException e) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  @Test
  void refusesDeepNesting() throws IOException {
    Object nested = "end";
    for (int i = 0; i <= SerialOutline.MAX_DEPTH; i++) {
      nested = new Object[] {nested};
    }
    byte[] bytes = serialize(new Holder(nested, 0, new byte[0]));

    assertThatThrownBy(() -> new SerialOutline(bytes)).hasMessageContaining("nested too deeply");
    assertThatThrownBy(() -> SourceInput.sourcesIn(bytes)).hasMessageContaining("REJECTED");
  }
}
