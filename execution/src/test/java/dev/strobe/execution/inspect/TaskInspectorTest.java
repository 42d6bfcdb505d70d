package dev.strobe.execution.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.Probe;
import dev.strobe.execution.operator.Receiver;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskInspectorTest {
  private static final long SECOND = 1_000_000_000;

  private long now;
  private long copyNanos;
  private int keysRead;
  private final Clock clock =
      new Clock() {
        @Override
        public long millis() {
          return ticks();
        }

        @Override
        public long nanos() {
          return now;
        }
      };
  private final Probe probe =
      new Probe() {
        @Override
        public String keyedStep() {
          return "count";
        }

        @Override
        public byte[] keyOf(Object element) {
          keysRead++;
          return element.toString().getBytes(UTF_8);
        }

        @Override
        public Serializable copy(int port, Object element, Executor helpers) {
          now += copyNanos;
          return element.toString();
        }
      };
  private final List<String> steps = IntStream.range(0, 7).mapToObj(i -> "step " + i).toList();
  private final TaskInspector inspector =
      new TaskInspector(steps, Map.of("step 0", probe, "step 1", probe), 0, clock, Runnable::run);

  @Test
  void chargesTimeToTheInnermostStepAndTellsTheTwoWaitsApart() {
    Receiver<String> send = inspector.link(1, 0, 2, element -> inspector.sampleTime(4, true));
    Receiver<String> parse =
        inspector.link(
            0,
            0,
            1,
            element -> {
              inspector.sampleTime(1, false);
              send.accept(element);
              inspector.sampleTime(2, false);
              throw new IllegalStateException("The caller may catch this");
            });
    inspector.sampleTime(8, true);
    inspector.sampleTime(16, false);
    inspector.activity().set(0);
    assertThatThrownBy(() -> parse.accept("a")).isInstanceOf(IllegalStateException.class);
    inspector.sampleTime(32, false);
    inspector.activity().set(Activity.COMMIT);
    inspector.sampleTime(64, false);

    assertThat(inspector.time())
        .isEqualTo(new TaskTime(List.of(32L, 3L, 0L, 0L, 0L, 0L, 0L), 64, 16, 4, 8));
  }

  @Test
  void addsNothingBetweenStepsWithoutProbes() {
    Receiver<String> next = element -> {};
    assertThat(new TaskInspector(steps, Map.of(), 0, clock, Runnable::run).link(0, 0, 1, next))
        .isSameAs(next);
  }

  @Test
  void givesEachClassOfConsumerALinkClassOfItsOwn() {
    Receiver<String> next = element -> {};
    Receiver<String> link = inspector.link(0, 0, 1, next);
    assertThat(link.target()).isSameAs(next);
    assertThat(link)
        .hasSameClassAs(inspector.link(2, 0, 3, next))
        .doesNotHaveSameClassAs(inspector.link(0, 0, 1, element -> {}));
  }

  @Test
  void readsAStacksStepFromTheStackItself() {
    Inspection request = new Inspection.Stacks(1);
    inspector.activity().set(0);
    for (int step = 0; step < steps.size(); step++) {
      assertThat(inspector.inspect(request).stacks()).isEmpty();
      List<StackTraceElement[]> taken = new ArrayList<>();
      Receiver<String> inner =
          inspector.link(3, 0, step, element -> taken.add(new Throwable().getStackTrace()));
      inspector.link(0, 0, 3, inner).accept("a");
      // The task has long left the step when its stack is looked at.
      inspector.sampleStack(() -> taken.get(0));
      assertThat(inspector.inspect(request).stacks().keySet())
          .extracting(FoldedStack::step)
          .containsExactly("step " + step);
    }
  }

  @Test
  void foldsTheEnginesFramesWithTheLibrariesThatTheyCall() {
    StackTraceElement[] stack =
        List.of(
                "java.lang.Long",
                "my.Coder",
                "java.util.HashMap",
                "dev.strobe.operators.state.RowCache",
                "dev.strobe.operators.cells.Cell",
                "my.Fn",
                "my.Fn$DoFnInvoker",
                "dev.strobe.operators.pardo.ParDoOperator",
                "java.lang.Thread")
            .stream()
            .map(type -> new StackTraceElement(type, "m", null, 1))
            .toArray(StackTraceElement[]::new);
    assertThat(FoldedStack.of("step", stack).frames())
        .containsExactly("my.Fn.m", "[Strobe]", "my.Coder.m", "java.lang.Long.m");
  }

  @Test
  void samplesOnlyWhenAskedAndWithinItsCountTimeAndLease() {
    List<String> passed = new ArrayList<>();
    Receiver<String> link = inspector.link(0, 0, 2, passed::add);
    link.accept("unasked");
    assertThat(sample(new Inspection.Elements(1, "step 0", 2), link)).containsExactly("a", "b");
    assertThat(sample(new Inspection.Elements(2, "step 1", 2), link)).isEmpty();
    copyNanos = SECOND;
    assertThat(sample(new Inspection.Elements(3, "step 0", 9), link)).containsExactly("a");
    assertThat(passed).hasSize(10);

    assertThat(inspector.inspect(new Inspection.Elements(4, "step 0", 9)).elements()).isEmpty();
    now += 4 * SECOND;
    inspector.sampleTime(1, true);
    long before = now;
    link.accept("abandoned");
    assertThat(now).as("the time spent on copies").isEqualTo(before);
  }

  private List<String> sample(Inspection request, Receiver<String> link) {
    assertThat(inspector.inspect(request).elements()).isEmpty();
    List.of("a", "b", "c").forEach(link::accept);
    return inspector.inspect(request).elements().stream().map(e -> (String) e.copy()).toList();
  }

  @Test
  void findsAHotKeyFromFewSamplesAndForgetsItWhenAnotherTakesOver() {
    Receiver<Object> link = inspector.link(0, 0, 1, element -> {});
    for (int i = 0; i < 2_000_000; i++) {
      now += 1000;
      link.accept(i % 4 == 0 ? "hot" : i);
    }
    assertThat(keysRead).isLessThan(4000);
    assertHottest("hot", 0.25);

    for (int second = 0; second < 300; second++) {
      assertThat(inspector.keysAt(1)).isNotNull();
      for (int i = 0; i < 100; i++) {
        now += SECOND / 100;
        link.accept(i % 2 == 0 ? "next" : i + 100 * second);
      }
    }
    assertHottest("next", 0.5);
  }

  @Test
  void aShortBurstMakesNoKeyHotThatCameOnce() {
    Receiver<Object> link = inspector.link(0, 0, 1, element -> {});
    for (int i = 0; i < 24_000; i++) {
      now += 100;
      link.accept(i % 2 == 0 ? "hot" : i);
    }
    KeyCounts counts = requireNonNull(inspector.keysAt(1));
    assertThat(counts.keys())
        .filteredOn(count -> count.elements() >= 0.02 * counts.total())
        .extracting(count -> new String(count.key(), UTF_8))
        .containsExactly("hot");
  }

  private void assertHottest(String key, double share) {
    KeyCounts counts = requireNonNull(inspector.keysAt(1));
    assertThat(counts.keys().get(0).key()).asString(UTF_8).isEqualTo(key);
    assertThat(counts.keys().get(0).elements() / counts.total()).isCloseTo(share, within(0.05));
  }
}
