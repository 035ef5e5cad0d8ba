"""A worker: a Celery consumer, a sweeper and a Dask connection around one runner."""

import logging
import socket
import time
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Thread

from calq.version import __version__
from calq_storage import Store
from calq_storage.faults import StoreDown
from calq_storage.presence import Presence
from calq_storage.settings import Settings
from calq_storage.timeline import new_stamp
from calq_workers.broker import Broker
from calq_workers.cluster import Cluster
from calq_workers.consumer import consuming
from calq_workers.local_dask import local_scheduler
from calq_workers.process import set_up_process
from calq_workers.remote import open_stores
from calq_workers.runner import Runner
from calq_workers.sweeper import Sweeper

log = logging.getLogger(__name__)

_ANNOUNCE_SECONDS = 2


@contextmanager
def working(
    store: Store, broker: Broker, settings: Settings, only: Container[str] | None = None
) -> Iterator[None]:
    """Work on the store's jobs, or `only` on some, and hand them back on leaving."""
    set_up_process()
    with ExitStack() as stack:
        if settings.dask:
            cluster = Cluster(settings.dask)
        else:
            open_stores[store.objects.location] = store
            stack.callback(open_stores.pop, store.objects.location, None)
            cluster = Cluster(stack.enter_context(local_scheduler(settings.threads)))
        stack.callback(cluster.close)
        cluster.refresh()

        runner = Runner(store, cluster, settings)
        sweeper = Sweeper(store, runner, only)
        runner.on_room = sweeper.nudge
        stack.enter_context(consuming(broker, runner.offer, settings.job_threads))
        Thread(target=cluster.watch, args=[runner.stopping, sweeper.nudge], daemon=True).start()
        Thread(target=sweeper.keep_sweeping, name="calq-sweeper", daemon=True).start()
        if only is None:
            stack.enter_context(_present(store, cluster, runner, settings))
        else:  # On a laptop, no other process would.
            with suppress(StoreDown):
                store.discard_stray_work()
        stack.callback(runner.hand_back)
        yield


@contextmanager
def _present(store: Store, cluster: Cluster, runner: Runner, settings: Settings) -> Iterator[None]:
    """Keep telling the store that this worker is alive, and tidy up after those that are not."""
    name = new_stamp()

    def announce() -> None:
        presence = Presence(
            host=socket.gethostname(),
            version=__version__,
            until=time.time() + settings.lease_seconds + _ANNOUNCE_SECONDS,
            running=len(runner.slots),
            dask_threads=cluster.threads if cluster.client else None,
        )
        with suppress(StoreDown):  # The sweeper logs it.
            store.discard_stray_work()  # First, since a full disk stops the rest.
            store.workers.announce(name, presence)
            store.workers.forget_dead()

    def keep_announcing() -> None:
        while not runner.stopping.wait(_ANNOUNCE_SECONDS):
            announce()

    announce()
    Thread(target=keep_announcing, name="calq-presence", daemon=True).start()
    try:
        yield
    finally:
        with suppress(StoreDown):
            store.workers.withdraw(name)
