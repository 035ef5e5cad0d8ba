"""The one function that runs on Dask workers.

Every calq version must keep its name and first argument, so that a mismatch is met here and not
as an obscure error while unpickling.
"""

import logging
import pickle
from threading import Lock

from calq.version import __version__
from calq_storage import Store
from calq_storage.settings import Settings
from calq_workers.faults import Misconfigured
from calq_workers.process import set_up_process

log = logging.getLogger(__name__)

open_stores: dict[str, Store] = {}
"""By location. A stack in one process puts its own here, so all its parts share one cache."""
_opening = Lock()


def run_shard(
    version: str, location: str, job_id: str, attempt: int, key: str, pickled: bytes
) -> None:
    """Run a shard and store its outputs. It came over Dask's own channel, like this function."""
    if version != __version__:
        from distributed import get_worker

        raise Misconfigured(
            f'The Dask worker "{get_worker().name}" runs calq {__version__}, and the job needs '
            f"calq {version}. Install one version everywhere."
        )
    set_up_process()
    from calq.packing import pack

    store = _store(location)
    work = store.work(job_id)
    if store.jobs.is_open(job_id) and not work.superseded(attempt):
        outputs = pickle.loads(pickled).run(store.inputs)
        work.put_shard(key, pack(outputs))
        log.debug("job %s: attempt %d stored shard %s", job_id, attempt, key)


def _store(location: str) -> Store:
    with _opening:
        if location not in open_stores:
            open_stores[location] = Store.open(location, Settings.from_environment().cache_bytes)
        return open_stores[location]
