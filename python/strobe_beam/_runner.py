"""The runner that submits a Python pipeline to a Strobe job server."""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import nullcontext, suppress

import grpc
from apache_beam.options.pipeline_options import (
    PipelineOptions,
    PortableOptions,
    StandardOptions,
    WorkerOptions,
)
from apache_beam.pipeline import Pipeline
from apache_beam.portability.api import (
    beam_artifact_api_pb2_grpc,
    beam_job_api_pb2,
    beam_job_api_pb2_grpc,
    beam_runner_api_pb2,
)
from apache_beam.runners.portability import artifact_service
from apache_beam.runners.portability.portable_runner import JobServiceHandle, PortableRunner
from apache_beam.runners.runner import PipelineResult
from apache_beam.transforms.environments import Environment

from strobe_beam._channel import TOKEN_VARIABLE, open_channel
from strobe_beam._dataframes import stabilize_dataframes
from strobe_beam._exit import expect_wait
from strobe_beam._inference import keep_old_inference
from strobe_beam._keys import name_key_classes
from strobe_beam._pool import serve_loopback_environments
from strobe_beam._result import StrobeResult
from strobe_beam._secrets import secrets_by_reference
from strobe_beam._server import JobServer, shared_server
from strobe_beam._settings import describe_pickles
from strobe_beam._sigterm import hand_over_on_sigterm
from strobe_beam._sources import describe_sources
from strobe_beam._watch import keep_files_by_path
from strobe_beam._worker import boot_script

_CACHE_MEGABYTES = 100
_CHECKPOINT_OPTIONS = ("checkpoint_location", "checkpointLocation")
_OWN_WORKER = "process_command=strobe-python-worker"


class StrobeRunner(PortableRunner):
    """Runs a pipeline on Strobe. Choose it with --runner=strobe_beam.StrobeRunner.

    It starts a job server, unless --job_endpoint names one.
    """

    def __init__(self) -> None:
        super().__init__()
        # Beam YAML is slow to import, and needs packages that other jobs may not have.
        if "apache_beam.yaml" in sys.modules:
            from strobe_beam import _yaml

            _yaml.install()

    def apply(self, transform: object, given: object, options: PipelineOptions) -> object:
        stabilize_dataframes()
        keep_old_inference()
        keep_files_by_path(transform, options)
        return super().apply(transform, given, options)

    def default_environment(self, options: PipelineOptions) -> Environment:
        portable = options.view_as(PortableOptions)
        portable.environment_type = portable.environment_type or "LOOPBACK"
        if portable.environment_options and not portable.job_endpoint:
            # The server is on this machine, so a worker can have this very interpreter and path.
            portable.environment_options = [
                f"process_command={boot_script()}" if each == _OWN_WORKER else each
                for each in portable.environment_options
            ]
        return super().default_environment(options)

    def run_pipeline(self, pipeline: Pipeline, options: PipelineOptions) -> PipelineResult:
        with secrets_by_reference(pipeline) if self._has_checkpoint(options) else nullcontext():
            describe_sources(pipeline)
            return super().run_pipeline(pipeline, options)

    def run_portable_pipeline(
        self, pipeline: beam_runner_api_pb2.Pipeline, options: PipelineOptions
    ) -> StrobeResult:
        options.view_as(StandardOptions).runner = None
        workers = options.view_as(WorkerOptions)
        # Without a cache, a worker asks for each key's state in each bundle.
        workers.max_cache_memory_usage_mb = workers.max_cache_memory_usage_mb or _CACHE_MEGABYTES
        endpoint = options.view_as(PortableOptions).job_endpoint
        address, token = _choose_server(endpoint)
        channel = _connect(address, token)
        has_checkpoint = self._has_checkpoint(options)
        if has_checkpoint and not endpoint and isinstance(own := shared_server(), JobServer):
            hand_over_on_sigterm(own)
        pools = serve_loopback_environments(pipeline, options)
        try:
            optimized = self._optimize_pipeline(pipeline, options)
            name_key_classes(optimized, has_checkpoint)
            describe_pickles(optimized)
            job_id = self._submit(channel, token, optimized, options)
        except BaseException:
            for pool in pools:
                pool.stop()
            raise
        result = StrobeResult(channel, job_id, [pool.stop for pool in pools])
        if pools or not endpoint:
            expect_wait(result)
        return result

    def _has_checkpoint(self, options: PipelineOptions) -> bool:
        """Beam learns of the option only from the server, so it is declared here too."""

        def declare(parser: argparse.ArgumentParser) -> None:
            for name in _CHECKPOINT_OPTIONS:
                with suppress(argparse.ArgumentError):
                    parser.add_argument(f"--{name}")

        given = options.get_all_options(add_extra_args_fn=declare, retain_unknown_options=True)
        return any(given.get(name) for name in _CHECKPOINT_OPTIONS)

    def _submit(
        self,
        channel: grpc.Channel,
        token: str | None,
        pipeline: beam_runner_api_pb2.Pipeline,
        options: PipelineOptions,
    ) -> str:
        handle = JobServiceHandle(beam_job_api_pb2_grpc.JobServiceStub(channel), options)
        try:
            prepared = handle.prepare(pipeline)
            staging = handle.artifact_endpoint or prepared.artifact_staging_endpoint.url
            if staging:
                _stage(staging, token, prepared.staging_session_token)
            return self._run(channel, prepared.preparation_id)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.INVALID_ARGUMENT:
                raise ValueError(error.details()) from None
            raise

    def _run(self, channel: grpc.Channel, preparation_id: str) -> str:
        request = beam_job_api_pb2.RunJobRequest(preparation_id=preparation_id)
        return str(beam_job_api_pb2_grpc.JobServiceStub(channel).Run(request).job_id)


def _stage(address: str, token: str | None, session: str) -> None:
    """Beam's own staging opens a channel that would not send the token."""
    files = artifact_service.BeamFilesystemHandler(None)
    with open_channel(address, token) as channel:
        artifact_service.offer_artifacts(
            beam_artifact_api_pb2_grpc.ArtifactStagingServiceStub(channel),
            artifact_service.ArtifactRetrievalService(files.file_reader),
            session,
        )


def _choose_server(endpoint: str | None) -> tuple[str, str | None]:
    """Returns the job server's address and token."""
    if endpoint:
        return endpoint, os.environ.get(TOKEN_VARIABLE)
    server = shared_server()
    return server.job_address, server.token


def _connect(address: str, token: str | None) -> grpc.Channel:
    channel = open_channel(address, token)
    try:
        beam_job_api_pb2_grpc.JobServiceStub(channel).DescribePipelineOptions(
            beam_job_api_pb2.DescribePipelineOptionsRequest(), timeout=30
        )
    except grpc.RpcError as error:
        if error.code() == grpc.StatusCode.UNAUTHENTICATED:
            raise PermissionError(f"{address} refuses: {error.details()}") from None
        raise ConnectionError(
            f"No job server answers at {address}. Start one with `strobe job-server`, "
            f"or leave --job_endpoint out. ({error.details()})"
        ) from None
    return channel
