"""One attempt at a job, from its claimed lease to an outcome or a release."""

import logging
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from random import uniform
from secrets import token_hex
from typing import TYPE_CHECKING, Any

from distributed import KilledWorker
from pydantic_core import to_json

from calq.errors import InputError
from calq.version import __version__
from calq_storage import Store
from calq_storage.faults import StoreDown
from calq_storage.records import Job, Outcome
from calq_storage.results import Results
from calq_workers.fan_out import DaskFanOut
from calq_workers.faults import DaskDown, Misconfigured, Stopped
from calq_workers.lease import Holding
from calq_workers.process import compile_kernels

if TYPE_CHECKING:
    from calq_tasks.finished import Finished

log = logging.getLogger(__name__)

_LONGEST_BACK_OFF = 30
_WRITERS = 8


def attempt(store: Store, holding: Holding, fan_out: DaskFanOut) -> None:
    job = holding.job
    log.info("job %s: attempt %d starts", job.id, holding.lease.number)
    try:
        try:
            with closing(fan_out):
                _succeed(store, holding, fan_out)
        except InputError as fault:
            fail(store, holding, str(fault))
    except Stopped:
        log.info("job %s: stopped here: cancelled, handed back or taken over", job.id)
    except StoreDown as outage:
        _retry(holding, str(outage), blameless=True)
    except DaskDown:
        _retry(holding, "The Dask scheduler is down.", blameless=True)
    except KilledWorker:
        killed = "A shard keeps killing its Dask workers, most likely by using up their memory."
        _retry(holding, killed, blameless=False)
    except Misconfigured as fault:
        _retry(holding, str(fault), blameless=False)
    except Exception as fault:
        log.info("job %s: unexpected error", job.id, exc_info=True)
        _retry(holding, f"{type(fault).__name__}: {fault!s:.500}", blameless=False)


def fail(store: Store, holding: Holding, error: str) -> None:
    holding.verify()  # A worker that has lost the job has no say in how it ends.
    progress = holding.lease.progress.model_copy(update={"seconds_left": None})
    _end(store, holding, state="failed", error=error, progress=progress)


def _succeed(store: Store, holding: Holding, fan_out: DaskFanOut) -> None:
    from calq_tasks.job import run_job
    from calq_tasks.spec import JobSpec

    job = holding.job
    _require_version(job)
    holding.meter.begin("compiling kernels, once for this machine", [])
    compile_kernels()
    holding.meter.begin("starting", [])
    finished = run_job(JobSpec.model_validate(job.spec), store.inputs, fan_out)
    holding.verify()
    results = store.results(job.id, f"{holding.lease.number}-{token_hex(4)}")
    try:
        _keep(store, results, finished)
        holding.verify()  # The job may have been cancelled and deleted meanwhile.
    except (StoreDown, Stopped):
        results.discard()  # On a full disk, each retry would otherwise take what was freed.
        raise
    progress = holding.meter.progress.model_copy(update={"fraction": 1.0, "seconds_left": 0.0})
    made = {"attempt": results.attempt, "artifacts": list(finished.artifacts)}
    if not _end(store, holding, state="succeeded", progress=progress, **made):
        results.discard()


def _keep(store: Store, results: Results, finished: "Finished") -> None:
    """Models are written beside the result, since each write is mostly waiting."""
    from calq.model_file import SavedModel

    def keep_model(model_id: str, content: bytes) -> None:
        store.models.add(model_id, SavedModel.from_bytes(content).summary(), lambda: content)

    with ThreadPoolExecutor(_WRITERS) as writers:
        models = writers.map(keep_model, finished.models, finished.models.values())
        results.write(to_json(finished.result, inf_nan_mode="null"), finished.artifacts)
        list(models)


def _require_version(job: Job) -> None:
    if job.version != __version__:
        raise Misconfigured(
            f'The worker "{socket.gethostname()}" runs calq {__version__}, and the job was '
            f"submitted to calq {job.version}. Install one version everywhere."
        )


def _end(store: Store, holding: Holding, **fields: Any) -> bool:
    job_id = holding.job.id
    outcome = Outcome(ended=datetime.now(UTC), **fields)
    if first := store.jobs.end(job_id, outcome):
        log.info(
            "job %s: %s%s", job_id, outcome.state, f": {outcome.error!r}" if outcome.error else ""
        )
    holding.drop()
    store.work(job_id).discard()
    return first


def _retry(holding: Holding, fault: str, blameless: bool) -> None:
    holding.check()
    delay = min(0.25 * 2 ** min(holding.lease.setbacks, 10), _LONGEST_BACK_OFF) * uniform(0.5, 1)
    log.warning("job %s: %s Trying again in %.1f s.", holding.job.id, fault, delay)
    holding.release(blameless, fault, delay)
