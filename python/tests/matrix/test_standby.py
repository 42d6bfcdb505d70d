"""Python programs, each with its own job server, that take a job over from one another."""

import os
import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from ast import literal_eval
from collections import Counter
from contextlib import ExitStack

from scripts import TESTS
from support import eventually, lines_of

JOB = """
import os, sys, time
import apache_beam as beam
from streams import checked_numbers
from support import append_line, pipeline

class Note(beam.DoFn):
    def setup(self):
        append_line(os.getpid(), "setups")

    def process(self, pair):
        append_line((os.getpid(), *pair, time.time()), "output")

with pipeline("--streaming", "--standby", "--checkpoint_location=checkpoint", *sys.argv[1:]) as p:
    checked_numbers(p) | beam.ParDo(Note())
"""


def is_ready(port):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/readyz", timeout=30):
            return True
    except (urllib.error.URLError, ConnectionError):
        return False


def start(folder, stack):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [sys.executable, "job.py", f"--console_port={port}"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": os.pathsep.join([str(TESTS), str(TESTS.parent)])},
    )
    stack.callback(process.wait)
    stack.callback(process.terminate)
    eventually(lambda: process.poll() is not None or is_ready(port))
    assert process.poll() is None
    return process


def test_standbys_take_over_after_sigterm_and_after_a_kill(tmp_path):
    (tmp_path / "job.py").write_text(JOB)

    def output():
        """Each line has a process, a number, 1 if the state has counted it once, and a time."""
        return [literal_eval(line) for line in lines_of(tmp_path / "output") if line[-1] == ")"]

    def await_output_of(process):
        eventually(lambda: sum(line[0] == process.pid for line in output()) > 100)

    def await_takeover(old, new):
        await_output_of(new)
        times = [[line[3] for line in output() if line[0] == each.pid] for each in (old, new)]
        print(f"The output paused for {min(times[1]) - max(times[0]):.2f} s")

    with ExitStack() as stack:
        first = start(tmp_path, stack)
        await_output_of(first)
        second = start(tmp_path, stack)
        assert set(lines_of(tmp_path / "setups")) == {str(first.pid)}

        first.terminate()
        assert first.wait(60) == -signal.SIGTERM
        await_takeover(first, second)
        assert set(Counter(line[1] for line in output()).values()) == {1}

        third = start(tmp_path, stack)
        second.kill()
        await_takeover(second, third)

    numbers = {line[1] for line in output()}
    assert numbers == set(range(len(numbers)))
    assert {line[2] for line in output()} == {1}
