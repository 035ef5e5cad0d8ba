"""Jobs whose units do what a test tells them, on the real queue, leases and Dask."""

from collections import Counter, defaultdict
from threading import Event

from calq.errors import InputError
from calq_storage.faults import StoreDown
from calq_tasks.finished import Finished
from calq_tasks.units import Unit
from tests.storage.records import job

runs = Counter()
"""How often each (job's seed, unit's number) started."""
gates = defaultdict(Event)
"""A "gated" unit waits for the one of its job's seed."""
_FAULTS = {
    "refuse": InputError("Row 3 is flat."),
    "crash": ZeroDivisionError("a bug"),
    "flaky": OSError("passing"),
    "outage": StoreDown("The store is down."),
}


class Scripted(Unit):
    seed: int
    number: int
    action: str

    def run(self, inputs):
        runs[self.seed, self.number] += 1
        if self.action == "gated":
            assert gates[self.seed].wait(120)
        if self.action == "load":
            inputs.dataset("0" * 32)
        passed = self.action in ("flaky", "outage") and runs[self.seed, self.number] > 3
        if self.action in _FAULTS and not passed:
            raise _FAULTS[self.action]
        return {"number": self.number}


def run_job(spec, inputs, fan_out):
    units = [
        Scripted(cost=1, seed=spec.seed, number=number, action=action)
        for number, action in enumerate(spec.targets)
    ]
    return Finished({"numbers": [each["number"] for each in fan_out("script", units)]}, {}, {})


def scripted_job(actions, seed=0, **fields):
    """Each action is one shard."""
    spec = {"kind": "calibration", "dataset": "none", "targets": actions, "seed": seed}
    return job(spec=spec, **fields)


def started(seed):
    return sum(count for (own, _), count in list(runs.items()) if own == seed)
