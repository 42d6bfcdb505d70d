"""`strobe erase` on a Python job. All that belongs to an erased key has the word "hidden"."""

import json
import os
import shutil
import subprocess
import sys
from ast import literal_eval

import pytest
from apache_beam.utils.sharded_key import ShardedKey
from scripts import TESTS, run
from support import lines_of

from strobe_beam._dry_run import to_json

STROBE = TESTS.parents[1] / "bin" / "strobe"

JOB = """
import os, sys
import apache_beam as beam
from apache_beam.transforms import userstate, window
from apache_beam.typehints import KV, Any, Tuple
from streams import Numbers
from support import append_line, committed, eventually

NOTES = userstate.BagStateSpec("notes", beam.coders.FastPrimitivesCoder())
END = userstate.TimerSpec("end", beam.TimeDomain.WATERMARK)
KEYS = {"alice": "hidden-text", 42: "hidden-number", ("eu", 7): "hidden-pair",
        b"carol": "hidden-bytes", "bob": "kept", 43: "kept", ("eu", 8): "kept"}

class Keep(beam.DoFn):
    def process(self, pair, notes=beam.DoFn.StateParam(NOTES), end=beam.DoFn.TimerParam(END)):
        notes.add(pair[1])
        end.set(10**9, dynamic_timer_tag=pair[1])

    @userstate.on_timer(END)
    def fire(self, key=beam.DoFn.KeyParam, notes=beam.DoFn.StateParam(NOTES)):
        yield key, list(notes.read())

def refuse(pair):
    if pair[0] in (42, 43):
        raise ValueError("refused")

def pairs_at(number):
    beam.metrics.Metrics.counter("test", "numbers").inc()
    return KEYS.items() if number == 0 else []

def write(results, name):
    results | "Write " + name >> beam.Map(lambda r: append_line((name, r[0], list(r[1])), "output"))

p = beam.Pipeline(argv=["--runner=strobe_beam.StrobeRunner", "--streaming", "--parallelism=2",
                        "--epoch_millis=100", "--max_dead_letters=5", *sys.argv[1:]])
numbers = p | "Start" >> beam.Impulse() | "Numbers" >> beam.ParDo(Numbers())
pairs = numbers | "Pairs" >> beam.FlatMap(pairs_at).with_output_types(KV[Any, Any])
typed = pairs | "Typed" >> beam.FlatMap(
    lambda pair: [pair] if isinstance(pair[0], tuple) else []
).with_output_types(KV[Tuple[str, int], str])
windowed = pairs | "Window" >> beam.WindowInto(window.FixedWindows(10**9))
write(pairs | "Keep" >> beam.ParDo(Keep()), "state")
write(typed | "Keep typed" >> beam.ParDo(Keep()), "typed")
write(windowed | "Group" >> beam.GroupByKey(), "group")
write(windowed | "Combine" >> beam.CombinePerKey(beam.combiners.ToListCombineFn()), "combine")
untyped = numbers | "Untyped" >> beam.FlatMap(
    lambda n: map(list, KEYS.items()) if n == 0 else [["sound"]]
).with_output_types(Any)
untyped | "Shuffle" >> beam.Reshuffle() | "Refuse" >> beam.Map(refuse)
result = p.run()
if os.path.exists("drain"):
    eventually(lambda: committed(result, "numbers") > 0)
    result.drain()
    result.wait_until_finish()
else:
    eventually(lambda: committed(result, "numbers") > 300)
    result.cancel()
"""


def strobe(*arguments):
    return subprocess.run(
        [STROBE, *map(str, arguments)],
        env={
            **os.environ,
            "STROBE_PYTHON": sys.executable,
            "PYTHONPATH": os.pathsep.join([str(TESTS), str(TESTS.parent)]),
        },
        check=False,
        capture_output=True,
        text=True,
    )


def erase(folder, key, *flags):
    checkpoint, script = folder / "checkpoint", folder / "job.py"
    done = strobe("erase", checkpoint, f"--python={script}", f"--key={key}", "--take-over", *flags)
    print(key, done.stdout, done.stderr)
    return done


def bytes_of(folder):
    files = sorted((folder / "checkpoint").rglob("*"))
    return b"".join(file.read_bytes() for file in files if file.is_file())


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stopped")
    (folder / "job.py").write_text(JOB)
    status, log = run(folder / "job.py", folder)
    assert status == 0, log
    return folder


@pytest.fixture
def folder(stopped, tmp_path):
    return shutil.copytree(stopped, tmp_path / "copy")


class Slotted:
    __slots__ = ("name",)

    def __init__(self, name):
        self.name = name


def test_shards_and_slots_show_the_key():
    assert to_json(ShardedKey("alice", b"")).keys() == {"key", "shardId"}
    assert to_json(Slotted("alice")) == {"name": "alice"}


def test_without_the_job_nothing_is_touched(folder):
    before = bytes_of(folder)
    refused = strobe("erase", folder / "checkpoint", "--key=42", "--apply", "--take-over")
    assert refused.returncode == 2
    assert "Give the job with --jar, --python or --yaml" in refused.stderr
    assert bytes_of(folder) == before


def test_keys_of_each_type_go_and_the_others_resume(folder):
    left = {}
    for key, mark in {
        "alice": b"hidden-text",
        "carol": b"hidden-bytes",
        '["eu",7]': b"hidden-pair",
        "42": b"hidden-number",
    }.items():
        assert mark in bytes_of(folder)
        left[key] = (
            erase(folder, key, "--containing", "--apply").returncode,
            mark in bytes_of(folder),
        )
    assert set(left.values()) == {(0, False)}, left

    # A letter's element is in Base64, where a search of the bytes would miss it.
    letters = strobe("dead-letters", "export", folder / "checkpoint", f"--python={folder}/job.py")
    assert [json.loads(each)["element"] for each in letters.stdout.splitlines()] == [[43, "kept"]]

    (folder / "drain").touch()
    status, log = run(folder / "job.py", folder)
    assert status == 0, log
    others = ["bob", 43, ("eu", 8)]
    expected = [(name, key, ["kept"]) for name in ("state", "group", "combine") for key in others]
    assert sorted(map(literal_eval, lines_of(folder / "output")), key=str) == sorted(
        [*expected, ("typed", ("eu", 8), ["kept"])], key=str
    )
