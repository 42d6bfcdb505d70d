package dev.strobe.operators.inspect;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.coders.IterableCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;

class ElementProbeTest {
  private record Holder(List<Iterable<Integer>> parts) {}

  /** A coder that only acts on what it is to encode. */
  private static final class ActingCoder<T> extends CustomCoder<T> {
    private final transient Consumer<T> action;

    ActingCoder(Consumer<T> action) {
      this.action = action;
    }

    @Override
    public void encode(T value, OutputStream out) {
      action.accept(value);
    }

    @Override
    public T decode(InputStream in) {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void shortensLongTextsAndCollections() {
    var coder = KvCoder.of(StringUtf8Coder.of(), IterableCoder.of(VarIntCoder.of()));
    ElementCopy copy = copy(coder, KV.of("x".repeat(1 << 20), Collections.nCopies(1 << 30, 7)));
    KV<String, Iterable<Integer>> shown = Codec.of(coder).fromBytes(requireNonNull(copy.value()));
    assertThat(shown.getKey()).hasSize(2000);
    assertThat(shown.getValue()).hasSize(20).containsOnly(7);
    assertThat(copy.notes()).hasSize(2);
    assertThat(copy.timestamp()).isEqualTo(5);
  }

  @Test
  void leavesAnIterableThatCanBeReadOnceUnreadWhereverItIs() {
    Iterator<Integer> once = List.of(1, 2).iterator();
    Iterable<Integer> lazy = () -> once;
    assertLeftOut(copy(IterableCoder.of(VarIntCoder.of()), lazy), "might use up");
    Coder<Holder> reading = new ActingCoder<>(holder -> holder.parts().get(0).forEach(i -> {}));
    assertLeftOut(copy(reading, new Holder(List.of(lazy))), "might use up");
    assertThat(lazy).containsExactly(1, 2);
  }

  @Test
  void leavesOutAHugeValueAndOneWhoseCoderThrows() {
    assertLeftOut(copy(ByteArrayCoder.of(), new byte[1 << 20]), "larger than 32 KiB");
    Coder<String> broken =
        new ActingCoder<>(
            text -> {
              throw new NoClassDefFoundError(text);
            });
    assertLeftOut(copy(broken, "a"), "its coder threw java.lang.NoClassDefFoundError");
    assertLeftOut(copy(StringUtf8Coder.of(), null), "its coder threw");
  }

  @Test
  void givesUpOnACoderThatHangsAndInterruptsIt() throws InterruptedException {
    Thread[] helper = new Thread[1];
    Coder<String> hanging =
        new ActingCoder<>(
            text -> {
              try {
                new CountDownLatch(1).await();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            });
    Executor onThread =
        work -> {
          helper[0] = new Thread(work);
          helper[0].start();
        };
    assertLeftOut(copy(hanging, "a", onThread), "took more than");
    helper[0].join();
  }

  @Test
  void passesOverAKeyThatIsHugeOrCannotBeEncoded() {
    ElementProbe probe =
        new ElementProbe(new ElementProbe.Keys("count", StringUtf8Coder.of()), Map.of());
    assertThat(probe.keyOf(element(KV.of("a", 1)))).containsExactly(1, 'a');
    assertThat(probe.keyOf(element(KV.of("a".repeat(2000), 1)))).isNull();
    assertThat(probe.keyOf(element(KV.of(null, 1)))).isNull();
  }

  private static void assertLeftOut(ElementCopy copy, String reason) {
    assertThat(copy.value()).isNull();
    assertThat(copy.notes()).singleElement().asString().contains(reason);
  }

  private static ElementCopy copy(Coder<?> coder, Object value) {
    return copy(coder, value, Runnable::run);
  }

  private static ElementCopy copy(Coder<?> coder, Object value, Executor helpers) {
    ElementType<?> type = new ElementType<>(coder, WindowingStrategy.globalDefault());
    ElementProbe probe = new ElementProbe(null, Map.of(0, new ElementProbe.Output(type, null)));
    return requireNonNull(probe.copy(0, element(value), helpers));
  }

  private static Element<Object> element(Object value) {
    return Element.inGlobalWindow(value, Instant.ofEpochMilli(5));
  }
}
