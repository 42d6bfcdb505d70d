"""Runs a job as far as its pipeline's submission, for `strobe check`, `explain` and `state`.

The command is the job server, and it never starts the job. It sends lines of JSON: first the
program and the server's addresses, and then values to decode with the job's coders.
"""

from __future__ import annotations

import base64
import dataclasses
import inspect
import json
import math
import os
import runpy
import sys
from collections.abc import Iterator, Mapping, Set
from pathlib import Path
from typing import Any, NoReturn, TextIO

import apache_beam as beam
import grpc
from apache_beam.coders import coder_impl
from apache_beam.options.pipeline_options import PipelineOptions, PortableOptions
from apache_beam.portability.api import beam_job_api_pb2, beam_job_api_pb2_grpc, beam_runner_api_pb2
from apache_beam.runners.pipeline_context import PipelineContext
from apache_beam.runners.runner import PipelineResult
from apache_beam.utils.sharded_key import ShardedKey
from apache_beam.utils.timestamp import Duration, Timestamp

from strobe_beam._runner import StrobeRunner
from strobe_beam._server import ServerAddresses, use_server

_MAX_DEPTH = 50
# The command makes bytes of an object with this field.
_BYTES = "strobe:bytes"


class _DryRunner(StrobeRunner):
    def __init__(self, requests: TextIO, replies: TextIO) -> None:
        super().__init__()
        self._requests = requests
        self._replies = replies

    def run_pipeline(self, pipeline: beam.Pipeline, options: PipelineOptions) -> PipelineResult:
        portable = options.view_as(PortableOptions)
        # The server that the job names would really run it.
        portable.job_endpoint = portable.artifact_endpoint = None
        return super().run_pipeline(pipeline, options)

    def _has_checkpoint(self, options: PipelineOptions) -> bool:
        return True

    def _submit(
        self,
        channel: grpc.Channel,
        token: str | None,
        pipeline: beam_runner_api_pb2.Pipeline,
        options: PipelineOptions,
    ) -> str:
        self._coders = PipelineContext(pipeline.components).coders
        return super()._submit(channel, token, pipeline, options)

    def _run(self, channel: grpc.Channel, preparation_id: str) -> NoReturn:
        """Never returns to the program, whose handling of failures and exits must not run."""
        request = beam_job_api_pb2.RunJobRequest(preparation_id=preparation_id)
        # The server answers only to refuse the job, and it logs the reason.
        call = beam_job_api_pb2_grpc.JobServiceStub(channel).Run.future(request)
        call.add_done_callback(lambda _: os._exit(1))
        for line in self._requests:
            print(json.dumps(self._answer(json.loads(line))), file=self._replies, flush=True)
        os._exit(0)

    def _answer(self, request: Mapping[str, Any]) -> dict[str, object]:
        try:
            coder = self._coders.get_by_id(request["coder"])
            data = base64.b64decode(request["bytes"])
            values = _sequence(coder, data) if request["is_sequence"] else [coder.decode(data)]
            return {"values": [to_json(each) for each in values]}
        except Exception as error:
            return {"error": repr(error)}


def _sequence(coder: beam.coders.Coder, data: bytes) -> Iterator[object]:
    stream = coder_impl.create_InputStream(data)
    while stream.size() > 0:
        yield coder.get_impl().decode_from_stream(stream, True)


def to_json(value: Any, depth: int = 0) -> object:
    """Shows an object by its fields, and anything that has none by its text."""
    if value is None or isinstance(value, (int, str)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, (bytes, bytearray)):
        return {_BYTES: base64.b64encode(value).decode()}
    if depth > _MAX_DEPTH or isinstance(value, (Timestamp, Duration)):
        return str(value)
    fields = _fields_of(value)
    if fields:
        return {str(name): to_json(each, depth + 1) for name, each in fields.items()}
    if isinstance(value, (list, tuple, Set)):
        return [to_json(each, depth + 1) for each in value]
    return {} if isinstance(value, Mapping) else str(value)


def _fields_of(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, ShardedKey):
        return {"key": value.key, "shardId": value._shard_id}
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    return dict(getattr(value, "__dict__", {})) or _slots_of(value)


def _slots_of(value: Any) -> dict[str, Any]:
    """An object without a text of its own would show only its class and its address."""
    if any(getattr(type(value), m) is not getattr(object, m) for m in ("__str__", "__repr__")):
        return {}
    slots = inspect.getmembers(type(value), inspect.ismemberdescriptor)
    return {name: getattr(value, name) for name, _ in slots if hasattr(value, name)}


def _force_runner(requests: TextIO, replies: TextIO) -> None:
    initialize = beam.Pipeline.__init__

    def on_dry_runner(self: beam.Pipeline, runner: object = None, *args: Any, **more: Any) -> None:
        initialize(self, _DryRunner(requests, replies), *args, **more)

    beam.Pipeline.__init__ = on_dry_runner


def main() -> None:
    # The program must neither read the command's requests nor print into the replies.
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    start = json.loads(requests.readline())
    use_server(
        ServerAddresses(start["job_address"], start["expansion_address"], start["token"] or None)
    )
    _force_runner(requests, replies)
    kind, file, *arguments = start["program"]
    sys.argv = [file, *arguments]
    if kind == "yaml":
        from apache_beam.yaml.main import run

        run([f"--yaml_pipeline_file={file}", *arguments])
    elif file.endswith(".py"):
        sys.path[0] = str(Path(file).resolve().parent)
        runpy.run_path(file, run_name="__main__")
    else:
        runpy.run_module(file, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
