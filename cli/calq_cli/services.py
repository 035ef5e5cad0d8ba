"""Putting the parts together: as one server, as a cluster's processes, or inside a command."""

import logging
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Thread
from typing import TYPE_CHECKING

from calq_storage import Store
from calq_storage.faults import StoreDown
from calq_storage.settings import Settings
from calq_workers.process import compile_kernels, log_to_stderr, set_up_process

if TYPE_CHECKING:
    from calq.client import Client
    from calq_workers.broker import Broker

log = logging.getLogger(__name__)


def serve(host: str, port: int) -> None:
    """The API and a worker in one process."""
    from calq_api.server import listen

    settings = _start_service()
    listener = listen(host, port, settings)
    from calq_workers.embedded import EmbeddedStack

    with _until_signalled(), EmbeddedStack(settings) as stack:
        _answer_requests(listener, stack.store, stack.broker, settings)


def api(host: str, port: int) -> None:
    from calq_api.server import listen
    from calq_workers.broker import Broker

    settings = _start_service()
    listener = listen(host, port, settings)
    with _until_signalled():
        broker = Broker(settings) if settings.broker else None
        _answer_requests(listener, _await_store(settings), broker, settings)


def worker() -> None:
    settings = _start_service()
    from calq_workers.broker import Broker
    from calq_workers.worker import working

    with _until_signalled():
        compile_kernels()
        with working(_await_store(settings), Broker(settings), settings):
            log.info("The worker is ready, on the store %s.", settings.store)
            _sleep_forever()


@contextmanager
def local_client(compute: bool) -> Iterator["Client"]:
    """A client of an API in this process, on the user's own store.

    With `compute`, the jobs that it submits run here, and one that was interrupted resumes.
    """
    set_up_process()
    import httpx

    from calq.client import Client
    from calq_api import create_app

    # Whoever can open the store needs no token.
    settings = Settings.from_environment().model_copy(update={"tokens": {}})
    with ExitStack() as parts:
        if compute:
            from calq_workers.embedded import EmbeddedStack

            stack = parts.enter_context(EmbeddedStack(settings, only_job=True))
            app = create_app(stack.store, stack.wake, settings, resume=True)
        else:
            store = Store.open(settings.store, settings.cache_bytes)
            app = create_app(store, _leave_to_sweepers, settings)
        yield Client("http://localhost", transport=httpx.WSGITransport(app))


def _start_service() -> Settings:
    settings = Settings.from_environment()
    log_to_stderr(settings.log_level)
    set_up_process()
    return settings


def _await_store(settings: Settings) -> Store:
    """A cluster's parts start in any order."""
    while True:
        try:
            return Store.open(settings.store, settings.cache_bytes)
        except StoreDown as outage:
            log.warning("%s Waiting for it.", outage)
            time.sleep(1)


def _answer_requests(
    listener: socket.socket, store: Store, broker: "Broker | None", settings: Settings
) -> None:
    from calq_api import create_app
    from calq_api.server import make_server

    checks: dict[str, Callable[[], None]] = {}
    if broker and settings.broker:
        checks["broker"] = broker.check
    app = create_app(store, broker.wake if broker else _leave_to_sweepers, settings, checks)
    # On the main thread, waitress would wait for open long polls before any job is handed back.
    Thread(target=make_server(app, listener, settings).run, name="calq-http", daemon=True).start()
    host, port = listener.getsockname()[:2]
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    log.info("calq is at http://%s, with its store in %s", address, store.objects.location)
    _sleep_forever()


def _leave_to_sweepers(job_id: str) -> None:
    """With no broker, workers find new jobs in the store."""


def _sleep_forever() -> None:
    while True:
        time.sleep(1)


@contextmanager
def _until_signalled() -> Iterator[None]:
    """End the process on Ctrl-C or SIGTERM, as soon as the block has handed its jobs back."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        log.info("Stopped.")
        sys.stdout.flush()
        os._exit(0)  # Threads in the middle of a shard cannot be interrupted, and hold nothing.
