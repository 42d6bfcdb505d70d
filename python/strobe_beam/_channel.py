"""Connections to a job server, which may want a token."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import grpc

TOKEN_VARIABLE = "STROBE_JOB_SERVER_TOKEN"
_NO_LIMITS = [("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1)]


class _SendToken(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    def __init__(self, token: str) -> None:
        self._header = ("authorization", f"Bearer {token}")

    def _send(self, proceed: Callable[[Any, Any], Any], call: Any, request: Any) -> Any:
        return proceed(call._replace(metadata=[*(call.metadata or ()), self._header]), request)

    intercept_unary_unary = intercept_unary_stream = intercept_stream_stream = _send


def open_channel(address: str, token: str | None) -> grpc.Channel:
    channel = grpc.insecure_channel(address, options=_NO_LIMITS)
    return grpc.intercept_channel(channel, _SendToken(token)) if token else channel
