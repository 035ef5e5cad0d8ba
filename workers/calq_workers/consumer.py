"""A Celery worker on a thread of this process."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from secrets import token_hex
from threading import Thread

from celery import Task, shared_task
from celery.exceptions import WorkerTerminate

from calq_workers.broker import TASK, Broker

_offers: dict[str, Callable[[str], None]] = {}
"""By Celery's node name: Celery has one table of tasks for the whole process."""


@shared_task(name=TASK, bind=True)
def run_job(task: Task, job_id: str) -> None:
    if offer := _offers.get(task.request.hostname):
        offer(job_id)


@contextmanager
def consuming(broker: Broker, offer: Callable[[str], None], threads: int) -> Iterator[None]:
    name = f"calq-{token_hex(4)}@{socket.gethostname()}"
    _offers[name] = offer
    broker.app.set_default()  # Pool threads look their task up in the default app.
    worker = broker.app.WorkController(
        hostname=name,
        pool="threads",
        concurrency=threads + 1,  # One is always free to turn a message down.
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    Thread(target=worker.start, name="calq-celery", daemon=True).start()
    try:
        yield
    finally:
        del _offers[name]
        worker.consumer.call_soon(_terminate)


def _terminate() -> None:
    raise WorkerTerminate(0)
