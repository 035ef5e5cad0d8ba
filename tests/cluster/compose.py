"""docker-compose.yml's services as plain processes on loopback, so that the file cannot drift.

Only addresses change: each service's name and 0.0.0.0 become 127.0.0.1, each port a free one, and
/data a temporary folder.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Event, RLock, Thread

from tests.needs import ROOT, program
from tests.servers import Process, answers, free_port, loopback_client, until

TOKEN = "a-secret-for-tests-only"
SECRETS = {
    "CALQ_TOKENS": f"tester:{TOKEN}",
    "REDIS_PASSWORD": "redis-password-for-tests",
    "S3_ACCESS_KEY": "access-key-for-tests",
    "S3_SECRET_KEY": "secret-key-for-tests",
}
LEASE_SECONDS = 6
THREADS = 1
_TUNING = {"CALQ_LEASE_SECONDS": LEASE_SECONDS, "CALQ_THREADS": THREADS, "CALQ_LOG_LEVEL": "DEBUG"}
_PORT = re.compile(r"(?<![\w.])(?:6379|8\d\d\d|9333)(?![\w.])")
_ENTRYPOINTS = {"s3": ["weed"]}  # The image's.
_OWN_PORT = "8790"  # Each Dask worker has it in its own container.


def compose_config(variables):
    command = [program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@cache
def services():
    checked = compose_config(SECRETS | _TUNING)
    assert checked.returncode == 0, checked.stderr
    return json.loads(checked.stdout)["services"]


class Cluster:
    """`copies` says how many processes each service has; they are named "worker-0" and so on."""

    def __init__(self, folder, copies):
        self.folder = Path(folder)
        self.ports = {}
        self.processes, self.health_checks = {}, {}
        self.held_down = set()
        self._lock = RLock()
        for service, count in copies.items():
            for copy in range(count):
                self.add(service, f"{service}-{copy}")

    @property
    def url(self):
        return f"http://127.0.0.1:{self.ports['8000']}"

    def client(self):
        return loopback_client(self.url, headers={"Authorization": f"Bearer {TOKEN}"})

    def add(self, service, name):
        described, home = services()[service], self.folder / name
        home.mkdir(parents=True)
        self.ports.pop(_OWN_PORT, None)
        command = [*_ENTRYPOINTS.get(service, []), *described["command"]]
        self.processes[name] = Process(
            self._command(command, home),
            self.folder / f"{name}.log",
            self.environment(service) | {"TMPDIR": home},
            cwd=home,
        )
        self.health_checks[name] = self._command(described["healthcheck"]["test"][1:], home)
        return self.processes[name]

    def environment(self, service):
        settings = services()[service].get("environment", {})
        return {name: self._on_loopback(value) for name, value in settings.items()}

    def healthy(self, name):
        environment = os.environ | self.processes[name].environment
        check = subprocess.run(self.health_checks[name], env=environment, capture_output=True)
        return check.returncode == 0

    def await_ready(self):
        until(lambda: answers(f"{self.url}/readyz"), 300, f"/readyz; see {self.folder}")

    def kill(self, name):
        """It is restarted at once, as by its restart policy."""
        with self._lock:
            self.processes[name].kill()

    @contextmanager
    def without(self, *names):
        with self._lock:
            self.held_down.update(names)
            for name in names:
                self.kill(name)
        try:
            yield
        finally:
            self.held_down.difference_update(names)

    def logs(self, service):
        return "".join(
            process.log
            for name, process in self.processes.items()
            if name.rpartition("-")[0] == service
        )

    def __enter__(self):
        self._closing = Event()
        self._restart_the_dead()
        self._supervisor = Thread(target=self._supervise, daemon=True)
        self._supervisor.start()
        return self

    def __exit__(self, *raised):
        self._closing.set()
        self._supervisor.join()
        for process in self.processes.values():
            process.kill()

    def _supervise(self):
        while not self._closing.wait(0.2):
            self._restart_the_dead()

    def _restart_the_dead(self):
        with self._lock:
            for name, process in list(self.processes.items()):
                if not process.alive and name not in self.held_down:
                    process.start()

    def _command(self, words, home):
        installed = Path(sys.executable).with_name(words[0])
        found = installed if installed.exists() else program(words[0])
        return [found, *(self._on_loopback(word).replace("/data", str(home)) for word in words[1:])]

    def _on_loopback(self, text):
        text = re.sub(rf"(?<=[/@])({'|'.join(services())})(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        return _PORT.sub(lambda port: str(self._free(port[0])), text)

    def _free(self, port):
        if port not in self.ports:
            self.ports[port] = free_port()
        return self.ports[port]
