"""A Celery worker on a thread of this process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Thread

from celery import Task, shared_task
from celery.exceptions import WorkerShutdown

from calq_workers.broker import TASK, Broker

_offers: dict[str, Callable[[str], None]] = {}
"""By queue: Celery has one table of tasks for the whole process."""


@shared_task(name=TASK, bind=True)
def run_job(task: Task, job_id: str) -> None:
    if offer := _offers.get(task.request.delivery_info["routing_key"]):
        offer(job_id)


@contextmanager
def consuming(broker: Broker, offer: Callable[[str], None], threads: int) -> Iterator[None]:
    queue = broker.app.conf.task_default_queue
    _offers[queue] = offer
    broker.app.set_default()  # Pool threads look their task up in the default app.
    worker = broker.app.WorkController(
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
        del _offers[queue]
        worker.consumer.call_soon(_shut_down)


def _shut_down() -> None:
    raise WorkerShutdown(0)
