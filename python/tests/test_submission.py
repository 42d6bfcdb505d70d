"""Options, refusals, environments and the server's own life."""

import logging
import os
import runpy
import signal
import socket
import subprocess
import sys
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.io.gcp.pubsub import ReadFromPubSub
from apache_beam.transforms import userstate, window
from support import IN_PROCESSES, eventually, pipeline

from strobe_beam._server import JobServer, shared_server

PACKAGE = Path(__file__).parent.parent


def numbers(p):
    return p | beam.Create([1, 2]) | "Double" >> beam.Map(lambda n: 2 * n)


def run_python(*arguments, **more):
    environment = {**os.environ, "PYTHONPATH": str(PACKAGE)}
    return subprocess.Popen([sys.executable, *arguments], env=environment, text=True, **more)


@pytest.mark.parametrize("option", ["checkpoint_location", "checkpointLocation"])
def test_options_pass_through_in_both_spellings(tmp_path, option):
    with pipeline(f"--{option}={tmp_path}") as p:
        numbers(p)
    assert any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--execution_mode=SOON", r"--execution_mode is not valid\. Give one of \[REAL_TIME, "),
        ("--epoch_millis=0", "--epochMillis=0 is not valid"),
        ("--worker_timeout_seconds=0", "--workerTimeoutSeconds=0 is not valid"),
        ("--cluster=local", "--cluster"),
        ("--savepoint_path=/sp/savepoint-1", "cannot be imported into a portable job"),
        ("--environment_type=beam:env:embedded_python:v1", "unknown environment"),
    ],
)
def test_a_bad_option_is_refused(flag, message):
    p = pipeline(flag)
    numbers(p)
    with pytest.raises(ValueError, match=message):
        p.run()


def test_all_that_is_unsupported_is_refused_by_name():
    class Stateful(beam.DoFn):
        def process(
            self,
            _,
            state=beam.DoFn.StateParam(userstate.BagStateSpec("s", beam.coders.PickleCoder())),
        ):
            pass

    p = pipeline("--streaming")
    _ = p | "Orders" >> ReadFromPubSub("projects/project/topics/orders")
    _ = (
        p
        | beam.Create([("k", 1)])
        | beam.WindowInto(window.Sessions(1))
        | "Remember" >> beam.ParDo(Stateful())
    )
    with pytest.raises(ValueError, match="cannot run this pipeline") as refusal:
        p.run()
    assert '"Orders/Read" uses Pub/Sub' in str(refusal.value)
    assert '"Remember" has state or timers in windows that merge' in str(refusal.value)


def test_a_worker_that_cannot_start_says_why(tmp_path):
    command = tmp_path / "boot"
    command.write_text("#!/bin/sh\necho no such module\nexit 3\n")
    command.chmod(0o700)
    p = pipeline("--environment_type=PROCESS", f"--environment_options=process_command={command}")
    numbers(p)
    with pytest.raises(RuntimeError, match=r"(?s)exit status was 3.*no such module"):
        p.run().wait_until_finish()


def test_a_worker_process_sends_its_logs_and_tracebacks(caplog):
    def complain(_):
        logging.warning("about to divide")
        return 1 / 0

    p = pipeline(*IN_PROCESSES)
    _ = p | beam.Create([1]) | "Divide" >> beam.Map(complain)
    with pytest.raises(RuntimeError, match=r"(?s)in complain.*ZeroDivisionError.*Divide"):
        p.run().wait_until_finish()
    assert "about to divide" in caplog.messages


def test_an_endpoint_without_a_server_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        p = pipeline(f"--job_endpoint={address}")
        numbers(p)
        with pytest.raises(ConnectionError, match=f"No job server answers at {address}"):
            p.run()


def test_a_yaml_pipeline_runs():
    process = run_python(
        "-m",
        "apache_beam.yaml.main",
        f"--yaml_pipeline_file={PACKAGE / 'examples' / 'word_lengths.yaml'}",
        "--runner=strobe_beam.StrobeRunner",
        f"--job_endpoint={shared_server().job_address}",
        stderr=subprocess.PIPE,
    )
    _, log = process.communicate()
    assert process.returncode == 0, log
    assert '{"length": 4, "words": 2}' in log


def test_the_server_ends_with_the_process_that_started_it():
    program = "import strobe_beam; print(strobe_beam.expansion_service(), flush=True); input()"
    with run_python("-c", program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        host, port = process.stdout.readline().split(":")
        assert host == "127.0.0.1"
        process.send_signal(signal.SIGKILL)

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex((host, int(port))) != 0

    eventually(is_closed)


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("run(600)", 1),
        ("run(600).cancel()\nresult = run(0)\nwhile result.state != 'DONE': time.sleep(0.1)", 0),
    ],
    ids=["abandoned", "cancelled or done"],
)
def test_a_program_that_abandons_its_job_fails(ending, status):
    program = f"""
import time, apache_beam as beam
def run(seconds):
    flags = ["--runner=strobe_beam.StrobeRunner", "--job_endpoint={shared_server().job_address}"]
    p = beam.Pipeline(argv=flags)
    p | beam.Impulse() | beam.Map(lambda _: time.sleep(seconds))
    return p.run()
{ending}"""
    process = run_python("-c", program, stderr=subprocess.PIPE)
    try:
        _, log = process.communicate(timeout=60)
    finally:
        process.kill()
    assert process.returncode == status, log
    assert ("The program ends while its job is" in log) == (status == 1)


def test_docker_is_refused_where_there_is_none(monkeypatch, tmp_path):
    for folder in map(Path, os.environ["PATH"].split(os.pathsep)):
        for program in folder.glob("*"):
            if program.name != "docker" and not os.path.lexists(tmp_path / program.name):
                (tmp_path / program.name).symlink_to(program)
    monkeypatch.setenv("PATH", str(tmp_path))
    server = JobServer()
    try:
        p = pipeline("--environment_type=DOCKER", f"--job_endpoint={server.job_address}")
        numbers(p)
        with pytest.raises(ValueError, match="Docker, which is not on the PATH"):
            p.run()
    finally:
        server.stop()


def test_another_sdk_is_refused_by_the_package_and_by_the_server(monkeypatch):
    mend = r"2\.60.*Run: pip install 'apache-beam==2\.77\.\*'"
    monkeypatch.setattr(beam.version, "__version__", "2.60.0")
    with pytest.raises(RuntimeError, match=mend):
        runpy.run_path(str(PACKAGE / "strobe_beam" / "_sdk.py"))

    p = pipeline()
    numbers(p)
    with pytest.raises(ValueError, match=mend):
        p.run()
