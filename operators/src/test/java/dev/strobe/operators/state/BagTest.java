package dev.strobe.operators.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.harness.FakeContext;
import dev.strobe.operators.harness.Seeds;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.junit.jupiter.api.Test;

class BagTest {
  private static final Codec<String> STRINGS = Codec.of(StringUtf8Coder.of());

  private record Read(Iterable<String> values, List<String> expected) {
    void verify() {
      List<String> actual = new ArrayList<>();
      values.forEach(actual::add);
      // Values are long, so a failure names only their number.
      assertThat(actual.stream().sorted().toList().equals(expected.stream().sorted().toList()))
          .as("%d values read, %d expected", actual.size(), expected.size())
          .isTrue();
    }
  }

  private final FakeContext context = new FakeContext();
  private final Overflow overflow = new Overflow(context.store(), context.epochs());

  @Test
  void behavesAsAMultisetAndItsReadsAsCopies() {
    Seeds.forEach(
        60,
        random -> {
          int longest = Seeds.pick(random, List.of(5, 400, 80_000));
          Bag bag = new Bag(overflow, 0);
          List<String> model = new ArrayList<>();
          List<Read> reads = new ArrayList<>();
          for (int step = 0; step < 40; step++) {
            switch (random.nextInt(20)) {
              case 0 -> {
                bag.clear();
                model.clear();
              }
              case 1, 2, 3 -> bag = writtenAndRead(bag);
              case 4, 5 -> reads.add(new Read(bag.values(STRINGS), List.copyOf(model)));
              case 6, 7, 8 -> {
                Bag other = new Bag(overflow, 0);
                for (int i = random.nextInt(5); i > 0; i--) {
                  add(other, model, random.nextInt(longest));
                }
                bag.absorb(random.nextBoolean() ? other : writtenAndRead(other));
              }
              default -> add(bag, model, random.nextInt(longest));
            }
            assertThat(bag.isEmpty()).isEqualTo(model.isEmpty());
          }
          reads.add(new Read(bag.values(STRINGS), model));
          bag.clear();
          reads.forEach(Read::verify);
          overflow.deleteDiscarded();
          assertThat(context.store().size()).isZero();
        });
  }

  @Test
  void aLargeBagLeavesTheHeapAndCanBeReadTwice() {
    Bag bag = new Bag(overflow, 0);
    List<String> model = new ArrayList<>();
    for (int i = 0; i < 1_000; i++) {
      add(bag, model, 10_000);
      assertThat(bag.heapBytes()).isLessThan(Overflow.MAX_UNWRITTEN_BYTES + 200_000L);
    }
    Read read = new Read(bag.values(STRINGS), model);
    read.verify();
    read.verify();

    bag.clear();
    overflow.deleteDiscarded();
    assertThatThrownBy(read::verify).hasMessageContaining("after its bundle had ended");
  }

  private static void add(Bag bag, List<String> model, int padding) {
    String value = model.size() + "x".repeat(padding);
    byte[] encoded = STRINGS.toBytes(value);
    bag.add(encoded, 0, encoded.length);
    model.add(value);
  }

  private Bag writtenAndRead(Bag bag) {
    ByteSink out = new ByteSink();
    bag.write(out);
    return Bag.read(new ByteSource(out.toByteArray()), overflow, 0);
  }
}
