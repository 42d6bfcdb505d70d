package dev.strobe.validation.simulation;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.validation.simulation.Poison.Place;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.TimerMap;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * The branch of a job that meets poison records. Each call writes, sets timers and emits before it
 * may throw, so any trace of a failed call shows in the output.
 */
final class PoisonFns {
  private PoisonFns() {}

  /** One path has only the global window, and takes any letter back. The other's windows expire. */
  static PCollection<String> linesOf(PCollection<KV<Integer, Long>> input) {
    PCollection<KV<Integer, Long>> parsed =
        input.apply(Place.PARSE.name(), ParDo.of(new Pass(Place.PARSE)));
    PCollection<KV<Integer, Long>> checked =
        input.apply(Place.CHECK.name(), ParDo.of(new Pass(Place.CHECK)));
    return PCollectionList.of(parsed.apply("Parsed", ParDo.of(new Name(Place.PARSE))))
        .and(parsed.apply(Place.TALLY.name(), ParDo.of(new Tally())))
        .and(checked.apply("Checked", ParDo.of(new Name(Place.CHECK))))
        .and(
            Segment.FIXED_SUM
                .applyTo(checked)
                .apply("Sums", ParDo.of(new Plans.Describe("window"))))
        .apply(Flatten.pCollections());
  }

  static String passed(Place place, long number) {
    return "passed " + place + " " + number;
  }

  static String echo(long number) {
    return "echo of " + number;
  }

  static String tally(int key, long entered, long fired) {
    return "tally of " + key + ": " + entered + " entered, " + fired + " fired";
  }

  /** Spreads the numbers, so that no wrong set of them has the right sum. */
  static long weightOf(long number) {
    return (number + 1) * (number + 1) * 0x9E3779B97F4A7C15L;
  }

  static final class Pass extends DoFn<KV<Integer, Long>, KV<Integer, Long>> {
    private final Place place;

    Pass(Place place) {
      this.place = place;
    }

    @ProcessElement
    public void process(@Element KV<Integer, Long> pair, OutputReceiver<KV<Integer, Long>> out) {
      out.output(pair);
      Environment.current().poison.mayFail(place, pair.getValue());
    }
  }

  static final class Name extends DoFn<KV<Integer, Long>, String> {
    private final Place place;

    Name(Place place) {
      this.place = place;
    }

    @ProcessElement
    public void process(@Element KV<Integer, Long> pair, OutputReceiver<String> out) {
      out.output(passed(place, pair.getValue()));
    }
  }

  /** Each element sets a timer, which sets another. */
  static final class Tally extends DoFn<KV<Integer, Long>, String> {
    @StateId("entered")
    final StateSpec<BagState<Long>> enteredSpec = StateSpecs.bag();

    @StateId("fired")
    final StateSpec<ValueState<Long>> firedSpec = StateSpecs.value();

    @TimerFamily("first")
    final TimerSpec firstSpec = TimerSpecs.timerMap(TimeDomain.EVENT_TIME);

    @TimerFamily("echo")
    final TimerSpec echoSpec = TimerSpecs.timerMap(TimeDomain.EVENT_TIME);

    @ProcessElement
    public void process(
        @Element KV<Integer, Long> pair,
        @Timestamp Instant time,
        @StateId("entered") BagState<Long> entered,
        @TimerFamily("first") TimerMap first,
        OutputReceiver<String> out) {
      entered.add(pair.getValue());
      first.set(pair.getValue().toString(), time.plus(Duration.millis(30)));
      out.output(passed(Place.TALLY, pair.getValue()));
      Environment.current().poison.mayFail(Place.TALLY, pair.getValue());
    }

    @OnTimerFamily("first")
    public void fire(
        @TimerId String id,
        @Timestamp Instant time,
        @StateId("fired") ValueState<Long> fired,
        @TimerFamily("echo") TimerMap echo,
        OutputReceiver<String> out) {
      long number = Long.parseLong(id);
      fired.write(requireNonNullElse(fired.read(), 0L) + weightOf(number));
      echo.set(id, time.plus(Duration.millis(30)));
      out.output(passed(Place.TIMER, number));
      Environment.current().poison.mayFail(Place.TIMER, number);
    }

    @OnTimerFamily("echo")
    public void repeat(@TimerId String id, OutputReceiver<String> out) {
      out.output(echo(Long.parseLong(id)));
    }

    @OnWindowExpiration
    public void report(
        @Key Integer key,
        @StateId("entered") BagState<Long> entered,
        @StateId("fired") ValueState<Long> fired,
        OutputReceiver<String> out) {
      long weight =
          StreamSupport.stream(entered.read().spliterator(), false)
              .mapToLong(PoisonFns::weightOf)
              .sum();
      // A key whose only element was poison may have no state at all.
      if (weight != 0 || fired.read() != null) {
        out.output(tally(key, weight, requireNonNullElse(fired.read(), 0L)));
      }
    }
  }
}
