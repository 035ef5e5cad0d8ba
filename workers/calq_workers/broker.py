"""The Celery app. A message holds a job's id and only says "look": it may be lost or doubled."""

import logging
from secrets import token_hex
from time import monotonic
from typing import Any

from celery import Celery
from kombu.transport import memory

from calq_storage.settings import Settings

log = logging.getLogger(__name__)

TASK = "calq.run_job"
_REST_SECONDS = 5


class _WaitingChannel(memory.Channel):
    def _get_many(self, queues: list[str], timeout: float | None = None) -> None:
        [queue] = queues
        self.connection._deliver(self._queue_for(queue).get(timeout=timeout), queue)


class WaitingTransport(memory.Transport):
    """`memory://`, but it waits for a message where kombu's own polls for one."""

    Channel = _WaitingChannel
    polling_interval = None


class Broker:
    def __init__(self, settings: Settings) -> None:
        url = settings.broker.get_secret_value() if settings.broker else None
        self.app = Celery("calq", set_as_current=False, fixups=[])
        self.app.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            result_backend_thread_safe=True,  # Or each thread would look for a backend of its own.
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            # No limit: a message that waits at a busy worker is overtaken by an idle one's sweep.
            worker_prefetch_multiplier=0,
            **(_over_redis(url) if url else _in_memory()),
        )
        self._resting_until = 0.0

    def wake(self, job_id: str) -> None:
        """Never fails, and hardly waits: the job is in the store, where a sweep will find it."""
        if monotonic() < self._resting_until:
            return
        try:
            self.app.send_task(TASK, [job_id])
        except Exception as fault:
            self._resting_until = monotonic() + _REST_SECONDS
            log.warning("job %s: the broker is down (%s); a sweep will start it", job_id, fault)

    def check(self) -> None:
        with self.app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)


def _in_memory() -> dict[str, Any]:
    return {
        "broker_url": "memory://localhost",
        "broker_transport": f"{__name__}:WaitingTransport",
        "task_default_queue": f"calq-{token_hex(8)}",  # Queues are shared by the whole process.
    }


def _over_redis(url: str) -> dict[str, Any]:
    return {
        "broker_url": url,
        "task_default_queue": "calq",
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        # Without these, a publish to a frozen Redis blocks for over 30 s.
        "task_publish_retry": False,
        "broker_transport_options": {
            "max_retries": 0,
            "socket_timeout": 2,
            "socket_connect_timeout": 1,
        },
    }
