"""The job server and the worker pool run no stranger's code."""

import apache_beam as beam
import grpc
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.external import ExternalTransform, ImplicitSchemaPayloadBuilder
from support import IN_PROCESSES, pipeline

import strobe_beam
from strobe_beam import _server
from strobe_beam._channel import TOKEN_VARIABLE
from strobe_beam._pool import LoopbackPool


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A server as it is started where the system does not tell whose a connection is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_server, "_SOCKETS", tmp_path_factory.mktemp("proc") / "missing")
        server = _server.JobServer()
    yield server
    server.stop()


@pytest.mark.parametrize("token", ["", "not-the-right-token"])
def test_a_server_with_a_token_refuses_those_without_it(guarded, monkeypatch, token):
    monkeypatch.setenv(TOKEN_VARIABLE, token)
    p = pipeline(f"--job_endpoint={guarded.job_address}")
    _ = p | beam.Create([1])
    with pytest.raises(PermissionError, match=f"token is missing or wrong. Set {TOKEN_VARIABLE}"):
        p.run()


def test_the_runner_sends_the_token_from_the_environment(guarded, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, guarded.token)
    with pipeline(f"--job_endpoint={guarded.job_address}") as p:
        assert_that(p | beam.Create([1]), equal_to([1]))


def test_the_runner_expands_and_stages_with_its_own_servers_token(guarded, monkeypatch):
    monkeypatch.setattr(_server, "_shared", guarded)
    with pipeline(*IN_PROCESSES, "--save_main_session") as p:
        numbers = p | ExternalTransform(
            "beam:external:java:generate_sequence:v1",
            ImplicitSchemaPayloadBuilder({"start": 1, "stop": 3}),
            strobe_beam.expansion_service(),
        )
        assert_that(numbers, equal_to([1, 2]))


@pytest.mark.parametrize("params", [{}, {"strobe_pool_secret": "wrong"}])
def test_the_pool_starts_workers_only_for_its_job(params):
    pool = LoopbackPool(PipelineOptions([]))
    request = beam_fn_api_pb2.StartWorkerRequest(worker_id="stranger", params=params)
    request.control_endpoint.url = pool.address
    try:
        with grpc.insecure_channel(pool.address) as channel, pytest.raises(grpc.RpcError) as error:
            beam_fn_api_pb2_grpc.BeamFnExternalWorkerPoolStub(channel).StartWorker(request)
    finally:
        pool.stop()
    assert error.value.code() == grpc.StatusCode.UNAUTHENTICATED
