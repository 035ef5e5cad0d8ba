"""A Dask scheduler and one threaded worker inside this process.

They talk through queues in memory. A socket would let the machine's other users run code.
"""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import dask.config
from dask.system import CPU_COUNT
from distributed import Scheduler, Worker
from distributed.comm import inproc
from distributed.gc import disable_gc_diagnosis

_LOOPBACK = "127.0.0.1"
_PRIVATE: dict[str, Any] = {
    "protocol": "inproc://",
    "dashboard": False,
    "dashboard_address": f"{_LOOPBACK}:0",
}
_CONFIG = {
    # Both insist on an HTTP port. It is on loopback, and serves nothing.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Nobody looks at its diagnostics, which cost time even while it idles.
    "distributed.admin.low-level-log-length": 0,
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.tick.interval": "500ms",
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.active-memory-manager.start": False,
    # A laptop that wakes from sleep must not find its only worker declared dead.
    "distributed.scheduler.worker-ttl": None,
}


@contextmanager
def local_scheduler(threads: int | None) -> Iterator[str]:
    """Yields the scheduler's address."""
    # Dask has no setting for this label, which it would find by routing towards a public address.
    inproc.global_manager._ip = _LOOPBACK
    # A failed shard is reported by its job, and the rest is chatter about a cluster of one.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    address: Future[str] = Future()
    stop: Future[None] = Future()
    cluster = _run(threads or CPU_COUNT, address, stop)
    thread = Thread(target=asyncio.run, args=[cluster], name="calq-dask", daemon=True)
    # Dask imports from its scratch folder, and by default uses one that any user may have made.
    with TemporaryDirectory(prefix="calq-", ignore_cleanup_errors=True) as scratch:
        with dask.config.set(_CONFIG | {"temporary-directory": scratch}):
            thread.start()
            address.result()
        try:
            yield address.result()
        finally:
            stop.set_result(None)
            thread.join(5)


async def _run(threads: int, address: Future[str], stop: Future[None]) -> None:
    try:
        scheduler = await Scheduler(**_PRIVATE)
        worker = await Worker(scheduler.address, nthreads=threads, memory_limit=0, **_PRIVATE)
    except Exception as fault:
        address.set_exception(fault)
        return
    # It switches threads inside a collection, which breaks `ast` in early Python 3.11 and 3.12.
    disable_gc_diagnosis(force=True)
    address.set_result(scheduler.address)
    await asyncio.wrap_future(stop)
    await worker.close(executor_wait=False)
    await scheduler.close()
