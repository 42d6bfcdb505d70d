"""An unbounded stream, and a check that state sees each of its elements once."""

import os
import signal
import time

import apache_beam as beam
from apache_beam.io.restriction_trackers import OffsetRange, OffsetRestrictionTracker
from apache_beam.io.watermark_estimators import ManualWatermarkEstimator
from apache_beam.transforms import userstate, window
from apache_beam.typehints import KV
from apache_beam.utils.timestamp import Timestamp

KEYS = 5
COUNT = userstate.CombiningValueStateSpec("count", sum)


class Endless(beam.RestrictionProvider):
    def initial_restriction(self, _):
        return OffsetRange(0, 2**40)

    def create_tracker(self, restriction):
        return OffsetRestrictionTracker(restriction)

    def restriction_size(self, _, restriction):
        return restriction.size()

    def truncate(self, _, restriction):
        return None


class Numbers(beam.DoFn):
    """It never returns by itself, so the runner must cut it."""

    @beam.DoFn.unbounded_per_element()
    def process(
        self,
        _,
        tracker=beam.DoFn.RestrictionParam(Endless()),
        estimator=beam.DoFn.WatermarkEstimatorParam(ManualWatermarkEstimator.default_provider()),
    ):
        number = tracker.current_restriction().start
        while tracker.try_claim(number):
            estimator.set_watermark(Timestamp(number))
            yield window.TimestampedValue(number, number)
            number += 1
            time.sleep(0.005)


class CheckEachOnce(beam.DoFn):
    """Keys take turns, so a key's count tells its next number. One paired with 1 is right."""

    def process(self, pair, count=beam.DoFn.StateParam(COUNT)):
        count.add(1)
        beam.metrics.Metrics.counter("test", "seen").inc()
        yield pair[1], count.read() - pair[1] // KEYS


def checked_numbers(p):
    return (
        p
        | "Start" >> beam.Impulse()
        | "Numbers" >> beam.ParDo(Numbers())
        | "Key" >> beam.Map(lambda n: (n % KEYS, n)).with_output_types(KV[int, int])
        | "Check" >> beam.ParDo(CheckEachOnce())
    )


def strike_once(pair, signal_to_strike, marker, how):
    """Does something to the first worker that finds the signal, which is a file."""
    if os.path.exists(signal_to_strike) and not os.path.exists(marker):
        with open(marker, "w") as file:
            file.write(str(os.getpid()))
        if how == "raise":
            raise RuntimeError("struck")
        if how == "loop":
            time.sleep(3600)
        os.kill(os.getpid(), getattr(signal, how))
    return pair
