"""Workers on threads of this process: the LOOPBACK environment."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

import grpc
from apache_beam.options.pipeline_options import PipelineOptions, WorkerOptions
from apache_beam.portability import common_urns, python_urns
from apache_beam.portability.api import beam_fn_api_pb2_grpc, beam_runner_api_pb2, endpoints_pb2
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer


class LoopbackPool:
    """Beam's own pool listens on every interface, and runs code for whoever reaches it."""

    def __init__(self, options: PipelineOptions) -> None:
        cache_bytes = options.view_as(WorkerOptions).max_cache_memory_usage_mb << 20
        self._server = grpc.server(ThreadPoolExecutor(max_workers=2))
        beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(
            BeamFnExternalWorkerPoolServicer(state_cache_size=cache_bytes), self._server
        )
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def stop(self) -> None:
        self._server.stop(grace=1)


def serve_loopback_environments(
    pipeline: beam_runner_api_pb2.Pipeline, options: PipelineOptions
) -> list[LoopbackPool]:
    """Starts a pool for each LOOPBACK environment, and points that environment at it."""
    pools = []
    for environment in pipeline.components.environments.values():
        if environment.urn == python_urns.EMBEDDED_PYTHON_LOOPBACK:
            pool = LoopbackPool(options)
            endpoint = endpoints_pb2.ApiServiceDescriptor(url=pool.address)
            environment.urn = common_urns.environments.EXTERNAL.urn
            environment.payload = beam_runner_api_pb2.ExternalPayload(
                endpoint=endpoint
            ).SerializeToString()
            pools.append(pool)
    return pools
