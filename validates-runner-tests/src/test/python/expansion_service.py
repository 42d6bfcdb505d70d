"""Serves the transforms of Beam's cross-language tests on a free port, until its input ends."""

import importlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import grpc
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_artifact_api_pb2_grpc, beam_expansion_api_pb2_grpc
from apache_beam.runners.portability import artifact_service, expansion_service

from strobe_beam._worker import boot_script


def open_artifact(path: str) -> BinaryIO:
    return Path(path).open("rb")


# Loading it registers the transforms.
importlib.import_module("apache_beam.runners.portability.expansion_service_test")

options = PipelineOptions(
    [],
    environment_type="PROCESS",
    environment_config=json.dumps({"command": boot_script()}),
    sdk_location="container",
)
server = grpc.server(ThreadPoolExecutor())
beam_expansion_api_pb2_grpc.add_ExpansionServiceServicer_to_server(
    expansion_service.ExpansionServiceServicer(options), server
)
beam_artifact_api_pb2_grpc.add_ArtifactRetrievalServiceServicer_to_server(
    artifact_service.ArtifactRetrievalService(open_artifact), server
)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
print(port, flush=True)
sys.stdin.read()
