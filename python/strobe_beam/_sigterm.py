"""Keeps this process's workers alive through the last commit that SIGTERM asks for."""

from __future__ import annotations

import os
import signal
import threading
from dataclasses import dataclass
from types import FrameType

from strobe_beam._server import JobServer


@dataclass(frozen=True)
class _Handler:
    server: JobServer
    process_id: int

    def __call__(self, number: int, _: FrameType | None) -> None:
        # A second signal ends the process at once.
        signal.signal(number, signal.SIG_DFL)
        # A forked child inherits the handler, but not the jobs.
        if os.getpid() == self.process_id:
            self.server.process.terminate()
            self.server.stop()
            if self.server.process.returncode not in (0, 128 + number):
                os._exit(1)
        signal.raise_signal(number)
        # The first process of a container ignores a signal that it has no handler for.
        os._exit(128 + number)


def hand_over_on_sigterm(server: JobServer) -> None:
    """Has SIGTERM stop the server before this process. A program's own handler stays."""
    present = signal.getsignal(signal.SIGTERM)
    is_free = present == signal.SIG_DFL or isinstance(present, _Handler)
    if is_free and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, _Handler(server, os.getpid()))
