package dev.strobe.validation.model;

import static dev.strobe.validation.support.Times.tenSecondWindows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.validation.support.Feed;
import dev.strobe.validation.support.InBothModes;
import dev.strobe.validation.support.Job;
import dev.strobe.validation.support.Recording;
import dev.strobe.validation.support.Times;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.joda.time.Duration;

class SourceTest {
  @InBothModes
  void aFinishedBranchReleasesItsWatermarkAndCommitsGoOn(Job job) {
    Recording<Long> counts = new Recording<>();
    job.withCheckpoint()
        .start(
            pipeline -> {
              PCollection<Long> finite =
                  pipeline.apply(Create.timestamped(List.of(-1L, -2L, -3L), List.of(0L, 0L, 0L)));
              PCollection<Long> endless =
                  pipeline.apply(
                      GenerateSequence.from(0)
                          .withRate(1, Duration.millis(5))
                          .withTimestampFn(Times::second));
              counts.collectCommitted(
                  PCollectionList.of(finite)
                      .and(endless)
                      .apply(Flatten.pCollections())
                      .apply(tenSecondWindows())
                      .apply(Combine.globally(Count.<Long>combineFn()).withoutDefaults()));
            });

    job.await(() -> assertThat(counts.items()).contains(13L));
    int windowsSoFar = counts.items().size();
    job.await(() -> assertThat(counts.items()).hasSizeGreaterThan(windowsSoFar + 3));

    assertThat(counts.items()).containsOnly(13L, 10L).containsOnlyOnce(13L);
  }

  @InBothModes
  void aSourceThatAsksForItHasItsDuplicatesDroppedAcrossARestart(Job job) {
    Feed<Integer> feed = Feed.ofIntegers();
    Recording<Integer> values = new Recording<>();
    IntStream.range(0, 10_000).forEach(value -> feed.add(value / 2));
    job.withCheckpoint()
        .withTinyMemory()
        .start(pipeline -> values.collect(pipeline.apply(feed.readDeduplicated())));

    job.with("--parallelism=3").restartAfterCommitting(feed);
    IntStream.range(0, 6_000).forEach(feed::add);
    feed.finish();
    job.awaitDone();

    assertThat(values.items().stream().sorted().toList())
        .isEqualTo(IntStream.range(0, 6_000).boxed().toList());
  }
}
