"""The console looks inside a Python job as far as the engine can see."""

import json
import socket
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

    def sample(step):
        return ask(f"sample?step={step}&count=1&seconds=60", "POST")[0]

    p = pipeline("--streaming", f"--console_port={port}", "--console_token=right")
    _ = checked_numbers(p) | "Untyped" >> beam.Map(lambda pair: {pair}) | beam.Reshuffle()
    result = p.run()
    try:
        eventually(lambda: ask("hot-keys") and len(ask("hot-keys")[0]["keys"]) == KEYS)
        assert {each["key"] for each in ask("hot-keys")[0]["keys"]} == set(range(KEYS))
        shares = [share for stage in ask("time") for share in stage["shares"]]
        assert any(each["kind"] == "worker" and each["share"] > 0 for each in shares)
        stacks = ask("flame?seconds=1", "POST")
        assert all("worker" in s["frames"][0] for s in stacks if s["transform"] == "Check")

        pair = sample("Numbers")["value"]
        assert pair["key"] == pair["value"] % KEYS
        assert any("Base64" in note for note in sample("Check")["notes"])
    finally:
        result.cancel()
