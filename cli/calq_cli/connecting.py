"""The client that a command works through: a server's, or one on this computer's own store."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from calq_cli.terminal import working

if TYPE_CHECKING:
    from calq.client import Client


@contextmanager
def connected(server: str | None, compute: bool = False) -> Iterator["Client"]:
    """With `compute` and no server, this process also runs the jobs that it submits."""
    with ExitStack() as stack:
        if server:
            from calq.client import Client

            client = stack.enter_context(Client(server))
        else:
            with working("Starting"):
                from calq_cli.services import local_client

                client = stack.enter_context(local_client(compute))
        yield client


@contextmanager
def lending_a_hand(job_id: str) -> Iterator[None]:
    """Run a job of this computer's own store here, unless another process already does."""
    with ExitStack() as stack:
        with working("Starting"):
            from calq_storage.settings import Settings
            from calq_workers.embedded import EmbeddedStack

            embedded = EmbeddedStack(Settings.from_environment(), only_job=True)
            stack.enter_context(embedded).wake(job_id)
        yield


def command_line(*words: object, server: str | None = None) -> str:
    """A command to copy, which reaches the same server as this one did."""
    parts = ["calq", *map(str, words)]
    if server and server != os.environ.get("CALQ_SERVER"):
        parts += ["--server", server]
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)
