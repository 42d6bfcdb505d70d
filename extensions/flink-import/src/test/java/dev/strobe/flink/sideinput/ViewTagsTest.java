package dev.strobe.flink.sideinput;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.values.TupleTag;
import org.junit.jupiter.api.Test;

class ViewTagsTest {
  private static final List<Long> NUMBERS =
      Stream.generate(new Random(0)::nextLong).limit(20).toList();

  private static String saved(int place) {
    return "View.<init>:1931#" + Long.toHexString(NUMBERS.get(place));
  }

  private static String current(int place) {
    return "View.<init>:1935#" + Long.toHexString(NUMBERS.get(place));
  }

  @Test
  void pairsViewsInTheOrderOfTheirMakingThoughTheNumbersHaveShifted() {
    assertThat(
            ViewTags.pair(
                Set.of(saved(2), saved(5), saved(8)),
                Set.of(current(5), current(8), current(11)),
                (a, b) -> true))
        .contains(Map.of(saved(2), current(5), saved(5), current(8), saved(8), current(11)));
  }

  @Test
  void knowsTheOrderOfBeamsOwnTags() {
    List<String> tags = Stream.generate(() -> new TupleTag<>().getId()).limit(8).toList();
    Set<String> saved =
        Set.of(saved(0), saved(1), saved(2), saved(3), saved(4), saved(5), saved(6), saved(7));

    Map<String, String> pairs =
        ViewTags.pair(saved, Set.copyOf(tags), (a, b) -> true).orElseThrow();

    assertThat(Stream.of(0, 1, 2, 3, 4, 5, 6, 7).map(place -> pairs.get(saved(place))))
        .isEqualTo(tags);
  }

  @Test
  void findsAViewAmongSeveralByItsTypeOrItsNumber() {
    Set<String> views = Set.of(current(3), current(6));

    assertThat(ViewTags.pair(Set.of(saved(3)), views, (old, tag) -> tag.equals(current(6))))
        .contains(Map.of(saved(3), current(6)));
    assertThat(ViewTags.pair(Set.of(saved(6)), views, (old, tag) -> true))
        .contains(Map.of(saved(6), current(6)));
  }

  @Test
  void doesNotGuess() {
    assertThat(ViewTags.pair(Set.of(saved(4)), Set.of(current(3), current(6)), (a, b) -> true))
        .isEmpty();
  }
}
