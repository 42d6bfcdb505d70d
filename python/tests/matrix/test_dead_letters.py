"""Elements and timers on which a Python DoFn raises."""

import json
import os
import subprocess
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.transforms import userstate
from apache_beam.transforms.timeutil import TimeDomain
from apache_beam.typehints import KV
from streams import Numbers
from support import BOTH_MODES, append_line, committed, eventually, lines_of, pipeline

STROBE = Path(__file__).parents[3] / "bin" / "strobe"
SEEN = userstate.BagStateSpec("seen", beam.coders.VarIntCoder())
FIRED = userstate.BagStateSpec("fired", beam.coders.VarIntCoder())
LATER = userstate.TimerSpec("later", TimeDomain.WATERMARK)


def check(number, bad, mended):
    if number == bad and not os.path.exists(mended):
        raise ValueError("bad") if bad % 2 else RuntimeError("odd")


def parse(number, mended):
    yield number % 3, number
    check(number, 10, mended)


class Tally(beam.DoFn):
    """Each call has all of its effects before it may raise."""

    def __init__(self, mended):
        self.mended = mended

    def process(
        self,
        pair,
        seen=beam.DoFn.StateParam(SEEN),
        later=beam.DoFn.TimerParam(LATER),
    ):
        seen.add(pair[1])
        later.set(pair[1] + 1, dynamic_timer_tag=str(pair[1]))
        beam.metrics.Metrics.counter("test", "calls").inc()
        yield f"element {pair[1]} {list(seen.read()).count(pair[1])}"
        check(pair[1], 21, self.mended)

    @userstate.on_timer(LATER)
    def fire(self, tag=beam.DoFn.DynamicTimerTagParam, fired=beam.DoFn.StateParam(FIRED)):
        fired.add(int(tag))
        yield f"timer {tag} {list(fired.read()).count(int(tag))}"
        check(int(tag), 33, self.mended)


def tally(numbers, folder):
    mended = str(folder / "mended")
    _ = (
        numbers
        | "Below" >> beam.Filter(lambda n: n < 150)
        | "Shuffle" >> beam.Reshuffle()
        | "Parse" >> beam.FlatMap(parse, mended).with_output_types(KV[int, int])
        | "Tally" >> beam.ParDo(Tally(mended))
        | "Stable" >> beam.Reshuffle()
        | "Write" >> beam.Map(append_line, str(folder / "output"))
    )


def lines_without(elements, timers):
    return {f"element {n} 1" for n in range(150) if n not in elements} | {
        f"timer {n} 1" for n in range(150) if n not in elements + timers
    }


def dead_letters(*arguments):
    command = [STROBE, "dead-letters", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def with_checkpoint(folder, *flags):
    return pipeline(f"--checkpoint_location={folder / 'checkpoint'}", *flags)


def stream_until(folder, mode, expected):
    p = with_checkpoint(folder, "--streaming", mode, "--max_dead_letters=3")
    tally(p | beam.Impulse() | "Numbers" >> beam.ParDo(Numbers()), folder)
    result = p.run()
    try:
        eventually(lambda: expected <= set(lines_of(folder / "output")) or result.state == "FAILED")
        calls = committed(result, "calls")
    finally:
        result.cancel()
    assert set(lines_of(folder / "output")) == expected
    return calls


def test_a_stream_sets_calls_aside_without_a_trace_and_takes_them_back(tmp_path):
    assert stream_until(tmp_path, BOTH_MODES[0], lines_without([10, 21], [33])) == 148

    (tmp_path / "mended").touch()
    dead_letters("feed-back", tmp_path / "checkpoint", "--all", "--apply", "--take-over")
    stream_until(tmp_path, BOTH_MODES[1], lines_without([], []))


def test_a_batch_job_does_too(tmp_path):
    with with_checkpoint(tmp_path, "--max_dead_letters=3") as p:
        tally(p | beam.Create(range(150)), tmp_path)

    assert set(lines_of(tmp_path / "output")) == lines_without([10, 21], [33])
    letters = dead_letters("export", tmp_path / "checkpoint").splitlines()
    assert sorted(json.loads(each)["call"] for each in letters) == ["element", "element", "timer"]


class Describe(beam.DoFn):
    def __init__(self):
        self.password = "hunter2-secret"

    def process(self, number):
        yield f"{number} {self.password}"


def connect(login):
    if login.startswith("3 "):
        raise ValueError(login)


def test_a_letter_holds_no_secret_and_is_not_replayed(tmp_path):
    with with_checkpoint(tmp_path, "--max_dead_letters=1") as p:
        logins = p | beam.Create(range(60)) | beam.ParDo(Describe()).with_output_types(str)
        _ = logins | beam.Reshuffle() | beam.Map(connect)

    letter = dead_letters("export", tmp_path / "checkpoint")
    assert "~secret." in letter
    assert '"ValueError"' in letter
    assert "hunter2" not in letter
    command = [STROBE, "replay", tmp_path / "checkpoint", "--letter", json.loads(letter)["id"]]
    replay = subprocess.run(command, check=False, capture_output=True, text=True)
    assert "such as Python's, cannot be replayed" in replay.stderr


def test_a_splittable_dofn_says_that_it_cannot_be_set_aside(tmp_path):
    p = with_checkpoint(tmp_path, "--streaming", "--max_dead_letters=1", "--max_restarts=0")
    _ = p | beam.Impulse() | beam.ParDo(Numbers()) | beam.Map(lambda _: int("bad"))
    with pytest.raises(Exception, match="cannot be set aside as a dead letter"):
        p.run().wait_until_finish()


def test_a_call_on_an_impulse_makes_no_letter(tmp_path):
    with (
        pytest.raises(Exception, match="ValueError"),
        with_checkpoint(tmp_path, "--max_dead_letters=1", "--max_restarts=0") as p,
    ):
        _ = p | beam.Impulse() | beam.Map(lambda _: int("bad"))


def puzzled(number):
    raise RuntimeError(number)


def test_a_lone_call_with_an_unknown_exception_fails_the_job_with_advice(tmp_path):
    with (
        pytest.raises(Exception, match=r"(?s)RuntimeError.*was not set aside.*a ValueError"),
        with_checkpoint(tmp_path, "--max_dead_letters=1", "--max_restarts=0") as p,
    ):
        _ = p | beam.Create([1, 2]) | beam.Reshuffle() | beam.Map(puzzled)


def unreachable(number):
    if number > 5:
        raise ValueError("no answer") from ConnectionRefusedError()


def test_an_outage_makes_no_letter(tmp_path):
    with (
        pytest.raises(Exception, match="ConnectionRefusedError"),
        with_checkpoint(tmp_path, "--max_dead_letters=100") as p,
    ):
        _ = p | beam.Create(range(10)) | beam.Map(unreachable)
