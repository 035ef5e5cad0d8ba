"""The connection to Dask, made again whenever it breaks, so that no job waits on a dead one."""

import logging
from collections.abc import Callable
from contextlib import suppress
from threading import Event

from distributed import Client

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 30


class Cluster:
    def __init__(self, address: str) -> None:
        self.address = address
        self.client: Client | None = None
        self.threads = 0
        self._complained = False

    def watch(self, stopping: Event, on_connect: Callable[[], None]) -> None:
        while not stopping.wait(1):
            was_down = self.client is None
            self.refresh()
            if was_down and self.client:
                on_connect()

    def refresh(self) -> None:
        try:
            client = self.client or Client(self.address, timeout=5, set_as_default=False)
            self.client = client
            if client.status != "running":
                raise ConnectionError("the connection was lost")
            self.threads = sum(client.nthreads(callback_timeout=_PATIENCE_SECONDS).values())
        except Exception as fault:
            if not self._complained:
                log.warning("The Dask scheduler at %s is down: %s", self.address, fault)
            self._complained = True
            self.close()
        else:
            if self._complained:
                log.info("The Dask scheduler at %s is up.", self.address)
            self._complained = False

    def close(self) -> None:
        client, self.client = self.client, None
        if client:
            with suppress(Exception):
                client.close(timeout=1)
