"""A Python job that hangs or keeps failing is never shown as healthy."""

import json
import os
import re
import socket
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import apache_beam as beam
import pytest
from streams import Numbers, checked_numbers
from support import eventually, pipeline

from strobe_beam import _server


@pytest.fixture(scope="module", autouse=True)
def impatient_server():
    """Has this file's jobs run on a server to which 3 seconds are a stall."""
    with pytest.MonkeyPatch.context() as patch:
        options = os.environ.get("JAVA_OPTS", "")
        patch.setenv("JAVA_OPTS", f"{options} -Dstrobe.stallWarningMillis=3000")
        server = _server.JobServer()
        patch.setattr(_server, "_shared", server)
        yield
        server.stop()


def hang_while(element, signal):
    while os.path.exists(signal):
        time.sleep(0.05)
    return element


def fail_while(element, signal):
    if os.path.exists(signal):
        raise ConnectionError("down")
    return element


@contextmanager
def console_of(build, folder):
    """Yields a function that returns a route's status and text."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def ask(route, method="GET"):
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/{route}",
            headers={"Authorization": "Bearer right"},
            method=method,
        )
        try:
            with urllib.request.urlopen(request, timeout=30) as reply:
                return reply.status, reply.read().decode().strip()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode().strip()

    p = pipeline(
        "--streaming",
        f"--checkpoint_location={folder / 'checkpoint'}",
        f"--console_port={port}",
        "--console_token=right",
        "--max_restarts=1000",
    )
    build(p)
    result = p.run()
    try:
        eventually(lambda: ask("readyz") == (200, "HEALTHY"))
        yield ask
    finally:
        (folder / "signal").unlink(missing_ok=True)
        result.cancel()


def summary_of(ask):
    return json.loads(ask("api/v1/job")[1])["health"]["summary"]


def assert_inside_views_answer(ask):
    for route in ("time", "hot-keys", "steps"):
        assert ask(f"api/v1/{route}")[0] == 200, route
    for route in ("flame?seconds=1", "sample?step=Numbers&count=1&seconds=1"):
        assert ask(f"api/v1/{route}", "POST")[0] == 200, route


def fused_with_the_source(p):
    return p | beam.Impulse() | "Numbers" >> beam.ParDo(Numbers())


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        (checked_numbers, r'"Map.hang_while." has made no progress .* in a call to its worker'),
        (fused_with_the_source, '"Numbers" has made no progress in its worker'),
    ],
)
def test_a_hung_dofn_stalls_the_job(tmp_path, source, sentence):
    signal = tmp_path / "signal"
    with console_of(lambda p: source(p) | beam.Map(hang_while, str(signal)), tmp_path) as ask:
        signal.touch()
        eventually(lambda: ask("readyz") == (503, "STALLED"))
        assert_inside_views_answer(ask)
        assert ask("readyz") == (503, "STALLED")
        assert ask("healthz") == (200, "STALLED")
        assert re.search(sentence, summary_of(ask))


def test_a_crash_loop_is_never_healthy(tmp_path):
    signal = tmp_path / "signal"
    with console_of(
        lambda p: checked_numbers(p) | beam.Map(fail_while, str(signal)), tmp_path
    ) as ask:
        signal.touch()
        eventually(lambda: ask("readyz") == (503, "FAILING"))

        def has_looped():
            assert ask("readyz") == (503, "FAILING")
            return "it has restarted 3 times" in summary_of(ask)

        eventually(has_looped)
        assert_inside_views_answer(ask)
        assert ask("healthz") == (200, "FAILING")
        assert 'ConnectionError in "Map(fail_while)"' in summary_of(ask)
