package dev.strobe.benchmarks.nexmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.benchmarks.job.Digest;
import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Run;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.nexmark.model.BidsPerSession;
import org.junit.jupiter.api.Test;

class NexmarkTest {
  @Test
  void generatorsShareOutEveryEvent() {
    for (long events : List.of(1L, 1001L)) {
      assertThat(Events.generators(events).stream().mapToLong(each -> each.maxEvents).sum())
          .isEqualTo(events);
    }
  }

  @Test
  void bidsPerBidderAgreeHoweverPanesAreCut() {
    assertThat(pane(7, 2).plus(pane(7, 3)))
        .isEqualTo(pane(7, 5))
        .isNotEqualTo(pane(7, 2).plus(pane(8, 3)));
  }

  @Test
  void aSpeedUpIsOverTheBestPeerAndNeedsThemAll() {
    var runs = Map.of(Engine.STROBE, took(1), Engine.FLINK, took(4), Engine.SPARK, took(2));
    var complete = new QueryResult(Query.Q0, 1000, List.of(Engine.FLINK, Engine.SPARK), runs);
    var partial =
        new QueryResult(Query.Q0, 1000, List.of(Engine.FLINK, Engine.SPARK_DATASET), runs);

    assertThat(complete.speedUp(Engine.STROBE)).isEqualTo(2);
    assertThat(partial.speedUp(Engine.STROBE)).isNaN();
  }

  private static Digest pane(long bidder, long bids) {
    return Digests.bidsPerBidder(new BidsPerSession(bidder, bids), 0);
  }

  private static List<Run> took(double seconds) {
    return List.of(new Run(seconds, Digest.EMPTY));
  }
}
