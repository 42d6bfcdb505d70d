"""Sums events by key in fixed windows on a job server, checks the sums, and prints the seconds."""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms.window import FixedWindows, TimestampedValue
from apache_beam.typehints import KV

from strobe_beam._worker import boot_script

BLOCK = 1000
KEYS = 1000
WINDOW_SECONDS = 10
EVENTS_PER_SECOND = 10_000


def event(number: int) -> tuple[int, int, int]:
    """Its second, key and value."""
    return number // EVENTS_PER_SECOND, number * 7919 % KEYS, number % 100


def generate(block: int, folder: str) -> Iterator[Any]:
    with Path(folder, "starts").open("a") as starts:
        starts.write(f"{time.time()}\n")
    for number in range(block * BLOCK, (block + 1) * BLOCK):
        second, key, value = event(number)
        yield TimestampedValue((key, value), second)


class Record(beam.DoFn):
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def start_bundle(self) -> None:
        self.lines: list[str] = []

    def process(self, total: Any, window: Any = beam.DoFn.WindowParam) -> None:
        self.lines.append(f"{time.time()} {int(window.start)} {total[0]} {total[1]}\n")

    def finish_bundle(self) -> None:
        with Path(self.folder, "sums").open("ab", buffering=0) as sums:
            sums.write("".join(self.lines).encode())


def expected(blocks: int) -> list[list[int]]:
    sums: Counter[tuple[int, int]] = Counter()
    for second, key, value in map(event, range(blocks * BLOCK)):
        sums[second - second % WINDOW_SECONDS, key] += value
    return sorted([*place, total] for place, total in sums.items())


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--events", type=int, required=True)
    parser.add_argument("--folder", required=True)
    own, flags = parser.parse_known_args()
    blocks = max(1, own.events // BLOCK)
    options = PipelineOptions(
        [
            "--runner=PortableRunner",
            "--streaming",
            "--save_main_session",
            "--environment_type=PROCESS",
            f"--environment_config={json.dumps({'command': boot_script()})}",
            *flags,
        ]
    )
    with beam.Pipeline(options=options) as pipeline:
        _ = (
            pipeline
            | beam.Create(range(blocks))
            | "Generate" >> beam.FlatMap(generate, own.folder).with_output_types(KV[int, int])
            | beam.WindowInto(FixedWindows(WINDOW_SECONDS))
            | "Sum" >> beam.CombinePerKey(sum)
            | beam.ParDo(Record(own.folder))
        )
    sums = [line.split() for line in Path(own.folder, "sums").read_text().splitlines()]
    if sorted([int(field) for field in line[1:]] for line in sums) != expected(blocks):
        raise SystemExit("The sums are wrong.")
    first = min(map(float, Path(own.folder, "starts").read_text().split()))
    print(max(float(line[0]) for line in sums) - first)


if __name__ == "__main__":
    main()
