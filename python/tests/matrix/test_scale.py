"""A Python job changes its parallelism and mode in place, and keeps its workers."""

import json
import os
import socket
import urllib.request

import apache_beam as beam
from streams import checked_numbers
from support import IN_PROCESSES, append_line, eventually, lines_of, pipeline


def test_state_is_kept_and_nothing_repeats(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def scale(query):
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/api/v1/scale?{query}",
            headers={"Authorization": "Bearer right"},
            method="POST",
        )
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    def await_more_output():
        enough = len(lines_of(output)) + 30
        eventually(lambda: len(lines_of(output)) >= enough)

    output = tmp_path / "output"
    p = pipeline(
        "--streaming",
        *IN_PROCESSES,
        f"--checkpoint_location={tmp_path / 'checkpoint'}",
        f"--console_port={port}",
        "--console_token=right",
        "--max_restarts=0",
        "--sdk_worker_parallelism=3",
    )
    _ = (
        checked_numbers(p)
        | beam.MapTuple(lambda number, times: f"{number} {times} {os.getpid()}")
        | beam.Map(append_line, str(output))
    )
    result = p.run()
    try:
        for parallelism, mode in [(3, "real-time"), (1, "micro-batch"), (2, "real-time")]:
            await_more_output()
            done = scale(f"parallelism={parallelism}&mode={mode}")
            assert done["to"] == {"parallelism": parallelism, "mode": mode}
        await_more_output()
    finally:
        result.cancel()

    numbers, times, workers = zip(*(line.split() for line in lines_of(output)), strict=True)
    assert len(set(numbers)) == len(numbers)
    assert set(times) == {"1"}
    assert len(set(workers)) <= 3
