"""A change to what a job reads takes effect or is refused, and an unchanged job resumes."""

import time
import uuid

import apache_beam as beam
import pytest
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from support import append_line, committed, eventually, lines_of, pipeline

from strobe_beam._sources import describe_sources


def note(_, rate, path):
    beam.metrics.Metrics.counter("test", "seen").inc()
    append_line(rate, path)


def start(tmp_path, rate=2, pattern="a*"):
    p = pipeline("--streaming", f"--checkpoint_location={tmp_path / 'checkpoint'}")
    _ = p | "Files" >> beam.io.ReadFromText(str(tmp_path / pattern))
    rates = beam.pvalue.AsSingleton(p | "Rate" >> beam.Create([rate]))
    ticks = p | PeriodicImpulse(time.time(), time.time() + 3600, fire_interval=0.1)
    _ = ticks | beam.Map(note, rates, str(tmp_path / "output"))
    return p.run()


def run_until_committed(result):
    try:
        eventually(lambda: committed(result, "seen") > 0)
    finally:
        result.cancel()
    assert result.wait_until_finish() == "CANCELLED"


def test_a_new_side_input_takes_effect_and_a_new_pattern_is_refused(tmp_path):
    (tmp_path / "a").write_text("line\n")
    (tmp_path / "b").write_text("line\n")
    run_until_committed(start(tmp_path))
    assert lines_of(tmp_path / "output")[-1] == "2"

    run_until_committed(start(tmp_path, rate=100))
    assert lines_of(tmp_path / "output")[-1] == "100"

    with pytest.raises(ValueError, match=r'"Files/.*has changed in "source._pattern'):
        start(tmp_path, rate=100, pattern="b*").cancel()


def description_of(values):
    p = beam.Pipeline()
    _ = p | "Values" >> beam.Create(values)
    describe_sources(p)
    return p.transforms_stack[0].parts[0].parts[0].annotations


def test_the_values_of_a_create_count_but_not_their_order():
    assert description_of(["a", "b"]) == description_of(["b", "a"])
    assert description_of(["a", "a", "b"]) != description_of(["a", "b", "b"])


def test_a_random_id_counts_only_within_a_path():
    one, other = uuid.uuid4(), uuid.uuid4()
    assert description_of([f"run-{one}"]) == description_of([f"run-{other}"])
    assert description_of([f"/data/{one}/*"]) != description_of([f"/data/{other}/*"])
