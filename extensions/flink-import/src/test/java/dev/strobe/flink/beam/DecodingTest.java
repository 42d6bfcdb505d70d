package dev.strobe.flink.beam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.flink.format.SavepointException;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.util.CoderUtils;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;

/** Keys, namespaces and values that do not fit the job's coders must not pass. */
class DecodingTest {
  private static final Duration SECOND = Duration.standardSeconds(1);
  private static final IntervalWindow WINDOW =
      new IntervalWindow(Instant.ofEpochMilli(-1000), SECOND);

  @Test
  void parsesWindowsAndTriggers() throws Exception {
    Namespaces.Namespace parsed = new Namespaces(FixedWindows.of(SECOND)).parse(namespace() + "A/");

    assertThat(parsed.window()).isEqualTo(WINDOW);
    assertThat(parsed.trigger()).isEqualTo(10);
    assertThat(new Namespaces(new GlobalWindows()).window("//")).isEqualTo(GlobalWindow.INSTANCE);
  }

  @Test
  void refusesAWindowThatTheJobCannotAssign() throws Exception {
    String namespace = namespace();
    List<WindowFn<?, ?>> others =
        List.of(
            new GlobalWindows(),
            FixedWindows.of(SECOND).withOffset(Duration.millis(1)),
            SlidingWindows.of(SECOND).every(Duration.millis(300)),
            Sessions.withGapDuration(SECOND.multipliedBy(2)));

    for (WindowFn<?, ?> other : others) {
      assertThatThrownBy(() -> new Namespaces(other).parse(namespace))
          .isInstanceOf(SavepointException.class)
          .hasMessageContaining(other.getClass().getSimpleName() + " cannot have made");
    }
  }

  @Test
  void takesOnlyAKeyThatEncodesToTheSameBytes() {
    byte[] nested = {1, 'k'};

    assertThat(new SavedKeys<>(StringUtf8Coder.of()).convert(nested)).isEqualTo(nested);
    assertThatThrownBy(() -> new SavedKeys<>(VarLongCoder.of()).convert(nested))
        .hasMessageContaining("a key (hex 016b)");
  }

  @Test
  void splitsAListWhoseElementsHoldCommas() {
    SavedValues<String> texts = SavedValues.unchanged("a bag", StringUtf8Coder.of());
    List<String> split = new ArrayList<>();

    SavedLists.split(new byte[] {1, ',', ',', 0}, texts, each -> split.add(texts.decode(each)));

    assertThat(split).containsExactly(",", "");
    assertThatThrownBy(() -> SavedLists.split(new byte[] {0, 0}, texts, each -> {}))
        .isInstanceOf(SavepointException.class);
  }

  @Test
  void refusesAValueThatIsTooShortOrTooLong() {
    SavedValues<String> texts = SavedValues.unchanged("a value", StringUtf8Coder.of());

    assertThatThrownBy(() -> texts.convert(new byte[] {2, 'a'})).hasMessageContaining("too early");
    assertThatThrownBy(() -> texts.convert(new byte[] {0, 'a'})).hasMessageContaining("left over");
  }

  private static String namespace() throws Exception {
    return "/" + CoderUtils.encodeToBase64(IntervalWindow.getCoder(), WINDOW) + "/";
  }
}
