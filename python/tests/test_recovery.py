"""Streaming jobs that lose a worker, or are cancelled, resumed and drained."""

import os
from ast import literal_eval

import apache_beam as beam
import pytest
from apache_beam.transforms import window
from streams import checked_numbers, strike_once
from support import BOTH_MODES, IN_PROCESSES, append_line, committed, eventually, lines_of, pipeline


def streaming(tmp_path, *flags):
    return pipeline("--streaming", f"--checkpoint_location={tmp_path / 'checkpoint'}", *flags)


def write_windows(pairs, path):
    _ = (
        pairs
        | "Window" >> beam.WindowInto(window.FixedWindows(50))
        | "One key" >> beam.MapTuple(lambda _, times: ("all", times))
        | "Sum" >> beam.CombinePerKey(sum)
        | "Name" >> beam.Map(lambda kv, w=beam.DoFn.WindowParam: (int(w.start), kv[1]))
        | "Write" >> beam.Map(append_line, str(path))
    )


def windows_in(path):
    """A set, because plain output may repeat after a restart."""
    return {literal_eval(line) for line in lines_of(path)}


def is_alive(process_id):
    try:
        os.kill(process_id, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize(
    ("how", "mode"),
    [
        ("SIGKILL", BOTH_MODES[0]),
        ("SIGSTOP", BOTH_MODES[1]),
        ("loop", BOTH_MODES[0]),
        ("raise", BOTH_MODES[1]),
    ],
)
def test_a_worker_is_replaced_and_the_job_returns_to_its_last_commit(tmp_path, how, mode):
    now, marker, output = tmp_path / "now", tmp_path / "struck", tmp_path / "output"
    timeout = 6 if how in ("SIGSTOP", "loop") else 60
    p = streaming(tmp_path, mode, *IN_PROCESSES, f"--workerTimeoutSeconds={timeout}")
    write_windows(checked_numbers(p) | beam.Map(strike_once, str(now), str(marker), how), output)
    result = p.run()
    try:
        eventually(lambda: (0, 50) in windows_in(output))
        seen = committed(result, "seen")
        eventually(lambda: committed(result, "seen") > seen + 100)
        now.touch()
        eventually(marker.exists)
        last = max(windows_in(output))[0] + 400
        eventually(lambda: (last, 50) in windows_in(output) or result.state != "RUNNING")
        assert result.state == "RUNNING"
    finally:
        result.cancel()
    assert result.wait_until_finish() == "CANCELLED"
    assert {each for each in windows_in(output) if each[0] <= last} == {
        (start, 50) for start in range(0, last + 50, 50)
    }
    assert lines_of(output).count("(0, 50)") == 1, "it began again from nothing"
    assert not is_alive(int(marker.read_text()))


def test_a_cancelled_job_resumes_in_the_other_mode_and_drains(tmp_path):
    output = tmp_path / "output"
    first = streaming(tmp_path, BOTH_MODES[0])
    write_windows(checked_numbers(first), output)
    result = first.run()
    eventually(lambda: (0, 50) in windows_in(output))
    # Only a commit that begins after a window's output covers it, and one may be under way.
    for _ in range(2):
        seen = committed(result, "seen")
        eventually(lambda before=seen: committed(result, "seen") > before)
    result.cancel()
    output.unlink(missing_ok=True)

    second = streaming(tmp_path, BOTH_MODES[1], "--parallelism=3")
    write_windows(checked_numbers(second), output)
    resumed = second.run()
    eventually(lambda: len(windows_in(output)) >= 2)
    assert resumed.wait_until_finish(10) == "RUNNING"
    resumed.drain()

    assert resumed.wait_until_finish() == "DRAINED"
    *whole, last = sorted(windows_in(output))
    assert whole == [(start, 50) for start in range(whole[0][0], last[0], 50)]
    assert whole[0][0] >= 50


def test_several_jobs_run_at_once():
    results = []
    for _ in range(2):
        p = pipeline("--streaming")
        checked_numbers(p)
        results.append(p.run())
    eventually(lambda: all(committed(result, "seen") > 0 for result in results))
    results[0].cancel()
    assert [result.state for result in results] == ["CANCELLED", "RUNNING"]
    results[1].cancel()
