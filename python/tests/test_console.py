"""The console looks inside a Python job as far as the engine can see."""

import json
import socket
import urllib.error
import urllib.request

import apache_beam as beam
from streams import KEYS, checked_numbers
from support import eventually, pipeline


def test_time_hot_keys_stacks_and_samples():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def ask(route, method="GET"):
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/api/v1/{route}",
            headers={"Authorization": "Bearer right"},
            method=method,
        )
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    def hot_keys():
        try:
            return {each["key"] for step in ask("hot-keys")[:1] for each in step["keys"]}
        except urllib.error.URLError:
            return None  # The job is still starting.

    def worker_has_time():
        shares = [share for stage in ask("time") for share in stage["shares"]]
        return any(each["kind"] == "worker" and each["share"] > 0 for each in shares)

    def sample(step):
        """Asks again if the machine was so busy that a coder seemed to hang."""
        for _ in range(10):
            element = ask(f"sample?step={step}&count=1&seconds=60", "POST")[0]
            if "its coder took more than" not in str(element):
                break
        return element

    p = pipeline("--streaming", f"--console_port={port}", "--console_token=right")
    _ = checked_numbers(p) | "Untyped" >> beam.Map(lambda pair: {pair}) | beam.Reshuffle()
    result = p.run()
    try:
        eventually(lambda: hot_keys() == set(range(KEYS)))
        eventually(worker_has_time)
        stacks = ask("flame?seconds=1", "POST")
        assert all("worker" in s["frames"][0] for s in stacks if s["transform"] == "Check")

        pair = sample("Numbers")["value"]
        assert pair["key"] == pair["value"] % KEYS
        assert any("Base64" in note for note in sample("Check")["notes"])
    finally:
        result.cancel()
