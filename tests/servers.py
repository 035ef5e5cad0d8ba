"""Real calq processes for tests, on loopback.

with calq_server(tmp_path) as server:
    httpx.get(f"{server.url}/healthz")
"""

import os
import secrets
import signal
import socket
import ssl
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.needs import ROOT

CALQ = [sys.executable, "-m", "calq_cli"]
_handed_out = set()
_NO_ROOTS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def free_port():
    """Below the ports of outgoing connections, so that a restarted server finds its own free.

    The port 10,000 higher is free too: SeaweedFS takes that for gRPC.
    """
    while True:
        port = 11_000 + secrets.randbelow(9_000)
        with suppress(OSError):
            for number in (port, port + 10_000):
                socket.create_server(("127.0.0.1", number)).close()
            if port not in _handed_out:
                _handed_out.add(port)
                return port


def until(condition, seconds=120, what=None):
    """The condition's first true value. The time allowed is for a busy machine."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what or condition}"
        time.sleep(0.05)
    return value


def loopback_client(url="", **options):
    """Plain HTTP needs no certificates, and loading them costs more than many requests."""
    return httpx.Client(base_url=url, timeout=120, trust_env=False, verify=_NO_ROOTS, **options)


def answers(url):
    with suppress(httpx.TransportError), loopback_client() as client:
        return client.get(url).status_code == 200
    return False


class Process:
    """A command that can be killed and started again, with its output in one log."""

    def __init__(self, command, log, environment=(), **popen):
        self.command = [str(word) for word in command]
        self.log_path = Path(log)
        self.environment = {name: str(value) for name, value in dict(environment).items()}
        self._popen_options = {"cwd": ROOT, **popen}
        self.popen = None

    def start(self):
        with self.log_path.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command,
                env=os.environ | self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._popen_options,
            )
        return self

    @property
    def pid(self):
        return self.popen.pid

    @property
    def alive(self):
        return self.popen is not None and self.popen.poll() is None

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def signal(self, number):
        """To the process and its children."""
        if self.alive:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        if self.popen:
            self.popen.wait()

    def wait_for(self, condition, seconds=180):
        def met():
            assert self.alive, f"{self.command} ended:\n{self.log[-4000:]}"
            return condition()

        return until(met, seconds, what=f"{self.command}; see {self.log_path}")


class Server(Process):
    """`calq serve` with its store in `folder`/store. `tokens="a:…"` sets CALQ_TOKENS, and so on."""

    def __init__(self, folder, launcher=CALQ, **settings):
        Path(folder).mkdir(parents=True, exist_ok=True)
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.store = Path(settings.setdefault("store", Path(folder) / "store"))
        super().__init__(
            [*launcher, "serve", "--host", "127.0.0.1", "--port", port],
            Path(folder) / f"serve-{port}.log",
            {f"CALQ_{name.upper()}": value for name, value in settings.items()},
        )

    def client(self, **options):
        return loopback_client(self.url, **options)

    def start(self):
        super().start()
        self.wait_for(lambda: answers(f"{self.url}/readyz"))
        return self


@contextmanager
def calq_server(folder, **settings):
    """A ready `Server`, killed on leaving."""
    server = Server(folder, **settings)
    try:
        yield server.start()
    finally:
        server.kill()
