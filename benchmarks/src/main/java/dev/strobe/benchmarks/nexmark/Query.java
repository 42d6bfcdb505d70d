package dev.strobe.benchmarks.nexmark;

import dev.strobe.benchmarks.job.RecordResults;
import org.apache.beam.sdk.nexmark.NexmarkConfiguration;
import org.apache.beam.sdk.nexmark.model.Event;
import org.apache.beam.sdk.nexmark.queries.Query0;
import org.apache.beam.sdk.nexmark.queries.Query1;
import org.apache.beam.sdk.nexmark.queries.Query11;
import org.apache.beam.sdk.nexmark.queries.Query12;
import org.apache.beam.sdk.nexmark.queries.Query2;
import org.apache.beam.sdk.nexmark.queries.Query3;
import org.apache.beam.sdk.nexmark.queries.Query4;
import org.apache.beam.sdk.nexmark.queries.Query5;
import org.apache.beam.sdk.nexmark.queries.Query7;
import org.apache.beam.sdk.nexmark.queries.Query8;
import org.apache.beam.sdk.values.PCollection;

/**
 * The Nexmark queries that are measured. Their sizes give Flink's runner about ten seconds of work
 * on two cores, or more where a faster engine would otherwise finish between two commits.
 */
public enum Query {
  Q0(6_000, 3_000),
  Q1(7_000, 4_000),
  Q2(7_000, 4_000),
  Q3(6_000, 2_000),
  Q4(1_500, 400),
  Q5(4_000, 1_500),
  Q7(3_000, 1_000),
  Q8(5_000, 2_000),
  Q11(3_500, 600),
  Q12(6_000, 1_500);

  private final long streamingThousands;
  private final long batchThousands;

  Query(long streamingThousands, long batchThousands) {
    this.streamingThousands = streamingThousands;
    this.batchThousands = batchThousands;
  }

  long defaultEvents(boolean streaming) {
    return 1000 * (streaming ? streamingThousands : batchThousands);
  }

  /** Applies Beam's implementation of the query, and records its results. */
  void applyTo(PCollection<Event> events) {
    NexmarkConfiguration settings = Events.configuration();
    switch (this) {
      case Q0 -> RecordResults.of(events.apply(new Query0()), Digests::event);
      case Q1 -> RecordResults.of(events.apply(new Query1(settings)), Digests::bid);
      case Q2 -> recordTimedValues(events.apply(new Query2(settings)));
      case Q3 -> RecordResults.of(events.apply(new Query3(settings)), Digests::valueAlone);
      case Q4 -> recordTimedValues(events.apply(new Query4(settings)));
      case Q5 -> recordTimedValues(events.apply(new Query5(settings)));
      case Q7 -> RecordResults.of(events.apply(new Query7(settings)), Digests::bid);
      case Q8 -> recordTimedValues(events.apply(new Query8(settings)));
      case Q11 -> recordTimedValues(events.apply(new Query11(settings)));
      case Q12 -> RecordResults.of(events.apply(new Query12(settings)), Digests::bidsPerBidder);
    }
  }

  /** One method reference for all types: several in one class deserialize as the first of them. */
  private static <T> void recordTimedValues(PCollection<T> results) {
    RecordResults.of(results, Digests::timedValue);
  }

  /** The query's number. */
  @Override
  public String toString() {
    return name().substring(1);
  }
}
