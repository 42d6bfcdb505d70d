package dev.strobe.operators.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.operators.layout.Fingerprint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.options.ValueProvider.NestedValueProvider;
import org.apache.beam.sdk.options.ValueProvider.StaticValueProvider;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What counts as a change to a job's input. */
class SourceSettingsTest {
  /** {@code Map.of} and {@code Set.of} have another order in each JVM. */
  @ParameterizedTest
  @ValueSource(ints = {3, 40})
  void theElementsOfACreateCountButNotTheirOrder(int size) {
    List<KV<String, Integer>> rates =
        new ArrayList<>(IntStream.range(0, size).mapToObj(n -> KV.of("rate " + n, n)).toList());
    Fingerprint before = SourceSettings.ofElements(rates);

    Collections.reverse(rates);
    assertThat(before.differencesTo(SourceSettings.ofElements(rates))).isEmpty();

    rates.set(0, rates.get(1));
    assertThat(before.differencesTo(SourceSettings.ofElements(rates))).isNotEmpty();
  }

  @Test
  void aFixedTimeKeepsItsDigestAsItGrowsOld() {
    for (int days : new int[] {1, 1000}) {
      Instant time = Instant.now().minus(Duration.standardDays(days));

      assertThat(SourceSettings.ofDoFn(new QueryFn(time, ""), false).settings())
          .hasEntrySatisfying(
              "query",
              setting ->
                  assertThat(setting.digest())
                      .isEqualTo(Fingerprint.digest(Long.toString(time.getMillis()))));
    }
  }

  @Test
  void aProviderIsComparedWithoutBeingCalled() {
    Fingerprint before = withProviders("select 1");

    assertThat(before.differencesTo(withProviders("select 1"))).isEmpty();
    assertThat(before.differencesTo(withProviders("select 2"))).containsExactly("query.value");
  }

  private static Fingerprint withProviders(String query) {
    return SourceSettings.ofDoFn(
        new QueryFn(
            NestedValueProvider.of(StaticValueProvider.of(query), String::strip),
            NestedValueProvider.of(StaticValueProvider.of("vault/1"), SourceSettingsTest::fetch)),
        false);
  }

  private static String fetch(String name) {
    throw new IllegalStateException("Only workers may fetch " + name);
  }

  static final class QueryFn extends DoFn<Void, String> {
    final Object query;
    final Object password;

    QueryFn(Object query, Object password) {
      this.query = query;
      this.password = password;
    }

    @ProcessElement
    public void process() {}
  }
}
