import time

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from strobe_beam import StrobeRunner

BOTH_MODES = ["--execution_mode=REAL_TIME", "--execution_mode=MICRO_BATCH"]
IN_PROCESSES = [
    "--environment_type=PROCESS",
    "--environment_options=process_command=strobe-python-worker",
]


def pipeline(*flags):
    return beam.Pipeline(StrobeRunner(), PipelineOptions(["--parallelism=2", *flags]))


def eventually(condition):
    """Only a failing test waits long."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def committed(result, counter):
    assert result.state != "FAILED"
    found = result.metrics().query(beam.metrics.MetricsFilter().with_name(counter))["counters"]
    return sum(each.committed or 0 for each in found)


def append_line(element, path):
    with open(path, "a") as file:
        file.write(f"{element}\n")


def lines_of(path):
    return path.read_text().splitlines() if path.exists() else []
