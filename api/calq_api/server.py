"""The API on waitress."""

import errno
import ipaddress
import logging
import socket
from contextlib import suppress
from typing import Any

from flask import Flask
from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask
from waitress.utilities import Error

from calq.errors import InputError
from calq_api.access import NO_TOKEN, bearer
from calq_api.bodies import too_large
from calq_api.problems import DISK_FULL, problem
from calq_storage.settings import Settings

_SPARE_THREADS = 32
_STRANGERS_BYTES = 4 * 2**20  # More is not read from whoever has no token.


class _Refusal(Error):
    def __init__(self, code: int, detail: str) -> None:
        self.code, self.body = code, detail


class _Parser(HTTPRequestParser):
    """waitress spools a whole body to a temporary file before the app sees the request."""

    def received(self, data: bytes) -> int:
        try:
            used = super().received(data)
        except OSError as fault:
            if fault.errno != errno.ENOSPC:
                raise
            self._refuse(507, DISK_FULL)
            return len(data)
        if self.body_bytes_received > _STRANGERS_BYTES and not self._has_right():
            self._refuse(401, NO_TOKEN)
        if self.error:
            self.expect_continue = False  # waitress would ask for the body that it has refused.
        return used

    def _has_right(self) -> bool:
        tokens = self.adj.calq_tokens
        return not tokens or bool(bearer(self.headers.get("AUTHORIZATION", ""), tokens))

    def _refuse(self, code: int, detail: str) -> None:
        self.error, self.completed = _Refusal(code, detail), True
        with suppress(OSError):
            self.close()
        self.body_rcv = None


class _ProblemTask(ErrorTask):
    def execute(self) -> None:
        """What waitress refuses by itself is a problem document too."""
        error, limit = self.request.error, self.channel.adj.max_request_body_size - 1
        refusal = problem(error.code, too_large(limit) if error.code == 413 else error.body)
        self.status = refusal.status
        self.response_headers.append(("Content-Type", refusal.content_type))
        if error.code == 401:
            self.response_headers.append(("WWW-Authenticate", "Bearer"))
        self.content_length = refusal.content_length
        self.set_close_on_finish()
        self.write(refusal.get_data())


class _Channel(HTTPChannel):
    parser_class = _Parser
    error_task_class = _ProblemTask


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    """Claim the port. Callers do this first, so that a mistake costs no start-up."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not settings.tokens and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(
                f"Other machines could reach {host}, so the server needs tokens. "
                "Set CALQ_TOKENS=name:secret, or use --host 127.0.0.1."
            )
        return socket.create_server(address, family=family)
    except OSError as fault:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {fault.strerror}. "
            "Choose another with --host or --port."
        ) from None


def make_server(app: Flask, listener: socket.socket, settings: Settings) -> Any:
    """A server whose `run` answers requests until it is interrupted."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app,
        sockets=[listener],
        ident="calq",
        threads=settings.max_long_polls + _SPARE_THREADS,
        connection_limit=settings.max_long_polls + 400,
        asyncore_use_poll=True,
        max_request_body_size=settings.max_upload_bytes + 1,
        recv_bytes=2**18,
    )
    server.adj.calq_tokens = settings.tokens
    server.channel_class = _Channel
    return server
