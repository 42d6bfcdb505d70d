package dev.strobe.operators.secrets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.beam.sdk.util.SerializableUtils;
import org.junit.jupiter.api.Test;

class SettingsGraphTest {
  private final SettingsGraph graph = new SettingsGraph();

  @Test
  void numbersTheStepsWithSecretsNearestFirstAndEachOnce() {
    int top = graph.add(List.of(with("password", "top")), List.of());
    int left = graph.add(List.of(with("topic", "plain")), List.of(top));
    int right = graph.add(List.of(with("password", "right")), List.of(top));
    graph.add(List.of(with("password", "elsewhere")), List.of(top));
    int join = graph.add(List.of(with("password", "join")), List.of(left, right));

    assertThat(SerializableUtils.clone(graph).reaching(join))
        .map(each -> each.path() + "=" + each.value())
        .containsExactly("/step1/password=join", "/step2/password=top", "/step3/password=right");
  }

  @Test
  void searchesOnceOnDemandAndLetsNoTextOutIfThatFails() {
    AtomicInteger searches = new AtomicInteger();
    StepSettings settings =
        StepSettings.onDemand(
            () -> {
              if (searches.incrementAndGet() == 1) {
                throw new IllegalArgumentException("Cannot deserialize");
              }
              return Map.of("password", "hunter2-long");
            });
    int first = graph.add(List.of(settings), List.of());
    ElementMasks own = new ElementMasks("First", graph, first);
    ElementMasks later = new ElementMasks("Later", graph, graph.add(List.of(), List.of(first)));
    assertThat(searches).hasValue(0);

    assertThatThrownBy(() -> own.hideIn("as hunter2-long")).hasMessage("Cannot deserialize");
    assertThat(own.hideIn("as hunter2-long")).doesNotContain("hunter2");
    assertThat(later.hideIn("as hunter2-long")).doesNotContain("hunter2");
    assertThat(searches).hasValue(2);
  }

  private static StepSettings with(String name, String value) {
    return StepSettings.of(Map.of(name, value));
  }
}
