"""The connection to Dask, made again whenever it breaks, so that no job waits on a dead one."""

import logging
from collections.abc import Callable
from contextlib import suppress
from threading import Event

import dask.config
from distributed import Client, Future

log = logging.getLogger(__name__)

TASK_GROUP = "calq"
_PATIENCE_SECONDS = 30


class Cluster:
    def __init__(self, address: str) -> None:
        self.address = address
        self.client: Client | None = None
        self.threads = 0
        self._complained = False
        self._anchor: Future | None = None

    def watch(self, stopping: Event, on_connect: Callable[[], None]) -> None:
        while not stopping.wait(1):
            was_down = self.client is None
            self.refresh()
            if was_down and self.client:
                on_connect()

    def refresh(self) -> None:
        try:
            client = self.client = self.client or self._connect()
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

    def _connect(self) -> Client:
        # That log would keep the last thousand shards in memory.
        with dask.config.set({"distributed.admin.low-level-log-length": 0}):
            client = Client(self.address, timeout=5, set_as_default=False)
        # Dask batches a client's messages for 10 ms, which every stage of a job would wait for.
        client.scheduler_comm.interval = 0.001
        # A scheduler keeps a record of every group of tasks that it has seen, for ever, and starts
        # a new group whenever the last has emptied. This task keeps calq's one group alive.
        self._anchor = client.submit(int, key=(TASK_GROUP, client.id))
        return client

    def close(self) -> None:
        client, self.client = self.client, None
        if client:
            with suppress(Exception):
                client.close(timeout=1)
